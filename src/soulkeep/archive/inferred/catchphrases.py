"""Catchphrases: expressions that a person hangs on all sorts of sentences, far more often than is usual."""

import math
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field

from soulkeep.archive.inferred.sample import TOPIC, Line, Sample, as_written, coding_words
from soulkeep.archive.ledger import Finding
from soulkeep.nlp.patterns import macro, word_list
from soulkeep.nlp.segment import has_chinese
from soulkeep.nlp.usage import frequency
from soulkeep.nlp.word_kinds import Kind, kinds_of

_LONGEST = 7  # words
_MOST = 12
_LEAST_RATIO = 6  # times its rate in ordinary usage
_UNKNOWN_SHARE = 0.02
_BOUND_TAGS = ("y", "e", "o", "i", "l", "z")  # particles, interjections, sounds and set phrases

Phrase = tuple[str, ...]


@dataclass
class _Uses:
    lines: dict[Line, None] = field(default_factory=dict)
    alone: int = 0  # as a whole clause
    opening: int = 0
    closing: int = 0
    neighbours: set[str] = field(default_factory=set)


def find(sample: Sample) -> Iterator[Finding]:
    least = 2 if len(sample.lines) < 60 else max(3, round(math.sqrt(len(sample.lines)) / 8))
    scored = []
    for phrase, uses in _at_edges(sample.lines).items():
        if len(uses.lines) >= least and (score := _score(phrase, uses, sample, least)):
            scored.append((-score, phrase, uses))
    kept: list[tuple[str, _Uses]] = []
    for _, phrase, uses in sorted(scored, key=lambda item: item[:2]):
        text = _joined(phrase)
        if len(kept) < _MOST and not any(_overlaps(text, uses, *other) for other in kept):
            kept.append((text, uses))
    for rank, (text, uses) in enumerate(sorted(kept, key=lambda item: -len(item[1].lines)), 1):
        lines = list(uses.lines)
        yield sample.finding("catchphrases", _lower_first(as_written(text, lines[:50])), lines, rank=rank)


def _at_edges(lines: list[Line]) -> dict[Phrase, _Uses]:
    found: dict[Phrase, _Uses] = defaultdict(_Uses)
    for line in lines:
        for clause in line.clauses:
            if len(clause) <= _LONGEST:
                uses = found[tuple(clause)]
                uses.lines[line] = None
                uses.alone += 1
            for size in range(1, min(len(clause), _LONGEST - 1)):
                first, last = found[tuple(clause[:size])], found[tuple(clause[-size:])]
                first.lines[line] = last.lines[line] = None
                first.opening += 1
                last.closing += 1
                first.neighbours.add(clause[size])
                last.neighbours.add(clause[-size - 1])
    return found


def _joined(phrase: Phrase) -> str:
    return ("" if has_chinese(phrase[0]) else " ").join(phrase)


def _score(phrase: Phrase, uses: _Uses, sample: Sample, least: int) -> float:
    text = _joined(phrase)
    language = "zh" if has_chinese(text) else "en"

    def is_a(name: str) -> bool:
        return macro(TOPIC, name, language).fullmatch(text) is not None

    known = text in word_list(f"{TOPIC}.markers", language) or is_a("laughter")
    if not known:
        if (
            is_a("stock")
            or is_a("business")
            or any(map(str.isdigit, text))
            or not (coding_words(language) | word_list("lexicon.tools", "en")).isdisjoint(phrase)
            or _names_someone(phrase, uses, sample)
        ):
            return 0
        # A sentence that is sent again and again is a habit of work, not a turn of phrase.
        varied = len({line.plain for line in uses.lines}) >= min(least, 3)
        stands_alone = uses.alone >= least and uses.alone >= 0.5 * len(uses.lines)
        hangs_on = len(uses.neighbours) >= max(3, least, math.sqrt(len(uses.lines)))
        is_detached = _is_detached_chinese if language == "zh" else _is_detached_english
        if not (varied and (stands_alone or hangs_on) and is_detached(phrase, uses, stands_alone)):
            return 0
        # A word that no dictionary knows is more often a typo or another language than a habit.
        is_unknown = language == "en" and not any(map(kinds_of, phrase))
        if is_unknown and len(phrase) == 1 and len(uses.lines) < _UNKNOWN_SHARE * len(sample.lines):
            return 0
    rarest = min(map(frequency, phrase))
    usual = max(rarest * 0.08 ** (len(phrase) - 1), 2e-6)
    ratio = len(uses.lines) / sample.word_count / usual
    return len(uses.lines) ** 0.75 * math.log(ratio) * (1 + 0.1 * len(phrase)) if ratio >= _LEAST_RATIO else 0


def _names_someone(phrase: Phrase, uses: _Uses, sample: Sample) -> bool:
    if any(name.startswith(word) for word in phrase if len(word) > 2 for name in sample.names):
        return True
    lines = list(uses.lines)[:30]
    mid_sentence = [line for line in lines if not line.plain.startswith(phrase[-1])]
    written = as_written(phrase[-1], mid_sentence)
    return written.istitle() and len(written) > 1 and (len(phrase) > 1 or not kinds_of(phrase[0]))


def _is_detached_english(phrase: Phrase, uses: _Uses, stands_alone: bool) -> bool:
    """Whether the sentence would stand without it, as it would not without its subject matter."""
    grammar = word_list(f"{TOPIC}.grammar", "en")
    first, last = phrase[0], phrase[-1]
    kind = kinds_of(last)
    if len(phrase) == 1:
        if last in grammar or len(last) < 3 or "'" in last:
            return False
        if last in word_list(f"{TOPIC}.shorthand", "en"):
            return False
        if stands_alone:
            return not kind & (Kind.NOUN | Kind.VERB) or (
                not kind & Kind.THING and uses.alone > uses.closing * 3
            )
        is_sentence_adverb = Kind.ADVERB in kind and last.endswith("ly") and uses.opening > uses.closing
        return is_sentence_adverb or (not kind and uses.closing > 4 * uses.opening and len(last) < 5)
    if any(len(word) == 1 and word not in grammar for word in phrase):
        return False
    if stands_alone:
        return last not in word_list(f"{TOPIC}.needs_more", "en") or first in grammar
    if len(phrase) == 2 and all(word in grammar for word in phrase):
        return False
    if uses.opening > uses.closing:
        # What follows a lead-in is a sentence, so it starts as sentences do.
        starters = word_list(f"{TOPIC}.starters", "en")
        starts = sum(word in starters for word in uses.neighbours) / len(uses.neighbours)
        return (
            last not in grammar
            and starts > 0.5
            and Kind.VERB not in kinds_of(first)
            and len(uses.neighbours) > 3
        )
    return first in word_list(f"{TOPIC}.tag_starts", "en") or (
        first not in grammar and last.endswith("ing") and not kinds_of(first) & (Kind.VERB | Kind.ADJECTIVE)
    )


def _is_detached_chinese(phrase: Phrase, uses: _Uses, stands_alone: bool) -> bool:
    import rjieba

    text = _joined(phrase)
    tags = [tag for _, tag in rjieba.tag(text)]
    if len(text) < 2 or len(text) > 10 or not has_chinese(phrase[-1]):
        return False
    if stands_alone:
        return not all(tag[0] in "ntmrfs" for tag in tags)
    return len(tags) == 1 and tags[0][0] in _BOUND_TAGS


def _overlaps(text: str, uses: _Uses, other: str, others: _Uses) -> bool:
    if set(text) == set(other):  # "haha" and "hahaha"
        return True
    shared = len(uses.lines.keys() & others.lines.keys())
    return (text in other or other in text) and shared > 0.5 * len(uses.lines)


def _lower_first(text: str) -> str:
    keeps_capital = text.split()[0].partition("'")[0] == "I" or text[1:2].isupper()
    return text if keeps_capital else text[0].lower() + text[1:]
