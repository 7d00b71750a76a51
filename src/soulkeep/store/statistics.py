"""Counts over the owner's messages."""

from dataclasses import dataclass
from typing import NamedTuple

from soulkeep.store.database import Store

# A message whose feeling the person has struck out counts for no feeling. Rewording is no striking out.
_FEELINGS = """FROM feelings f CROSS JOIN messages m ON m.id = f.message_id
    WHERE m.mine AND NOT m.withheld AND m.id NOT IN (
        SELECT message_id FROM claims CROSS JOIN evidence ON item = claims.id
        WHERE dimension = 'emotional_patterns' GROUP BY message_id, key HAVING min(status = 'rejected')
    )"""
_ENOUGH, _SPAN = 20, 3  # the messages that show a busiest time of day, and its hours


class HourCount(NamedTuple):
    day: str
    hour: int
    messages: int


class DayMood(NamedTuple):
    day: str
    warm: int
    heavy: int


class Emotion(NamedTuple):
    name: str
    warm: bool
    numbers: list[int]


@dataclass(frozen=True)
class Rhythm:
    """How much a person has written, and when in the day."""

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


def messages_by_hour(db: Store) -> list[HourCount]:
    sql = (
        "SELECT day, hour, count(*) FROM messages WHERE mine AND day NOT NULL AND hour NOT NULL GROUP BY 1, 2"
    )
    return list(map(HourCount._make, db.execute(sql)))


def moods_by_day(db: Store) -> list[DayMood]:
    sql = f"""SELECT m.day, sum(f.sentiment = 'positive'), sum(f.sentiment = 'negative') {_FEELINGS}
              AND m.day NOT NULL AND f.sentiment != 'neutral' GROUP BY 1 ORDER BY 1"""
    return list(map(DayMood._make, db.execute(sql)))


def emotions(db: Store, least_messages: int) -> list[Emotion]:
    """Those found in two messages or more, the commonest first. None if too few messages were classified."""
    if db.value(f"SELECT count(*) FROM (SELECT 1 {_FEELINGS} LIMIT ?)", (least_messages,)) < least_messages:
        return []
    rows = db.execute(
        f"""SELECT f.emotion, avg(f.sentiment = 'positive') >= 0.5, group_concat(m.id) {_FEELINGS}
            AND f.emotion NOT NULL AND f.sentiment != 'neutral'
            GROUP BY 1 HAVING count(*) > 1 ORDER BY count(*) DESC, 1"""
    )
    return [Emotion(name, bool(warm), sorted(map(int, ids.split(",")))) for name, warm, ids in rows]


def rhythm(db: Store) -> Rhythm:
    by_hour = dict[int | None, int](db.all("SELECT hour, count(*) FROM messages WHERE mine GROUP BY hour"))
    days, first, last = db.all("SELECT count(DISTINCT day), min(day), max(day) FROM messages WHERE mine")[0]
    return Rhythm(sum(by_hour.values()), days, first, last, [by_hour.get(hour, 0) for hour in range(24)])


def conversations_joined(db: Store, up_to: int) -> int:
    """How many conversations the owner had spoken in by that message."""
    sql = """SELECT count(*) FROM conversations c WHERE EXISTS
             (SELECT 1 FROM messages WHERE conversation_id = c.id AND mine AND +id <= ?)"""
    return int(db.value(sql, (up_to,)))


def messages_and_withheld(db: Store) -> tuple[int, float]:
    return db.all("SELECT count(*), total(withheld) FROM messages WHERE mine")[0]
