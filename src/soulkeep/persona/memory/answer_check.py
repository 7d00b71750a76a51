"""Whether a text answers a question. Recall says what is nearest; this says whether it is near enough."""

from collections.abc import Sequence
from datetime import date
from functools import lru_cache

from soulkeep import words
from soulkeep.nlp import encoder
from soulkeep.nlp.runtime import on_all_cores
from soulkeep.nlp.segment import sentences
from soulkeep.persona.check.terms import all_keys, broader, key_of, names_in, terms_in
from soulkeep.persona.cues import cue, has, listed, plain
from soulkeep.recall import lexicon
from soulkeep.recall.query import Term, clean, read_query

_CLOSE = 0.6  # the share from which a related word stands for the word itself
_READ = 200  # characters
_KIND_WEIGHT = 0.3  # "which mountain": the answer names one, and need not say "mountain"


def coverage(question: str, text: str) -> float:
    """The share of the question's telling words that the text has, or has other words for. 0 if none tell."""
    keys, flat = all_keys(text), plain(text)
    keys |= broader(keys)

    def holds(word: str) -> bool:
        return key_of(word) in keys or (not word.isascii() and word in flat)

    asked = _telling(question)
    found = sum(weight for forms, weight in asked if any(map(holds, forms)))
    return found / sum(weight for _, weight in asked) if asked else 0


def closeness(question: str, texts: Sequence[str]) -> list[float]:
    """The cosine of each text's meaning with the question's, by the encoder. It is slow: give it a few."""
    asked, *meanings = on_all_cores(_meaning, [text[:_READ] for text in (question, *texts)])
    return [float(asked @ meaning) for meaning in meanings]


@lru_cache(maxsize=64)
def _meaning(text: str) -> encoder.Floats:
    return encoder.embed([text]).ravel()


def is_in(word: str, text: str) -> bool:
    return key_of(word) in all_keys(text) or coverage(word, text) > 0.5


def tells_of_something(question: str) -> bool:
    return bool(_telling(question))


def has_the_kind_of_answer(question: str, text: str) -> bool:
    """ "Where?" wants a place, "how old?" a number and "what colour?" a colour."""
    if has("cues.asks_name", question) and not (
        any(map(names_in, sentences(text))) or has("cues.gives_name", text)
    ):
        return False
    kinds = words.entry("en", "persona_cues.wants")
    return all(has(f"cues.gives.{kind}", text) for kind in kinds if has(f"cues.wants.{kind}", question))


@lru_cache(maxsize=256)
def _telling(question: str) -> list[tuple[list[str], float]]:
    kinds = {found[found.lastindex or 0] for found in cue("cues.kind_asked").finditer(plain(question))}
    exact = {term.word for term in terms_in(question) if term.weight == 3}  # a cat is no dog
    empty = lexicon.stop_words() | listed("cues.frame_words") | listed("words.small")
    return [
        (_forms(term, term.word in exact), term.importance * (_KIND_WEIGHT if term.word in kinds else 1))
        for term in read_query(clean(question), date.today()).terms
        if not term.aside and term.word not in empty
    ]


def _forms(term: Term, exact: bool) -> list[str]:
    return term.forms + [
        word
        for word, share in term.relatives
        if share >= _CLOSE and not exact and (len(word) > 1 or len(term.word) == 1)
    ]
