"""The arithmetic of the sync rate."""

import math
from collections.abc import Iterable
from typing import TYPE_CHECKING, NamedTuple

from soulkeep.config import Config

if TYPE_CHECKING:
    from soulkeep.nlp.feelings import Feeling

SPEED_COEFFICIENTS = {"slow": 2.0, "normal": 1.0, "fast": 0.5}
STARTING_DAYS = 30


class Rules(NamedTuple):
    coefficient: float = 1
    cap: float = 2
    decay: float = 0
    quiet_days_before_decay: float = 14

    @classmethod
    def of(cls, config: Config) -> "Rules":
        return cls(
            SPEED_COEFFICIENTS[config["levelUpSpeed"]],
            config["dailyMaxIncrease"],
            config["dailyDecay"],
            config["decayThresholdDays"],
        )


class Tally(NamedTuple):
    """Counts of a day's messages."""

    messages: int = 0
    positive: int = 0
    negative: int = 0
    pure: int = 0  # feeling with no request, and not hostile
    confided: int = 0  # the pure ones that are negative
    thanks: int = 0

    def plus(self, other: Iterable[int]) -> "Tally":
        return Tally(*map(sum, zip(self, other, strict=True)))

    @property
    def score(self) -> float:
        return 2 * self.positive - self.negative + 1.5 * self.pure

    @property
    def is_quiet(self) -> bool:
        return not (self.positive or self.negative)


def counts(feeling: "Feeling") -> bool:
    return feeling.sentiment != "neutral" and feeling.intent != "task"


def tally(feelings: Iterable["Feeling"]) -> Tally:
    everything = list(feelings)
    counted = [feeling for feeling in everything if counts(feeling)]
    pure = [feeling for feeling in counted if feeling.kind == "EMOTION" and not feeling.hostile]
    return Tally(
        messages=len(everything),
        positive=sum(feeling.sentiment == "positive" for feeling in counted),
        negative=sum(feeling.sentiment == "negative" for feeling in counted),
        pure=len(pure),
        confided=sum(feeling.sentiment == "negative" for feeling in pure),
        thanks=sum(feeling.emotion == "gratitude" for feeling in counted),
    )


def starting_rate(score: float) -> float:
    """Levels off at 80, so that the last level is always earned day by day."""
    return 80 * (1 - math.exp(-max(score, 0) / 100))


def next_rate(rate: float, score: float, quiet_days: int, rules: Rules) -> float:
    """The rate after a day. `quiet_days` includes that day."""
    change = score * (1 + rate / 200)
    if change > 0:
        change /= rules.coefficient
    change = max(-rules.cap, min(rules.cap, change))
    if quiet_days >= rules.quiet_days_before_decay:
        change -= rules.decay
    return max(0.0, min(100.0, rate + change))


def whole(rate: float) -> int:
    """The rate as shown, which is also what decides the level."""
    return math.floor(tidy(rate) + 0.5)


def tidy(number: float) -> float:
    """Two decimals at most, and a whole number without its point."""
    rounded = round(float(number), 2)
    return int(rounded) if rounded.is_integer() else rounded
