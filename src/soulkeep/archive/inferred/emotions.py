"""Which subjects go with which feelings."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator

from soulkeep.archive.inferred.sample import ENOUGH, Line, Sample
from soulkeep.archive.inferred.topics import Topic
from soulkeep.archive.ledger import Finding

_CHANCE = 0.01
_LEAST = 4
# Thanks and curiosity are mostly aimed at the listener, whatever the subject.
_NOT_ABOUT_SUBJECTS = ("gratitude", "curiosity")


def find(sample: Sample, topics: list[Topic]) -> Iterator[Finding]:
    if len(sample.lines) < ENOUGH:
        return
    by_emotion: dict[str, list[Line]] = defaultdict(list)
    for line, feeling in sample.feelings.items():
        if feeling.emotion and feeling.sentiment != "neutral":
            by_emotion[feeling.emotion].append(line)
    for emotion, lines in sorted(by_emotion.items()):
        if emotion not in _NOT_ABOUT_SUBJECTS:
            yield from _triggers(sample, topics, emotion, lines)


def _triggers(sample: Sample, topics: list[Topic], emotion: str, felt: list[Line]) -> Iterator[Finding]:
    usual, feeling = len(felt) / len(sample.lines), set(felt)
    cited: Counter[Line] = Counter()
    for topic in topics:
        both = [line for line in topic.lines if line in feeling]
        is_marked = len({line.plain for line in both}) >= _LEAST and len(both) >= max(0.2, 2 * usual) * len(
            topic.lines
        )
        is_new = sum(line in cited for line in both) < len(both) / 2
        if is_marked and is_new and _chance_of_at_least(len(both), len(topic.lines), usual) < _CHANCE:
            cited.update(both)
            named = {"code": code} if (code := topic.finding.detail.get("code")) else {}
            yield sample.finding(
                f"triggers.{emotion}", topic.finding.value, both, of=len(topic.lines), **named
            )


def _chance_of_at_least(count: int, tries: int, rate: float) -> float:
    """The Chernoff bound on a binomial's tail."""
    seen = min(count / tries, 0.999)
    return math.exp(-tries * (seen * math.log(seen / rate) + (1 - seen) * math.log((1 - seen) / (1 - rate))))
