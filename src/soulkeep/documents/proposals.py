"""The proposals that wait for the person, and those that they have decided."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from soulkeep.documents import document, versions
from soulkeep.errors import SoulError
from soulkeep.home import Home
from soulkeep.printable import one_line
from soulkeep.store import evidence as links
from soulkeep.store import file_proposals
from soulkeep.store.database import Store
from soulkeep.store.file_proposals import Proposal

OWN_KINDS = ("gap", "order", "fact")

# A rejected proposal returns once it has this many new messages, and as many new as it had in all.
_MUCH_NEW_EVIDENCE = 5


class Draft(NamedTuple):
    file: Path
    current: str | None  # one or more whole lines of the file, or None to add under the heading `section`
    proposed: str
    reason: str
    evidence: Sequence[int] = ()
    kind: str = "other"
    subject: str | None = None  # filing the same one again updates the proposal
    section: str | None = None


def file_proposal(home: Home, draft: Draft) -> Proposal | None:
    """Put an edit before the person, who has to accept it. Returns None if they have already decided it."""
    db, file, numbers = home.db, draft.file.absolute(), set(draft.evidence)
    subject = draft.subject or links.stable_id("", draft.current or "", draft.proposed)
    seen = document.read(file, db)
    with home.as_owner(), db.transaction():
        earlier = file_proposals.select(db, file=str(file), subject=subject)
        if any(_still_stands(old, numbers, seen) for old in earlier):
            return None
        # An accepted proposal stays as a record, so a later one on the same subject takes a new id.
        taken = {old.id for old in earlier if old.status == "accepted"}
        ids = (links.stable_id("p", str(file), subject, str(turn)) for turn in range(len(taken) + 1))
        item = next((old.id for old in earlier if old.id not in taken), None) or next(
            candidate for candidate in ids if candidate not in taken
        )
        edit = (draft.kind, subject, str(file), draft.current, draft.proposed, draft.reason, draft.section)
        standing = ("open", None, home.stamp(), None)
        file_proposals.put(db, Proposal(item, *edit, seen.digest, *standing, sorted(numbers)))
        if seen.exists:
            versions.note(home, seen)
    return by_id(db, item)


def _still_stands(old: Proposal, numbers: set[int], seen: document.Document) -> bool:
    new = len(numbers - set(old.evidence))
    if old.status == "open":
        return False
    if old.status == "accepted" and old.written and document.replaced(seen.body, old.written, "") is not None:
        return True
    # Taking an accepted line out by hand counts as rejecting it.
    return new < max(_MUCH_NEW_EVIDENCE, len(old.evidence))


def waiting(home: Home) -> list[Proposal]:
    """The open proposals, as they were last filed."""
    return file_proposals.select(home.db, status="open", shareable=True)


def by_id(db: Store, item: str) -> Proposal:
    found = file_proposals.select(db, id=item.strip())
    if not found:
        raise SoulError("forge.unknown_proposal", id=one_line(item))
    return found[0]


def decide(home: Home, item: str, status: str, written: str | None = None) -> Proposal:
    shown, decided = by_id(home.db, item), None if status == "open" else home.stamp()
    with home.as_owner():
        file_proposals.update(home.db, item, status=status, written=written, decided=decided)
    return replace(shown, status=status, written=written, decided=decided)
