"""How much a person has written, and when in the day."""

from dataclasses import dataclass

from soulkeep.store import Store, statistics

_ENOUGH = 20
_SPAN = 3  # hours


@dataclass(frozen=True)
class Rhythm:
    messages: int
    days: int
    first_day: str | None
    last_day: str | None
    by_hour: list[int]

    @property
    def busiest(self) -> tuple[int, int] | None:
        """The three hours in which they write most, if those stand out."""
        sums = [sum(self.by_hour[(start + step) % 24] for step in range(_SPAN)) for start in range(24)]
        start = max(range(24), key=lambda hour: (sums[hour], self.by_hour[hour]))
        total = sum(self.by_hour)
        return (start, (start + _SPAN) % 24) if total >= _ENOUGH and sums[start] > 0.18 * total else None


def rhythm(db: Store) -> Rhythm:
    by_hour, (days, first, last) = statistics.hours_active(db), statistics.days_active(db)
    return Rhythm(sum(by_hour.values()), days, first, last, [by_hour.get(hour, 0) for hour in range(24)])
