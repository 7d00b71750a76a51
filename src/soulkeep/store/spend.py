"""The tokens that models have used, by day and by who started the work."""

from typing import Literal

from soulkeep.store.database import Store

Purpose = Literal["asked", "background", "study"]


def add(db: Store, day: str, purpose: Purpose, tokens: int) -> None:
    if not db.read_only:
        sql = f"INSERT INTO spend (day, {purpose}) VALUES (?1, ?2)"
        db.execute(f"{sql} ON CONFLICT DO UPDATE SET {purpose} = {purpose} + ?2", (day, tokens))


def used(db: Store, *purposes: Purpose, day: str | None = None) -> int:
    """On one day, or ever."""
    sql = f"SELECT total({' + '.join(purposes)}) FROM spend WHERE day = coalesce(?, day)"
    return int(db.value(sql, (day,)))
