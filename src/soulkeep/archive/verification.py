"""A wrong name, age, home or job heads a portrait, so the verifier must bear each of those out."""

from dataclasses import replace

from soulkeep.archive.clean_values import DOUBTFUL, TELLING
from soulkeep.archive.fields import FIELDS, Is, has_trait
from soulkeep.archive.statements import Statement
from soulkeep.nlp.runtime import on_all_cores
from soulkeep.nlp.segment import has_chinese

_BORNE_OUT, _SURE, _SURE_IN_PASSING = 0.5, 0.9, 0.97
_MOVED = ("I moved to {}.", "我搬到了{}。")
# The encoder can take one of these for another, so the verifier is asked about the others too.
_MISTAKEN_FOR = {"location": ("company", "hometown"), "hometown": ("location",)}


def verified(statements: list[Statement]) -> list[tuple[Statement, bool]]:
    """Each in the field that its words bear out, and whether it is in doubt."""
    return on_all_cores(_verified, statements)


def _verified(statement: Statement) -> tuple[Statement, bool]:
    sentence = statement.sentence
    is_unlikely = sentence.in_code_talk or (sentence.guess.fact < DOUBTFUL and not sentence.between_people)
    if statement.key == "pets" and is_unlikely and not statement.detail:
        return statement, True  # many tools are named after animals
    if statement.key == "people" and "relationship" not in statement.detail:
        return statement, True  # a bare name is as often a pet's or a celebrity's
    if not has_trait(statement.key, Is.HEADLINE) or statement.tense == "past":
        return statement, False
    is_in_passing = sentence.worth < TELLING and (
        sentence.between_people or statement.odds < _SURE_IN_PASSING
    )
    if statement.tense == "now" and (statement.odds < _SURE or is_in_passing):
        # Shared words sway the verifier, so it cannot make up for an unsure encoder.
        return statement, True
    from soulkeep.nlp.verifier import verify

    passage = sentence.passage
    # The turn before only muddles a sentence that can stand alone, and another's statement is no evidence.
    before = [turn.text for turn in passage.context[-1:] if turn.is_own or turn.is_others_question]
    readings = [passage.text, *(f"{text} {passage.text}" for text in before)]
    for key in (statement.key, *_MISTAKEN_FOR.get(statement.key, ())):
        has_moved = key == "location" and statement.tense == "changed"
        frames = _MOVED if has_moved else FIELDS[key].frames
        claim = frames and frames[has_chinese(passage.text)].format(statement.value)
        if claim and any(verify([(evidence, claim)])[0].entailed >= _BORNE_OUT for evidence in readings):
            return replace(statement, key=key), False
    return statement, True
