"""What a person keeps talking about: broad themes, and the particular things that they name."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import cache
from itertools import pairwise
from typing import NamedTuple

from soulkeep import words
from soulkeep.archive.inferred.sample import TOPIC, Line, Sample, as_written
from soulkeep.archive.ledger import Finding
from soulkeep.nlp.patterns import macro, word_list
from soulkeep.nlp.segment import has_chinese
from soulkeep.nlp.usage import frequency
from soulkeep.nlp.word_kinds import Kind, kinds_of

_MOST_THEMES = 10
_MOST_TERMS = 14
_LEAST_RATIO = 12  # times a word's rate in ordinary usage
_RARE = 2e-5  # of all words in ordinary usage
_INTERESTS = Kind.FOOD | Kind.PASTIME | Kind.ANIMAL | Kind.MUSIC | Kind.LANGUAGE | Kind.SUBJECT


class Topic(NamedTuple):
    finding: Finding
    lines: list[Line]


def find(sample: Sample, catchphrases: list[Finding]) -> Iterator[Topic]:
    least = max(3, round(math.sqrt(len(sample.lines)) / 5))
    spoken = {word for finding in catchphrases for word in finding.value.lower().split()}
    themes = _themes(sample, least)
    for code, lines in themes:
        yield _topic(sample, words.say("en", f"fields.descriptions.{code}"), lines, code=code)
    theme_names = {word for code, _ in themes for word in code.split()} | {
        words.say(language, f"fields.descriptions.{code}")
        for code, _ in themes
        for language in words.LANGUAGES
    }
    for term, lines in _terms(sample, least, set(map(_stem, spoken | theme_names))):
        name = as_written(term, lines[:30])
        yield _topic(sample, name.lower() if name.istitle() and kinds_of(term) & Kind.NOUN else name, lines)


def _topic(sample: Sample, name: str, lines: list[Line], **detail: str) -> Topic:
    days = [line.message.day for line in lines if line.message.day]
    felt = Counter(sample.feelings[line].sentiment for line in lines)
    warm, cold = (felt[side] / len(lines) for side in ("positive", "negative"))
    leaning = "positive" if warm > 0.35 else "negative" if cold > 0.35 else "neutral"
    counted = {
        "sentiment": "mixed" if min(warm, cold) > 0.2 else leaning,
        "months": dict(sorted(Counter(day[:7] for day in days).items())),
        "last_mentioned": max(days, default=None),
    }
    return Topic(sample.finding("topics", name, lines, **counted, **detail), lines)


def _stem(word: str) -> str:
    return word.removesuffix("s").removesuffix("ing").removesuffix("e")


def _recurs(lines: list[Line], least: int) -> bool:
    """Often enough, in more than one wording, and not all on one day."""
    days = {line.message.day for line in lines}
    is_varied = len({line.plain for line in lines}) >= min(least, 3)
    return len(lines) >= least and is_varied and (len(days) > 1 or days == {None})


@cache
def _theme_of() -> dict[str, str]:
    return {
        word: code
        for language in words.LANGUAGES
        for code in words.table(language, "themes")
        for word in word_list(f"themes.{code}", language)
    }


def _themes(sample: Sample, least: int) -> list[tuple[str, list[Line]]]:
    theme_of = _theme_of()
    lines: dict[str, dict[Line, None]] = defaultdict(dict)
    cues: dict[str, set[str]] = defaultdict(set)
    for line in sample.lines:
        for word in line.words:
            stem = word if word in theme_of else word.removesuffix("s")
            if code := theme_of.get(stem):
                lines[code][line] = None
                cues[code].add(stem)
    # One word alone may be meant in some other sense.
    found = [
        (code, list(of)) for code, of in lines.items() if len(cues[code]) > 1 and _recurs(list(of), least + 1)
    ]
    return sorted(found, key=lambda item: (-len(item[1]), item[0]))[:_MOST_THEMES]


def _terms(sample: Sample, least: int, unwanted: set[str]) -> list[tuple[str, list[Line]]]:
    lines: dict[str, dict[Line, None]] = defaultdict(dict)
    introduced: Counter[str] = Counter()  # after an article or the like, as only a noun is
    articles = word_list(f"{TOPIC}.noun_leads", "en")
    for line in sample.lines:
        for clause in line.clauses:
            lines[clause[0]][line] = None
            for before, word in pairwise(clause):
                lines[word][line] = None
                introduced[word] += before in articles
                if line.language == "en" and before not in articles:
                    lines[f"{before} {word}"][line] = None
    for term in [term for term in lines if term.endswith("s") and Kind.CAN_BE_NOUN in kinds_of(term[:-1])]:
        if len(lines.get(term[:-1], ())) > 1:
            minor, major = sorted((term, term[:-1]), key=lambda form: len(lines[form]))
            lines[major].update(lines.pop(minor))
    scored = []
    for term, holding in lines.items():
        parts = term.split()
        if term not in word_list("lexicon.tools", "en"):
            holding = {line: None for line in holding if line not in sample.coding}
        if (
            len(holding) < least
            or unwanted.intersection(map(_stem, parts))
            or sample.names.intersection(parts)
        ):
            continue
        usual = max(min(map(frequency, parts)) * 0.1 ** (len(parts) - 1), 3e-6)
        ratio = len(holding) / sample.word_count / usual
        found = sorted(holding, key=lambda line: (line.message.instant or 0, line.message.number))
        if ratio >= _LEAST_RATIO and _names_a_thing(parts, found, introduced) and _recurs(found, least):
            scored.append((-len(found) * math.log(ratio) * len(parts), term, found))
    kept: list[tuple[str, list[Line]]] = []
    for _, term, found in sorted(scored, key=lambda item: item[:2]):
        if not any(len(set(found) & set(other)) > 0.6 * len(found) for _, other in kept):
            kept.append((term, found))
        if len(kept) == _MOST_TERMS:
            break
    return kept


def _names_a_thing(parts: list[str], lines: list[Line], introduced: Counter[str]) -> bool:
    language = "zh" if has_chinese(parts[-1]) else "en"
    vague = word_list(f"{TOPIC}.vague_nouns", language) | word_list(f"{TOPIC}.shorthand", "en")
    if any(part in vague or part.removesuffix("s") in vague or not part.isalpha() for part in parts):
        return False
    if language == "zh":
        import rjieba

        tags = [tag for _, tag in rjieba.tag(parts[-1])]
        is_word = (
            len(parts) == 1 and len(parts[0]) > 1 and not macro(TOPIC, "not_a_subject", "zh").search(parts[0])
        )
        return is_word and tags in (["n"], ["ns"], ["nz"], ["nt"])
    if any(part in word_list(f"{TOPIC}.grammar", "en") or len(part) < 3 for part in parts):
        return False
    term, kind = " ".join(parts), kinds_of(parts[-1])
    if term in word_list("lexicon.tools", "en") or (
        term in word_list("lexicon.pastimes", "en") and term.endswith("ing")
    ):
        return True
    if len(parts) == 2:
        return Kind.NOUN in kind and Kind.NOUN in kinds_of(parts[0]) and not parts[0].endswith("s")
    if Kind.MAJOR_PLACE in kind and not kind & Kind.CAN_BE_NOUN:
        return True
    # "Page", "phone" and "hair" come up in anyone's talk.
    is_noun = Kind.NOUN in kind and Kind.PERSON not in kind and (kind & _INTERESTS or frequency(term) < _RARE)
    return bool(is_noun) and introduced[term] >= len(lines) * (
        0.15 if kind & (_INTERESTS | Kind.THING) else 0.4
    )
