"""The changelog: which claims each run changed."""

import json
from collections.abc import Collection
from dataclasses import dataclass

from soulkeep.store import claims
from soulkeep.store.claims import Claim
from soulkeep.store.database import Store, as_json


@dataclass(frozen=True)
class Entry:
    time: str
    claims: list[Claim]  # as they stand today; forgotten ones are gone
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


def latest(db: Store, last: int = -1) -> list[Entry]:
    """Oldest first."""
    sql = """SELECT time, changes, completeness, summary, notes FROM changelog
             ORDER BY time DESC, id DESC LIMIT ?"""
    return [
        Entry(
            time, claims.select(db, id=list(json.loads(changes))), score, summary, json.loads(notes or "[]")
        )
        for time, changes, score, summary, notes in reversed(db.all(sql, (last,)))
    ]


def count(db: Store) -> int:
    return int(db.value("SELECT count(*) FROM changelog"))


def remove_claims(db: Store, ids: Collection[str]) -> None:
    for row, changes in db.all("SELECT id, changes FROM changelog") if ids else ():
        kept = {item: status for item, status in json.loads(changes).items() if item not in ids}
        db.execute("UPDATE changelog SET changes = ? WHERE id = ?", (json.dumps(kept), row))
