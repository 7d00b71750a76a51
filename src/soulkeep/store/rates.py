"""What the sync rate needs in order to score a day again."""

from collections.abc import Iterable, Sequence

from soulkeep.store.database import Store

STALE_DAYS = "rapport.stale_days"  # days that lost messages which should never have counted


def erased_counts(db: Store, first: str, last: str) -> dict[str, list[int]]:
    rows = db.all("SELECT * FROM rate_erased WHERE day BETWEEN ? AND ?", (first, last))
    return {day: counts for day, *counts in rows}


def set_erased_counts(db: Store, day: str, counts: Sequence[int]) -> None:
    db.execute("REPLACE INTO rate_erased VALUES (?, ?, ?, ?, ?, ?, ?)", (day, *counts))


def mark_stale(db: Store, days: Iterable[str]) -> None:
    db.set(STALE_DAYS, sorted({*db.get(STALE_DAYS, []), *days}) or None)


def earliest_day_after(db: Store, message: int) -> str | None:
    """The first day on which the owner said anything that was learned after this message."""
    day: str | None = db.value("SELECT min(+day) FROM messages WHERE id > ? AND +mine", (message,))
    return day


def drop_erased_counts(db: Store, before: str, after_message: int) -> None:
    """Messages that expired have been learned again, and would count twice."""
    sql = "DELETE FROM rate_erased WHERE day < ? AND day IN (SELECT day FROM messages WHERE id > ? AND +mine)"
    db.execute(sql, (before, after_message))
