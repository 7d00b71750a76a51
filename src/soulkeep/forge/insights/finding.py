"""An insight, and the tests that keep chance from passing for one."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from soulkeep.home import Home
from soulkeep.store.evidence import stable_id
from soulkeep.store.messages import message_id
from soulkeep.store.observations import Said

UNLIKELY = 0.01
MOST_EVIDENCE = 200


@dataclass(frozen=True)
class Insight:
    id: str
    signal: str
    text: str
    evidence: list[int]

    def to_json(self) -> dict[str, object]:
        return {**vars(self), "evidence": [message_id(number) for number in self.evidence]}


def insight(home: Home, signal: str, key: str, shown_by: Sequence[Said], **values: object) -> Insight:
    text = home.say(f"forge.insights.{key}", count=len(shown_by), period=period(home, shown_by), **values)
    return Insight(stable_id("i", key, str(values.get("term", ""))), signal, text, numbers_of(shown_by))


def numbers_of(shown_by: Sequence[Said]) -> list[int]:
    return [said.number for said in shown_by[-MOST_EVIDENCE:]]


def period(home: Home, shown_by: Sequence[Said]) -> str:
    days = sorted(said.day for said in shown_by if said.day)
    if not days:
        return home.say("forge.period.undated", count=len({said.conversation for said in shown_by}))
    return home.say(f"forge.period.{'day' if days[0] == days[-1] else 'days'}", first=days[0], last=days[-1])


def chance_of_at_least(count: int, trials: int, rate: float) -> float:
    """The upper tail of the binomial distribution."""
    if count <= trials * rate:
        return 1.0
    rate = max(rate, 1e-12)
    return sum(
        math.exp(_log_choose(trials, hits) + hits * math.log(rate) + (trials - hits) * math.log1p(-rate))
        for hits in range(count, min(trials, count + 300) + 1)
    )


def chance_of_overlap(both: int, first: int, second: int, total: int) -> float:
    """Fisher's exact test: the chance that two sets of these sizes share so many members."""
    if both * total <= first * second:
        return 1.0
    return sum(
        math.exp(
            _log_choose(first, hits) + _log_choose(total - first, second - hits) - _log_choose(total, second)
        )
        for hits in range(both, min(first, second, both + 300) + 1)
    )


def _log_choose(total: int, chosen: int) -> float:
    return math.lgamma(total + 1) - math.lgamma(chosen + 1) - math.lgamma(total - chosen + 1)
