"""The history of the rate, one row a day."""

from typing import Any, NamedTuple

from soulkeep.home import Home
from soulkeep.rapport.formula import Rules, Tally, tidy
from soulkeep.rapport.levels import level_names, level_of
from soulkeep.store import Store, rates

ADOPTED = "adopted"


class Day(NamedTuple):
    date: str
    id: str
    rate: float
    change: float
    reason: str
    trigger: str  # the reason in words
    level: str
    tally: Tally
    rules: Rules | None = None  # those that it was scored under

    def to_json(self) -> dict[str, Any]:
        return {
            "date": self.date,
            "syncRate": tidy(self.rate),
            "change": tidy(self.change),
            "trigger": self.trigger,
            "level": self.level,
            "id": self.id,
        }


def day_id(day: str) -> str:
    return f"day-{day}"


def record_day(
    db: Store,
    day: str,
    rate: float,
    change: float,
    reason: str,
    tally: Tally,
    note: str | None = None,
    rules: Rules | None = None,
) -> None:
    rates.save_day(db, (day, day_id(day), rate, change, reason, note, *tally), rules)


def history(home: Home, last: int | None = None, *, with_notes: bool = True) -> list[Day]:
    """The scored days, oldest first. Without notes, adopted days lose soulsync's own wording."""
    names = level_names(home, "en")
    return [
        Day(
            day,
            printed_id,
            rate,
            change,
            reason,
            note if note and with_notes else home.say(f"rapport.reasons.{reason}"),
            names[level_of(rate)],
            Tally(*tally),
            Rules(*rules) if rules else None,
        )
        for day, printed_id, rate, change, reason, note, *tally, rules in rates.latest_days(home.db, last)
    ]


def reason_for(tally: Tally, change: float) -> str:
    if tally.is_quiet:
        return "decay" if change < 0 else "tasks" if tally.messages else "silent"
    if tally.score < 0:
        return "friction"
    if tally.confided > tally.positive:
        return "confided"
    if tally.negative > tally.confided:
        return "mixed"
    return "thanks" if 2 * tally.thanks > tally.positive else "warm"
