"""The changelog: which claims each run changed."""

import json
from collections.abc import Collection
from typing import NamedTuple

from soulkeep.store.database import Store, as_json


class Run(NamedTuple):
    time: str
    claims: list[str]  # ids
    completeness: float | None
    summary: str | None
    notes: list[str]


def add(db: Store, time: str, statuses: dict[str, str], completeness: float) -> None:
    sql = "INSERT INTO changelog (time, changes, completeness) VALUES (?, ?, ?)"
    db.execute(sql, (time, json.dumps(statuses), completeness))


def adopt(db: Store, time: str, completeness: float | None, summary: str | None, notes: list[str]) -> None:
    """Add an entry of soul-archive's own changelog, unless one of that time was adopted before."""
    db.execute(
        """INSERT INTO changelog (time, changes, completeness, summary, notes) SELECT ?1, '{}', ?2, ?3, ?4
           WHERE NOT EXISTS (SELECT 1 FROM changelog WHERE time = ?1 AND changes = '{}')""",
        (time, completeness, summary, as_json(notes)),
    )


def latest(db: Store, limit: int) -> list[Run]:
    """Oldest first."""
    sql = """SELECT time, changes, completeness, summary, notes FROM changelog
             ORDER BY time DESC, id DESC LIMIT ?"""
    return [
        Run(time, list(json.loads(changes)), score, summary, json.loads(notes or "[]"))
        for time, changes, score, summary, notes in reversed(db.all(sql, (limit,)))
    ]


def remove_claims(db: Store, ids: Collection[str]) -> None:
    for row, changes in db.all("SELECT id, changes FROM changelog") if ids else ():
        kept = {item: status for item, status in json.loads(changes).items() if item not in ids}
        db.execute("UPDATE changelog SET changes = ? WHERE id = ?", (json.dumps(kept), row))
