"""Which of the values that the encoder marks are sure enough, and read well after a field's name."""

import re
from itertools import accumulate

from soulkeep.archive.ages import years_in
from soulkeep.archive.fields import FIELDS, KEY_OF_VALUE, Is, has_trait
from soulkeep.archive.sentences import Sentence
from soulkeep.nlp.annotation import Value
from soulkeep.nlp.own_words import is_first_person, without_names_of_things
from soulkeep.nlp.passages import encodable
from soulkeep.nlp.patterns import word_list
from soulkeep.nlp.segment import estimated_tokens, folded, has_chinese, language_of

_WORTH_ASKING, _SURE, _VERY_SURE, _SURE_OF_LABEL = 0.5, 0.85, 0.96, 0.4
TELLING = 0.4  # the chance that the sentence tells anything of its speaker
_SURE_IN_CODE_TALK, _TELLING_IN_CODE_TALK, _SURE_OF_A_TOOL = 0.9, 0.7, 0.99
_CERTAIN, _BORNE_OUT, _LIKELY = 0.92, 0.9, 0.6
_LONGEST = 14  # estimated tokens
# These are often mentioned in passing, in sentences that tell nothing else.
_IN_PASSING = ("family", "relation", "person", "pet", "pet_name", "diet", "name", "occupation", "location")
_EVEN_IN_CODE_TALK = ("family", "occupation", "company", "education", "name", "age", "pet_name")
# Below these log-odds of the cheap pass, a value is most often a word that the encoder does not know.
DOUBTFUL = -0.5
_BEYOND_THE_GUESS = ("family", "relation", "person", "nickname", "skills", "diet", "occupation")
_PROPER = ("name", "nickname", "location", "hometown", "person", "pet_name")
_CAPITALISED = re.compile(r"[a-z] [A-Z][a-z]{2}")
_EDGE = re.compile(r"^(?:\W*\b(?:an?|the|my|our) |[^\w(.#]+)+|[^\w)+#]+$", re.IGNORECASE)


def sure_values(sentence: Sentence) -> list[tuple[Value, str]]:
    """Each with its words."""
    text, prose = sentence.text, without_names_of_things(sentence.text)
    found = [
        (value, _EDGE.sub("", text[value.start : value.end]))
        for value in sentence.found.values
        if _is_sure(value, sentence) and _is_whole_words(value, text)
    ]
    return [
        (value, said)
        for value, said in found
        if said in prose
        and _reads_well(value.label, said)
        and not _lacks_its_capital(value, said, text)
        and _fits_its_field(value, said, sentence)
    ]


def _fits_its_field(value: Value, said: str, sentence: Sentence) -> bool:
    """The encoder can file a painter under music. Where the verifier disagrees, the sentence is safer."""
    field = FIELDS.get(KEY_OF_VALUE.get(value.label, ""))
    if not (field and field.frames) or Is.HEADLINE in field.traits:  # `verification` asks about those
        return True
    is_certain = value.odds * value.label_odds >= _CERTAIN
    if value.tense == "past" or (is_certain and (sentence.worth >= TELLING or not sentence.is_noisy)):
        return True
    frame = field.frames[has_chinese(sentence.text)]
    from soulkeep.nlp.verifier import verify

    is_bare_answer = _is_an_answer(sentence) and not is_first_person(sentence.text)
    asked = [turn.text for turn in sentence.passage.context[-1:] if is_bare_answer]
    [verdict] = verify([(" ".join([*asked, sentence.text]), frame.format(said))])
    # With an agent, the sentence is mostly a request, and cannot stand in for its value.
    is_lenient = value.label == "pet" or not sentence.is_noisy
    return verdict.entailed >= (_LIKELY if is_lenient else _BORNE_OUT)


def _lacks_its_capital(value: Value, said: str, text: str) -> bool:
    """Someone who gives one name a capital would give this one a capital too."""
    return value.label in _PROPER and said.isascii() and said.islower() and bool(_CAPITALISED.search(text))


def _is_sure(value: Value, sentence: Sentence) -> bool:
    if _is_a_stray_word(value, sentence):
        return False
    if not sentence.in_code_talk:
        if has_trait(KEY_OF_VALUE.get(value.label, ""), Is.HEADLINE) and not sentence.between_people:
            # `verification` makes a question of an unsure one.
            return value.odds * value.label_odds >= _WORTH_ASKING
        least = _SURE if sentence.worth >= TELLING or value.label in _IN_PASSING else _VERY_SURE
    elif sentence.worth >= _TELLING_IN_CODE_TALK or value.label in _EVEN_IN_CODE_TALK:
        least = _SURE_IN_CODE_TALK
    elif value.label in ("skills", "tools") and is_first_person(sentence.text):
        least = _SURE_OF_A_TOOL
    else:
        return False
    return value.odds >= least and value.label_odds >= _SURE_OF_LABEL


def _is_a_stray_word(value: Value, sentence: Sentence) -> bool:
    if value.label == "name":  # between people, it is most often that of the one spoken to
        return sentence.between_people and sentence.found.worth < TELLING
    if value.label in _BEYOND_THE_GUESS or _is_an_answer(sentence):
        return False
    return sentence.is_noisy and sentence.guess.fact < DOUBTFUL


def _is_an_answer(sentence: Sentence) -> bool:
    return any(turn.is_others_question for turn in sentence.passage.context)


def _is_whole_words(value: Value, text: str) -> bool:
    """Chinese has no spaces, so the encoder can cut a word. It should end inside 三十岁 and 四川人."""
    if not has_chinese(text[value.start : value.end]):
        return True
    import rjieba

    bounds = {0, *accumulate(map(len, rjieba.cut(encodable(text), hmm=False)))}
    return value.start in bounds and (value.end in bounds or value.label in ("age", "hometown"))


def _reads_well(label: str, said: str) -> bool:
    if label == "age":
        return 3 < (years_in(said) or 0) < 111
    if not said or estimated_tokens(said) > _LONGEST:
        return False
    plain, language = folded(said), language_of(said)
    words = list(plain) if has_chinese(plain) else plain.split()
    if label not in ("skills", "tools", "likes", "dislikes") and plain in word_list("lexicon.tools", "en"):
        return False
    is_cut = {words[0], words[-1]} & word_list("lexicon.dangling", language)
    return (
        not is_cut
        and plain not in word_list("lexicon.empty", language)
        and said.count("(") == said.count(")")
    )
