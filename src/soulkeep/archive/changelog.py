"""What each run changed in the portrait."""

from dataclasses import dataclass

from soulkeep.archive.completeness import completeness
from soulkeep.keep import Keep
from soulkeep.store import claims, portrait_changes
from soulkeep.store.claims import Claim


@dataclass(frozen=True)
class Entry:
    time: str
    claims: list[Claim]  # as they stand today; forgotten ones are gone
    completeness: float | None
    summary: str | None
    notes: list[str]


def note_run(keep: Keep, before: dict[str, str]) -> None:
    changes = {
        claim: status for claim, status in claims.statuses(keep.db).items() if before.get(claim) != status
    }
    if changes:
        portrait_changes.add(keep.db, keep.stamp(), changes, completeness(keep).score)


def entries(keep: Keep, last: int = -1) -> list[Entry]:
    """Oldest first."""
    return [
        Entry(run.time, claims.select(keep.db, id=run.claims), run.completeness, run.summary, run.notes)
        for run in portrait_changes.latest(keep.db, last)
    ]
