"""What each run changed in the portrait."""

from dataclasses import dataclass

from soulkeep.archive.completeness import completeness
from soulkeep.home import Home
from soulkeep.store import claims, portrait_changes
from soulkeep.store.claims import Claim


@dataclass(frozen=True)
class Entry:
    time: str
    claims: list[Claim]  # as they stand today; forgotten ones are gone
    completeness: float | None
    summary: str | None
    notes: list[str]


def note_run(home: Home, before: dict[str, str]) -> None:
    changes = {
        claim: status for claim, status in claims.statuses(home.db).items() if before.get(claim) != status
    }
    if changes:
        portrait_changes.add(home.db, home.stamp(), changes, completeness(home).score)


def entries(home: Home, last: int = -1) -> list[Entry]:
    """Oldest first."""
    return [
        Entry(run.time, claims.select(home.db, id=run.claims), run.completeness, run.summary, run.notes)
        for run in portrait_changes.latest(home.db, last)
    ]
