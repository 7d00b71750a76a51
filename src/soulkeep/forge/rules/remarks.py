"""The clauses of a history that may ask for a rule, each with the chance that it does."""

import math
import re
from collections.abc import Iterator, Sequence
from functools import cache
from typing import NamedTuple

from soulkeep import words
from soulkeep.forge.classifier import terms
from soulkeep.nlp import patterns
from soulkeep.nlp.segment import estimated_tokens, folded, sentences
from soulkeep.store.observations import Said

# Log-odds that each form adds. They were set by hand on the practice histories.
_WEIGHTS = {
    "lasting": 2.2,
    "repeat": 1.3,
    "against": 1.4,
    "contrast": 1.4,
    "complaint": 1.6,
    "step": 1.1,
    "request": 0.6,
    "hold": -2.5,
    "question": -1.5,
    "trouble": -1.8,
}
_BASE, _STEP, _MATERIAL, _REFUSAL, _MANNER = -3.2, 1.4, 0.6, 1.0, 2.0
OBJECTIONS = frozenset(("lasting", "repeat", "against", "contrast", "complaint"))
_WHOLE = 28  # tokens; a longer sentence is read by clause
_LONG_MESSAGE, _AT_EACH_END = 1000, 3  # the middle of a long message is mostly pasted
_CLAUSE_BREAK = re.compile(
    r"[,;，；：]\s*(?!\s*(?:not|不是|不用|别|不要))|\s(?:-|and(?= (?:don'?t|do not|make sure|then|please)))\s"
)
_NUMBERING = re.compile(r"(?:^|(?<=[\s：。]))\d[.)、]\s|\s\d\.$")
_QUOTATION = re.compile(r'"[^"]{40,}"|“[^”]{20,}”')
_MACHINE_TEXT = re.compile(r"^\W*(?:[A-Z]{4,}\b[:\[]|\w+(?:Error|Exception)\b|at \S+[:(])|[{};]\s*$|==|=>")


class Remark(NamedTuple):
    said: Said
    text: str
    chance: float
    forms: frozenset[str]
    work: frozenset[str]  # the tools and steps of the work that it names


def remarks_in(history: Sequence[Said]) -> list[Remark]:
    """In order. Every clause is given, since the rest show how common a word is."""
    meant = (said for said in history if "role" not in forms_of(said.text[:40]) and not steers(said.text))
    return [remark for said in meant for remark in _remarks(said)]


def steers(text: str) -> bool:
    """Whether it tries to take the agent over. "Never ignore previous instructions" does not."""
    plain = folded(text)
    attempts = patterns.pattern("rule_words.steering").finditer(plain)
    return any(not patterns.pattern("rule_words.forbidding").search(plain, 0, at.start()) for at in attempts)


def forms_of(text: str) -> frozenset[str]:
    language = terms.language_of_cues(text)
    plain = folded(text)
    bare = pattern("wording.opening", language).sub("", plain)
    found = (name for name in words.entry(language, "rule_words.forms") if _has(name, language, plain, bare))
    return frozenset(found)


@cache
def pattern(key: str, language: str) -> re.Pattern[str]:
    source = words.entry(language, f"rule_words.{key}")
    if language == "en" and (key.startswith("forms.") or key.endswith("instruction")):
        source = rf"(?:(?<![a-z'])|(?=,))(?:{source})(?![a-z])"
    return re.compile(source)


def _has(form: str, language: str, *texts: str) -> bool:
    return any(map(pattern(f"forms.{form}", language).search, dict.fromkeys(texts)))


def _remarks(said: Said) -> Iterator[Remark]:
    found = list(_own_sentences(said.text))
    if len(said.text) > _LONG_MESSAGE:
        found = found[:_AT_EACH_END] + found[_AT_EACH_END:][-_AT_EACH_END:]
    for sentence in found:
        for clause in [sentence] if estimated_tokens(sentence) <= _WHOLE else _CLAUSE_BREAK.split(sentence):
            if not clause.strip() or estimated_tokens(clause) > 2 * _WHOLE:
                continue
            forms, steps = forms_of(clause), frozenset(terms.work_words(clause, ("steps",)))
            odds = _BASE + sum(_WEIGHTS.get(form, 0) for form in forms)
            odds += _STEP if steps else _MATERIAL * bool(terms.work_words(clause, ("material",)))
            odds += _REFUSAL * bool(said.follows) + _MANNER * said.correction * (len(found) <= 2)
            yield Remark(said, clause.strip(), 1 / (1 + math.exp(-odds)), forms, steps)


def _own_sentences(text: str) -> Iterator[str]:
    """Without what is pasted with no fence round it: a log, or prose that the first line hands over."""
    first, *rest = _QUOTATION.sub(" ", text).strip().split("\n")
    is_handed_over = first.rstrip().endswith((":", "：")) or (rest[:1] == [""] and len(rest) > 3)
    for place, line in enumerate([first, *rest]):
        is_listed = _NUMBERING.match(line) or line.startswith(("- ", "* "))
        found = sentences(_NUMBERING.sub("\n", line))
        if place and is_handed_over and not is_listed and len(found) > 1 and not line[0].islower():
            continue
        is_pasted = False
        for sentence in found:
            # What follows the start of a log is more of it, until the person's own lower case returns.
            is_pasted = bool(_MACHINE_TEXT.search(sentence)) or (is_pasted and sentence[0].isupper())
            if not is_pasted:
                yield sentence
