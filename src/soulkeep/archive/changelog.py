"""What each run changed in the portrait."""

import json
from dataclasses import dataclass

from soulkeep.archive.completeness import completeness
from soulkeep.keep import Keep
from soulkeep.store import Store, claims
from soulkeep.store.claims import OWNER, Claim
from soulkeep.store.database import id_list


@dataclass(frozen=True)
class Entry:
    time: str
    claims: list[Claim]  # as they stand today; forgotten ones are gone
    completeness: float | None
    summary: str | None
    notes: list[str]


def standing(db: Store, subject: str = OWNER) -> dict[str, str]:
    return dict(db.all("SELECT id, status FROM claims WHERE subject = ?", (subject,)))


def note_run(keep: Keep, before: dict[str, str]) -> None:
    changes = {claim: status for claim, status in standing(keep.db).items() if before.get(claim) != status}
    if changes:
        keep.db.execute(
            "INSERT INTO changelog (time, changes, completeness) VALUES (?, ?, ?)",
            (keep.stamp(), json.dumps(changes), completeness(keep).score),
        )


def entries(keep: Keep, last: int = -1) -> list[Entry]:
    """Oldest first."""
    sql = "SELECT time, changes, completeness, summary, notes FROM changelog ORDER BY time DESC, id DESC"
    found = []
    for time, changes, score, summary, notes in reversed(keep.db.all(f"{sql} LIMIT ?", (last,))):
        where = "id IN (SELECT value FROM json_each(?))"
        changed = claims.select(keep.db, where, (id_list(json.loads(changes)),))
        found.append(Entry(time, changed, score, summary, json.loads(notes or "[]")))
    return found
