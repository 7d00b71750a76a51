"""Every state in which a file was seen. They are kept in the store, so encryption covers them."""

import hashlib
import re
from collections.abc import Callable
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path
from typing import Unpack

from soulkeep import clock
from soulkeep.documents import document
from soulkeep.documents.document import Document
from soulkeep.home import Home
from soulkeep.store import file_versions
from soulkeep.store.database import Store

# A forgotten line leaves a gap in each version. While the person's file still has the line, the gap is filled
# from there, so the file does not read as edited and undo does not cost them the line.
_GAP = re.compile("<!-- forgotten [0-9a-f]{12} -->")


class Version(file_versions.StoredVersion):
    __slots__ = ()

    @property
    def id(self) -> str:
        return f"v{self.number}"

    @property
    def document(self) -> Document:
        """Without its forgotten lines."""
        return self.beside(None)

    @property
    def gaps(self) -> set[str]:
        return set(_GAP.findall(self._stored.body))

    def beside(self, now: Document | None) -> Document:
        """With those forgotten lines that the file has now."""
        lines = {_gap(line): line for line in now.lines} if now and self.gaps else {}
        return _edit_lines(self._stored, lambda line: lines.get(line) if _GAP.fullmatch(line) else line)

    @property
    def _stored(self) -> Document:
        return document.parse(Path(self.file), self.content)

    def to_json(self) -> dict[str, object]:
        return {"version": self.id, "file": self.file, "time": self.made, "cause": self.cause}


def select(db: Store, **filters: Unpack[file_versions.Filters]) -> list[Version]:
    return list(map(Version._make, file_versions.select(db, **filters)))


def newest(db: Store, **filters: Unpack[file_versions.Filters]) -> Version | None:
    return Version._make(row) if (row := file_versions.newest(db, **filters)) else None


def record(
    home: Home,
    seen: Document,
    cause: str,
    *,
    proposal: str | None = None,
    replaces: int | None = None,
    made: str | None = None,
) -> Version:
    forgotten = forgotten_in(home.db, seen)
    content = _edit_lines(seen, lambda line: _gap(line) if line in forgotten else line).content
    row = (str(seen.path), content, seen.block_at if seen.block else None, made or home.stamp(), cause)
    version = Version(0, *row, proposal, replaces, False)
    return version._replace(number=file_versions.add(home.db, version))


def note(home: Home, seen: Document) -> Version:
    """The version that the file is at now. The first sight is the baseline; a change is an outside edit."""
    db = home.db
    with db.transaction():
        last = newest(db, file=str(seen.path), imported=False)
        if last is None:
            return record(home, seen, "baseline")
        if last.beside(seen).content != seen.content:
            return record(home, seen, "outside", made=_edited(home, seen, after=last.made))
        if seen.block and last.tone_at != seen.block_at:
            file_versions.update(db, last._replace(tone_at=seen.block_at))
        return last


def forgotten_in(db: Store, file: Document) -> set[str]:
    """The lines of the file that were forgotten, and that the person has left in it."""
    gaps = {gap for version in select(db, file=str(file.path)) for gap in version.gaps}
    return {line for line in file.lines if _gap(line) in gaps} if gaps else set()


def readable_lines(db: Store, file: Document) -> list[str]:
    """Its lines, with the forgotten ones left empty."""
    forgotten = forgotten_in(db, file)
    return ["" if line in forgotten else line for line in file.lines]


def forget_lines(db: Store, holds: Callable[[str], bool]) -> list[str]:
    """Replace the lines that hold the text with gaps in every version. Returns the files affected."""

    def edit(line: str) -> str:
        return _gap(line) if not _GAP.fullmatch(line) and holds(line.strip()) else line

    changed = []
    for version in select(db):
        stored = document.parse(Path(version.file), version.content)
        if (new := _edit_lines(stored, edit)).body != stored.body:
            file_versions.update(db, version._replace(content=new.content))
            changed.append(version.file)
    return list(dict.fromkeys(changed))


def _gap(line: str) -> str:
    return f"<!-- forgotten {hashlib.blake2b(line.encode(errors='replace'), digest_size=6).hexdigest()} -->"


def _edit_lines(file: Document, edit: Callable[[str], str | None]) -> Document:
    """`edit` is given each line without its ending, and returns None to drop it."""
    body = document.BOM if file.body.startswith(document.BOM) else ""
    for whole in document.lines_of(file.body.removeprefix(document.BOM)):
        line = whole.rstrip("\r\n")
        if (new := edit(line)) is not None:
            body += new + whole[len(line) :]
    return replace(file, body=body)


def _edited(home: Home, seen: Document, after: str) -> str:
    if not seen.path.exists():
        return home.stamp()
    modified = clock.stamp(datetime.fromtimestamp(seen.path.stat().st_mtime, UTC))
    return min(max(modified, after), home.stamp())


def undoable_proposal(db: Store) -> str | None:
    """The proposal whose edit the next undo would take back."""
    change = newest(db, undoable=True)
    return change.proposal if change else None
