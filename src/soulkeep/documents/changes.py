"""Writing to the person's files: applying a proposal, undoing and restoring."""

from dataclasses import replace
from pathlib import Path

from soulkeep.documents import document, proposals, tone_block, versions
from soulkeep.documents.document import Document
from soulkeep.documents.instruction_files import size_limit
from soulkeep.documents.versions import Version
from soulkeep.errors import SoulError, UsageError
from soulkeep.home import Home
from soulkeep.store import file_versions
from soulkeep.store.file_proposals import Proposal


def apply(home: Home, item: str, text: str | None = None) -> Proposal:
    """Write a proposal, or the person's own `text` in its place."""
    if text is not None and (not text.strip() or tone_block.START in text or tone_block.END in text):
        raise UsageError("forge.bad_text")
    # The backup is committed before the file is touched, so a crash between the two loses nothing.
    versions.note(home, document.read(Path(proposals.by_id(home.db, item).file), home.db))
    with home.db.transaction():
        proposal = proposals.by_id(home.db, item)
        if proposal.status == "accepted":
            raise SoulError("forge.already_accepted", id=proposal.id)
        written = proposal.proposed if text is None else text.strip("\r\n")
        old = document.read(Path(proposal.file), home.db)
        body = edited(old, proposal.current, written, proposal.section)
        if body is None:
            raise SoulError("forge.changed", path=old.path)
        if not fits(old, body):
            raise SoulError("forge.too_large", path=old.path, limit=size_limit(old.path))
        _change(home, old, replace(old, exists=True, body=body), "accept", proposal=proposal.id)
        return proposals.decide(home, proposal.id, "accepted", written)


def edited(old: Document, current: str | None, proposed: str, section: str | None) -> str | None:
    """The body after an edit, or None if the edit no longer applies."""
    if current is not None:
        return document.replaced(old.body, current, proposed)
    is_there = document.replaced(old.body, proposed, "") is not None
    return None if is_there else document.added(old.body, proposed, section)


def fits(old: Document, body: str) -> bool:
    limit = size_limit(old.path)
    return limit is None or len(body) + len(old.block) <= limit or len(body) <= len(old.body)


def reject(home: Home, item: str) -> Proposal:
    with home.db.transaction():
        proposal = proposals.by_id(home.db, item)
        if proposal.status == "accepted":
            raise SoulError("forge.already_accepted", id=proposal.id)
        return proposals.decide(home, proposal.id, "rejected")


def undo(home: Home) -> Version:
    """Take back the latest accept or restore that still stands. Edits made by hand since then are kept."""
    db = home.db
    with db.transaction():
        change = versions.newest(db, undoable=True)
        before = change and versions.newest(db, id=change.replaces or 0)
        if not change or not before:
            raise SoulError("forge.nothing_to_undo")
        now = document.read(Path(change.file), db)
        file_versions.update(db, change._replace(undone=True))
        if change.gaps and change.beside(now).lines == before.beside(now).lines:
            return undo(home)  # all that it wrote has been forgotten and taken out
        if now.content == change.beside(now).content:
            new, tone_at = before.beside(now), None if before.gaps else before.tone_at
        else:
            new, tone_at = replace(now, body=_reversed(home, change, before, now)), None
        if change.proposal:
            proposals.decide(home, change.proposal, "open")
        return _change(home, now, new, "undo", proposal=change.proposal, tone_at=tone_at)


def _reversed(home: Home, change: Version, before: Version, now: Document) -> str:
    if now.content == before.beside(now).content:
        return now.body
    if added := [line for line in change.beside(now).lines if line in versions.forgotten_in(home.db, now)]:
        written = "\n".join(line for line in added if line not in before.beside(now).lines)
        if (body := document.replaced(now.body, written, "")) is not None:
            return body
    if change.proposal:
        proposal = proposals.by_id(home.db, change.proposal)
        body = document.replaced(now.body, proposal.written or "", proposal.current or "")
        if body is not None:
            return body
    raise SoulError("forge.cannot_undo", path=now.path, version=before.id)


def restore(home: Home, version: Version) -> Version:
    """Put a file back as it was. This too can be undone."""
    versions.note(home, document.read(Path(version.file), home.db))
    with home.db.transaction():
        now = document.read(Path(version.file), home.db)
        return _change(
            home, now, version.beside(now), "restore", tone_at=None if version.gaps else version.tone_at
        )


def _change(
    home: Home,
    old: Document,
    new: Document,
    cause: str,
    *,
    proposal: str | None = None,
    tone_at: int | None = None,
) -> Version:
    before = versions.note(home, old)
    document.write(old, new, tone_at, home.db)
    return versions.record(
        home, document.read(old.path, home.db), cause, proposal=proposal, replaces=before.number
    )
