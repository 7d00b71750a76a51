"""Proposed edits to SOUL.md and the other instruction files, and the history of those files."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from soulkeep.api.opening import Part, operation, query
from soulkeep.documents import proposals, versions
from soulkeep.documents.instruction_files import standing_files
from soulkeep.errors import SoulError
from soulkeep.forge import review
from soulkeep.forge.passive import last_pass
from soulkeep.forge.rules import finding
from soulkeep.forge.timeline import Entry, diff, timeline
from soulkeep.home import Home
from soulkeep.store import decisions, file_proposals, progress
from soulkeep.store.file_proposals import Proposal

if TYPE_CHECKING:
    from soulkeep.forge.reflecting import Reflection

__all__ = ["Entry", "Proposal"]


@dataclass(frozen=True)
class ForgeStatus:
    waiting: int
    last_pass: dict[str, Any] | None  # the `time` of the latest background pass, its `gaps` and `orders`


def status(home: Home) -> ForgeStatus:
    return ForgeStatus(len(proposals.waiting(home)), last_pass(home) or None)


def reflect(home: Home) -> Reflection:
    """The person's patterns, and the lines of SOUL.md that they contradict."""
    from soulkeep.forge import reflecting

    return reflecting.reflect(home)


def propose(home: Home) -> list[Proposal]:
    """Look for new proposals, and return all that wait. No file is written."""
    from soulkeep.forge import proposing

    return proposing.propose(home)


def refresh(home: Home) -> list[Proposal]:
    """As `propose`, but a missing or unreadable file is no error."""
    with home.only_warning("forge."):
        if standing_files(home):
            propose(home)
    return proposals.waiting(home)


def edition(home: Home) -> tuple[object, ...]:
    """A value that changes whenever looking for rules and proposals again could find something else."""
    db = home.db
    return finding.state(home), progress.newest_message(db), decisions.latest_turn(db), home.now().date()


def decided(home: Home) -> list[Proposal]:
    """The accepted and rejected proposals, the latest first."""
    found = [proposal for proposal in file_proposals.select(home.db) if proposal.status != "open"]
    return sorted(found, key=lambda proposal: proposal.decided or "", reverse=True)


def reopen(home: Home, item: str) -> Proposal:
    """Take back a rejection, or the latest accept."""
    proposal = proposals.by_id(home.db, item)
    if proposal.status == "rejected":
        proposals.decide(home, proposal.id, "open")
    elif proposal.id == versions.undoable_proposal(home.db):
        review.undo(home)
    else:
        raise SoulError("web_app.stale")
    return proposal


class Forge(Part):
    status = operation(status)
    reflect = operation(reflect)
    propose = operation(propose)
    refresh = operation(refresh)
    edition = operation(edition)
    waiting = operation(proposals.waiting)
    decided = operation(decided)
    accept = operation(review.accept)
    reject = operation(review.reject)
    reopen = operation(reopen)
    undoable = query(versions.undoable_proposal)
    undo = operation(review.undo)
    restore = operation(review.restore)
    diff = operation(diff)
    timeline = operation(timeline)
