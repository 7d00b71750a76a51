"""How much a text sounds like one person: their character model against one of ordinary usage."""

import math
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import cache, lru_cache
from itertools import islice
from statistics import fmean

from soulkeep.nlp.segment import HAN, has_chinese
from soulkeep.nlp.usage import frequencies

_ORDER = 4  # characters in the longest run that is counted
_RELUCTANCE = 4.0  # how much evidence a longer context needs before it is trusted
_BORROWED = 0.3  # the share of anyone's writing that is ordinary, which caps the cost of a new subject
_SHAPE_ORDER, _SHAPE_WEIGHT, _SHAPE_FLOOR, _USUAL_SHAPE = 5, 0.4, 0.02, -0.8
# A larger profile predicts anyone's text better, by about this much for each factor of e.
_SIZE_GAIN, _USUAL_SIZE = 0.07, 5000
_SHAPES = [
    (re.compile(f"[{among}]+"), mark)
    for among, mark in (("a-z", "a"), ("A-Z", "A"), ("0-9", "0"), (HAN, "h"))
]
_EDGE = "\n"
_PROFILE_CHARACTERS = 120_000
_TEXT_CHARACTERS = 600
_ORDINARY_WORDS = 4000
_ORDINARY_SIZE = 20_000
_UNSEEN = 1 / 6000

# Gains, in nats a character, that map to 0.5 and to about 0.73.
_TYPICAL_GAIN, _GAIN_STEP = 0.6, 0.25


class _Counts:
    def __init__(self, runs: Counter[str]) -> None:
        self.runs = runs
        self.contexts: dict[str, list[float]] = {}
        for run, count in runs.items():
            context = self.contexts.setdefault(run[:-1], [0, 0])
            context[0] += count
            context[1] += _RELUCTANCE * min(count, 1)

    def chance(self, run: str, otherwise: float) -> float:
        """Of the run's last character after the rest, by Witten-Bell interpolation."""
        for start in range(len(run) - 1, -1, -1):
            context = self.contexts.get(run[start:-1])
            if context is None:
                break
            seen, novelty = context
            otherwise = (self.runs.get(run[start:], 0) + novelty * otherwise) / (seen + novelty)
        return otherwise


class Profile:
    """One person's way of writing. Give their newest texts first: only so many are read."""

    def __init__(self, texts: Iterable[str]) -> None:
        letters: Counter[str] = Counter()
        shapes: Counter[str] = Counter()
        self.characters = 0
        for text in dict.fromkeys(text[:_TEXT_CHARACTERS] for text in texts if text):
            letters.update(_runs(f"{_EDGE}{text}{_EDGE}", _ORDER))
            shapes.update(_runs(f"{_EDGE}{_shape(text)}{_EDGE}", _SHAPE_ORDER))
            self.characters += len(text)
            if self.characters > _PROFILE_CHARACTERS:
                break
        self._letters, self._shapes = _Counts(letters), _Counts(shapes)

    def score(self, text: str) -> float:
        """From 0, nothing like them, to 1. Scores of one text under several profiles can be compared."""
        return 1 / (1 + math.exp(min(50, (_TYPICAL_GAIN - self.gain(text)) / _GAIN_STEP)))

    def gain(self, text: str) -> float:
        """How much better than ordinary usage this profile predicts the text, in nats a character."""
        language = "zh" if has_chinese(text) else "en"
        text = text[: 10 * _TEXT_CHARACTERS].strip()

        def letter_gain(run: str) -> float:
            usual, alone = _usual_chances(run, language)
            theirs = self._letters.chance(run, alone)
            return math.log((1 - _BORROWED) * theirs / usual + _BORROWED)

        letters = fmean(map(letter_gain, _endings(text, _ORDER)))
        shapes = fmean(
            math.log(self._shapes.chance(run, _UNSEEN) + _SHAPE_FLOOR)
            for run in _endings(_shape(text), _SHAPE_ORDER)
        )
        by_size = _SIZE_GAIN * math.log(max(self.characters, 500) / _USUAL_SIZE)
        return letters + _SHAPE_WEIGHT * (shapes - _USUAL_SHAPE) - by_size


def _shape(text: str) -> str:
    """Punctuation, spacing and capitals without the words, so that the subject does not count."""
    for characters, stand_in in _SHAPES:
        text = characters.sub(stand_in, text)
    return text


def _endings(text: str, order: int) -> Iterator[str]:
    """Each character with those that lead up to it. A line is a message."""
    for line in text.split(_EDGE):
        line = f"{_EDGE}{line}{_EDGE}"
        for end in range(2, len(line) + 1):
            yield line[max(0, end - order) : end]


def _runs(text: str, order: int) -> Iterator[str]:
    for length in range(1, order + 1):
        for start in range(length == 1, len(text) - length + 1):
            yield text[start : start + length]


@lru_cache(maxsize=20_000)
def _usual_chances(run: str, language: str) -> tuple[float, float]:
    """Of the run's last character in ordinary usage: after the rest, and anywhere."""
    ordinary, run = _ordinary(language), run.lower()
    return ordinary.chance(run.replace(_EDGE, " "), _UNSEEN), ordinary.chance(run[-1], _UNSEEN)


@cache
def _ordinary(language: str) -> _Counts:
    runs: dict[str, float] = {}
    gap = "" if language == "zh" else " "
    words = list(islice(frequencies(language).items(), _ORDINARY_WORDS))
    marks = [(mark, 0.02) for mark in ("，。！？ " if language == "zh" else ",.?!")]
    for word, share in words + marks:
        for run in _runs(f"{gap or _EDGE}{word}{gap}", _ORDER):
            runs[run] = runs.get(run, 0) + share * _ORDINARY_SIZE
    return _Counts(Counter(runs))
