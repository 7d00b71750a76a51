"""Reading a stance from its cue words and from what is said for or against them."""

import re
from collections.abc import Iterable, Iterator
from functools import cache
from typing import NamedTuple

from soulkeep import words
from soulkeep.forge.classifier import terms
from soulkeep.forge.classifier.subjects import HABITS, NEVER_ORDERED, OPPOSITE, SUBJECT_OF
from soulkeep.forge.classifier.terms import CUES, cue
from soulkeep.nlp.segment import folded, tokens

_MOST_OTHER_WORDS = 4  # beside a cue in a message; with more, the clause is about them
_SELDOM_OF_THINGS = ("gentle", "blunt", "formal", "casual", "metric", "imperial")


class Found(NamedTuple):
    stance: str
    start: int  # of the clause
    end: int


class _Cue(NamedTuple):
    stance: str
    kind: str
    expression: re.Pattern[str]


class _Hit(NamedTuple):
    stance: str
    kind: str
    start: int
    end: int


def find(text: str, *, is_line: bool) -> list[Found]:
    """The stances of a message, or of a line of an instruction file. One that takes both sides takes none."""
    plain, language = folded(text), terms.language_of_cues(text)
    found = []
    for start, end in terms.clause_spans(plain):
        # A question mark stays with its clause: "that's it?" is not "that's it".
        clause = plain[start : end + (plain[end : end + 1] in ("?", "？"))].strip(" *_`>#-")
        found += [Found(stance, start, end) for stance in _in_clause(clause, language, is_line)]
    if not is_line:
        # "Another apology? Cut it out": the objection may stand in another clause.
        if any(cue(name, language).search(plain) for name in ("against", "against_after", "lasting")):
            found = [
                item._replace(stance=OPPOSITE[item.stance]) if item.stance in NEVER_ORDERED else item
                for item in found
            ]
        # A change of mind often runs across clauses: "wait, no, let's…".
        habit = next(entry for entry in _cues(language, False) if entry.stance == "reversing")
        if habit.expression.search(plain) and not any(item.stance == "decisive" for item in found[-1:]):
            found.append(Found("reversing", 0, len(plain)))
    return found


def cued(text: str, *, is_line: bool) -> set[str]:
    return settled(item.stance for item in find(text, is_line=is_line))


def listed_apart(text: str, *, is_line: bool) -> set[str]:
    """The subjects that have an item of a list to themselves, as in "brief, blunt and casual"."""
    items = re.split(words.entry(terms.language_of_cues(text), "forge_rules.join.pieces"), text)
    subjects = [{SUBJECT_OF[found.stance] for found in find(item, is_line=is_line)} for item in items]
    return {subject for of_item in subjects if len(of_item) == 1 for subject in of_item}


def settled(found: Iterable[str]) -> set[str]:
    taken = set(found)
    if {"reversing", "decisive"} <= taken:  # "scrap that, go with B" is a change of mind
        taken.remove("decisive")
    return {stance for stance in taken if OPPOSITE[stance] not in taken}


@cache
def _cues(language: str, is_line: bool) -> list[_Cue]:
    return [
        _Cue(stance, kind, terms.compiled(source, language))
        for stance, lists in words.entry(language, f"{CUES}.stances").items()
        for kind, source in lists.items()
        if stance not in HABITS or (kind == "claims") == is_line
    ]


def _in_clause(clause: str, language: str, is_line: bool) -> Iterator[str]:
    hits = _hits(clause, language, is_line)
    if not hits:
        return
    is_task = not is_line and cue("task", language).search(clause)
    rest = clause
    for hit in hits:
        rest = rest[: hit.start] + " " * (hit.end - hit.start) + rest[hit.end :]
    others = len(
        terms.subject_words(cue("against", language).sub(" ", cue("against_after", language).sub(" ", rest)))
    )
    about_replies = cue("reply", language).search(rest)
    is_sure = {SUBJECT_OF[hit.stance] for hit in hits if hit.kind != "loose"}
    for hit in hits:
        before, after = rest[: hit.start], rest[hit.end :]
        if is_line:
            before = cue("describes", language).sub(" ", before)
        # "Who said you could…?" only looks like a question of fact.
        if is_task and hit.stance not in HABITS and not (hit.kind == "asks" and hit.start == 0):
            continue
        if hit.kind == "loose" and SUBJECT_OF[hit.stance] not in is_sure:
            allowed = (
                _MOST_OTHER_WORDS if about_replies else int(len(hits) > 1 or hit.stance in _SELDOM_OF_THINGS)
            )
            if others > allowed or _describes_a_thing(after, language):
                continue
        elif hit.kind == "sure" and not is_line and others > _MOST_OTHER_WORDS and not about_replies:
            continue
        if hit.kind != "asks":
            blames = not is_line and _blames(clause[hit.start : hit.end], before, after, language)
            yield OPPOSITE[hit.stance] if blames or _is_against(before, after, language) else hit.stance
        elif not cue("negator", language).search(" ".join(before.split(" ")[-3:])[-12:]):
            yield hit.stance


def _hits(clause: str, language: str, is_line: bool) -> list[_Hit]:
    """Where cues overlap, the longest wins."""
    found = [
        _Hit(entry.stance, entry.kind, *match.span())
        for entry in _cues(language, is_line)
        for match in entry.expression.finditer(clause)
    ]
    kept: list[_Hit] = []
    for hit in sorted(found, key=lambda hit: (hit.start - hit.end, hit.kind == "loose")):
        if all(hit.end <= other.start or other.end <= hit.start for other in kept):
            kept.append(hit)
    return kept


def _describes_a_thing(after: str, language: str) -> bool:
    """As "long" does in "long walks"."""
    following = tokens(after[:24])[:1] if after[:2].strip()[:1].isalpha() else []
    return any(
        not terms.is_plain(word)
        and not cue("reply", language).match(word)
        and not cue("against_after", language).match(word)
        for word in following
    )


@cache
def _around(name: str, language: str) -> re.Pattern[str]:
    """A macro that spans the cue's place, whatever blanks stand beside it."""
    return re.compile(cue(name, language).pattern.replace("~", r"\s*~\s*"))


def _blames(word: str, before: str, after: str, language: str) -> bool:
    if not cue("fault", language).fullmatch(word) or _around("lacking", language).search(f"{before}~{after}"):
        return False
    return not any(cue(name, language).search(f"{before} {after}") for name in ("wanting", "negator"))


def _is_against(before: str, after: str, language: str) -> bool:
    if _around("outranked", language).search(f"{before}~{after}"):
        return True
    negated = bool(cue("negator", language).search(f"{before}_"))  # some negators must have a word after them
    removed = bool(cue("remover", language).search(before))
    if _around("lacking", language).search(f"{before}~{after}"):  # "not detailed enough"
        return False
    if negated and removed:
        # "Never skip the details" is for them; "avoid jokes and never use emoji" is not.
        return not cue("double_negative", language).search(before)
    if negated or removed:
        return True
    return bool(
        cue("excess", language).search(before) or cue("against_after", language).search(after.rstrip())
    )
