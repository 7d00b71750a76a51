"""From annotated sentences to what a person states about themselves: clean values, or else the sentence."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, cast

from soulkeep.archive.clean_values import sure_values
from soulkeep.archive.fields import KEY_OF_KIND, KEY_OF_VALUE
from soulkeep.archive.sentences import Sentence, annotate, pooled_worth, read_alone, sentences_in
from soulkeep.nlp.annotation import Value
from soulkeep.nlp.segment import ends_in_question_mark, estimated_tokens
from soulkeep.store.findings import Tense

_NAMES = {"person": ("people", ("family", "relation")), "pet_name": ("pets", ("pet",))}
_ABOUT = ("person", "pet", "milestone", "event")  # kinds that "In your own words" cannot stand for
_TELLING = 4  # one word of usual weight counts 1
_PROMISING = -2.2  # the cheap pass's log-odds
_WORTH_READING_AGAIN, _SURE, _SURE_IN_CODE_TALK, _SURE_OF_KIND = 0.4, 0.75, 0.85, 0.7
_SURE_IF_CURT, _SHORT = 0.97, 9  # estimated tokens
_PASTED_LENGTH = 500

_Sure = list[tuple[Value, str]]  # what `sure_values` gives


@dataclass(frozen=True)
class Statement:
    key: str
    value: str  # in their words
    odds: float
    sentence: Sentence
    tense: Tense = "now"
    is_whole: bool = False  # the value is the sentence
    also_in: tuple[int, ...] = ()  # an earlier message that some of the words are from
    detail: dict[str, Any] = field(default_factory=dict)


def may_state(sentence: Sentence) -> bool:
    return sentence.is_own and sentence.guess.fact > _PROMISING


def statements_in(sentences: list[Sentence]) -> list[Statement]:
    """What one message states. Those of its sentences that `may_state` must be annotated."""
    found = []
    for sentence in filter(may_state, typed(sentences)):
        sure = sure_values(sentence)
        values = list(_values(sentence, sure))
        whole = list(_whole(sentence, sure, values))
        found += [*(value for value in values if not (whole and whole[0].key == value.key)), *whole]
    return found


def typed(sentences: list[Sentence]) -> list[Sentence]:
    """Those that the speaker wrote. In a long message that is much pasted, all after the lead-in goes."""
    own = [sentence for sentence in sentences if sentence.is_own]
    is_foreign = [s.found.flag("foreign") > 0.5 if s.found.kind else s.guess.foreign > 0 for s in own]
    is_long = sum(len(sentence.text) for sentence in own) > _PASTED_LENGTH
    if is_long and sum(is_foreign) >= max(2, len(own) / 4):
        own = own[: is_foreign.index(True)]
    return [sentence for sentence, foreign in zip(own, is_foreign, strict=False) if not foreign]


def _values(sentence: Sentence, sure: _Sure) -> Iterator[Statement]:
    names = {value: _named(value, said, sentence, sure) for value, said in sure if value.label in _NAMES}
    for value, said in sure:
        is_named = any(name.key == "pets" and name.value.endswith(f"({said})") for name in names.values())
        if value in names:
            yield names[value]
        elif value.label != "relation" and not is_named:
            key = KEY_OF_VALUE[value.label]
            yield Statement(key, said, value.odds, sentence, cast(Tense, value.tense))


def _named(name: Value, said: str, sentence: Sentence, sure: _Sure) -> Statement:
    """A person or a pet, with the word for what they are to the speaker."""
    key, labels = _NAMES[name.label]
    tie, also_in = _tie(name, labels, sentence, sure)
    detail = {"name": said, **({"relationship": tie} if tie and key == "people" else {})}
    value = f"{said} ({tie})" if tie else said
    return Statement(key, value, name.odds, sentence, cast(Tense, name.tense), False, also_in, detail)


def _tie(
    name: Value, labels: tuple[str, ...], sentence: Sentence, sure: _Sure
) -> tuple[str | None, tuple[int, ...]]:
    """The nearest such word in the name's sentence, or else the only one that was said just before."""
    names = [value for value, _ in sure if value.label == name.label]
    if near := [(value, said) for value, said in sure if value.label in labels]:
        tie, said = min(near, key=lambda pair: _distance(pair[0], name))
        return said if min(names, key=lambda other: _distance(other, tie)) == name else None, ()
    is_answer = estimated_tokens(sentence.text) < 9 or name.label == "pet_name"
    turns = zip(sentence.passage.context, sentence.context_messages, strict=True)
    own = {turn.text: number for turn, number in turns if turn.is_own and is_answer and len(names) == 1}
    earlier = [one for found in sentences_in(list(own)) for one in found]
    annotate(earlier)
    ties = {s: own.get(one.text) for one in earlier for value, s in sure_values(one) if value.label in labels}
    if len(ties) != 1:
        return None, ()
    said, number = ties.popitem()
    return said, (number,) if number else ()


def _distance(one: Value, other: Value) -> int:
    return max(one.start, other.start) - min(one.end, other.end)


def _whole(sentence: Sentence, sure: _Sure, values: list[Statement]) -> Iterator[Statement]:
    """The sentence's claim, if it is worth keeping and says more than its values do."""
    found, text = sentence.found, sentence.claim
    if sentence.worth < _WORTH_READING_AGAIN or ends_in_question_mark(text):
        return
    is_episode = KEY_OF_KIND[found.kind] == "episodes"
    is_an_aside = sentence.in_code_talk and found.kind == "fact"  # the rest of it is the task
    lost_a_value = sum(value.odds > 0.8 for value in found.values) > len(sure)
    if values and not is_episode and (is_an_aside or not (lost_a_value or _says_more(text, values))):
        return
    also_in: tuple[int, ...] = ()
    if found.flag("cont") > 0.5:
        before = [read_alone(turn.text) for turn in sentence.passage.context[-1:] if turn.is_own]
        if not (before and before[0].worth >= _SURE and found.kind in _ABOUT):
            return
        text, also_in = f"{' '.join(before[0].text.split())} {text}", sentence.context_messages[-1:]
    # A portrait shows these words with no chat round them, so they have to hold up that way too.
    is_read = text == sentence.text and not sentence.passage.context
    alone = sentence if is_read else read_alone(text)
    worth = pooled_worth(sentence, alone)
    is_curt = sentence.between_people and estimated_tokens(text) < _SHORT  # "my break is over"
    if worth < (_SURE_IN_CODE_TALK if sentence.in_code_talk else _SURE_IF_CURT if is_curt else _SURE):
        return
    # A field's name is a claim too, so an unsure one gives way to "In your own words".
    is_sure_of_kind = alone.found.kind == found.kind and found.kind_odds >= _SURE_OF_KIND * found.worth
    kind = found.kind if is_sure_of_kind or found.kind in _ABOUT else "fact"
    detail = {"significance": "milestone" if kind == "milestone" else "normal"} if is_episode else {}
    yield Statement(KEY_OF_KIND[kind], text.rstrip(".。"), worth, sentence, "now", True, also_in, detail)


def _says_more(text: str, values: list[Statement]) -> bool:
    from soulkeep.nlp.embeddings import sums

    for statement in values:
        for said in statement.value.rstrip(")").split(" ("):
            text = text.replace(said, " ")
    return float((sums([text])[0] ** 2).sum()) > _TELLING
