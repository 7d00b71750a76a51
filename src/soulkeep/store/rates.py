"""The scored days of the sync rate, and what it needs in order to score one again."""

import json
from collections.abc import Iterable, Sequence

from soulkeep.store.database import Row, Store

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


def save_day(db: Store, row: Row, rules: object) -> None:
    """`row` is the day, its id, rate, change, reason and note, and then its tally."""
    db.put("rate_days", *row, rules and json.dumps(rules))


def latest_days(db: Store, limit: int | None) -> list[Row]:
    """As `save_day` was given them, with the rules last. Oldest first."""
    rows = db.all("SELECT * FROM rate_days ORDER BY day DESC LIMIT ?", (-1 if limit is None else limit,))
    return [(*row, rules and json.loads(rules)) for *row, rules in reversed(rows)]


def has_talked_to_an_agent(db: Store) -> bool:
    sql = """SELECT 1 FROM chats CROSS JOIN conversations c ON c.chat_id = chats.id
             CROSS JOIN messages m ON m.conversation_id = c.id
             WHERE chats.kind = 'agent' AND m.mine AND NOT m.scripted LIMIT 1"""
    return db.one(sql) is not None
