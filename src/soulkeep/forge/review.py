"""The person's decisions: accept, edit, reject, undo and restore."""

from pathlib import Path

from soulkeep.errors import SoulError
from soulkeep.forge.editing import changes, document, proposals
from soulkeep.forge.editing.changes import reject, undo
from soulkeep.forge.editing.proposals import OWN_KINDS, Proposal, waiting
from soulkeep.forge.editing.versions import Version
from soulkeep.forge.timeline import find_version
from soulkeep.keep import Keep

__all__ = ["accept", "reject", "restore", "undo", "waiting"]


def accept(keep: Keep, item: str, text: str | None = None) -> Proposal:
    """Write a proposal, or `text` in its place. If it may be out of date, it is checked again first."""
    shown = proposals.by_id(keep.db, item)
    may_be_stale = shown.kind == "fact" or document.read(Path(shown.file), keep.db).digest != shown.seen
    if shown.status == "open" and shown.kind in OWN_KINDS and may_be_stale:
        from soulkeep.forge.proposing import propose

        if not any(now.id == shown.id and now.current == shown.current for now in propose(keep)):
            raise SoulError("forge.changed", path=shown.file)
        text = shown.proposed if text is None else text  # what they saw is what they get
    return changes.apply(keep, shown.id, text)


def restore(keep: Keep, when: str, file: Path | None = None) -> Version:
    """Put a file back to a version ("v3", "baseline") or to how it was on a date ("last week")."""
    return changes.restore(keep, find_version(keep, when, file))
