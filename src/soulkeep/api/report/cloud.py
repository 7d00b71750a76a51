"""The words that a person uses far more than other people do."""

import math
from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from soulkeep.archive.inferred.sample import ENOUGH, TOPIC, Line, Sample, as_written
from soulkeep.nlp.patterns import word_list
from soulkeep.nlp.segment import folded, has_chinese, tokens
from soulkeep.nlp.usage import frequency

SIZES = 6

_MOST = 44
_LEAST_RATIO = 4  # times a word's rate in ordinary usage
_COMMON = 8e-4  # a word used this often by everyone says little of anyone


class Word(NamedTuple):
    text: str
    size: int  # 1 to SIZES
    numbers: list[int]


def cloud(sample: Sample, left_out: Iterable[str]) -> list[Word]:
    """The word cloud, with the largest words in the middle. No word of `left_out` is in it."""
    if len(sample.lines) < ENOUGH:
        return []
    lines: dict[str, list[Line]] = defaultdict(list)
    for line in sample.lines:
        for word in dict.fromkeys(line.words):
            lines[word].append(line)
    unwanted = word_list(f"{TOPIC}.grammar", "en") | set(tokens(folded(" ".join(left_out))))
    scored = []
    for word, holding in lines.items():
        if len(holding) < 2 or word in unwanted or not word.isalpha():
            continue
        usual = max(frequency(word), 3e-6)
        ratio = len(holding) / sample.word_count / usual
        if (2 if has_chinese(word) else 3) <= len(word) <= 18 and usual < _COMMON and ratio >= _LEAST_RATIO:
            scored.append((len(holding) * math.log(ratio), word))
    chosen = sorted(scored, reverse=True)[:_MOST]
    if not chosen:
        return []
    least, spread = math.log(chosen[-1][0]), math.log(chosen[0][0] / chosen[-1][0]) or 1
    found = [
        Word(
            as_written(word, lines[word][:20]),
            1 + round((SIZES - 1) * (math.log(score) - least) / spread),
            [line.message.number for line in lines[word]],
        )
        for score, word in chosen
    ]
    # Large and small alternate, so that the lines come out about equally tall.
    large, small = found[: len(found) // 2], found[len(found) // 2 :]
    mixed = [word for pair in zip(large, small[::-1], strict=False) for word in pair] + small[
        : len(found) % 2
    ]
    pairs = [mixed[start : start + 2] for start in range(0, len(mixed), 2)]
    return [word for pair in (*pairs[1::2][::-1], *pairs[::2]) for word in pair]
