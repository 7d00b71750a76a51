"""What forgetting does to files: those that it edits by itself, and those that need the person's word."""

import shutil
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any, Literal

from soulkeep.compat import layout
from soulkeep.compat.sealing import Reader
from soulkeep.documents import document, versions
from soulkeep.documents.document import Document
from soulkeep.documents.instruction_files import standing_files, user_file
from soulkeep.errors import SoulError
from soulkeep.files import is_inside, write_atomically
from soulkeep.home import Home
from soulkeep.persona.erase_memories import scrubbed_files
from soulkeep.persona.relics import catalogue
from soulkeep.privacy import leftovers
from soulkeep.privacy.selection import ErasureTarget, Selection
from soulkeep.store import claims, file_versions, personas, relic_files
from soulkeep.store.pruning import Holds, holds_within, pruned


@dataclass(frozen=True)
class FileEdit:
    kind: Literal["relic", "lines", "entries", "file"]  # a relic or a file goes whole
    path: Path
    texts: list[str] = field(default_factory=list)
    apply: Callable[[], object] | None = None  # None while it needs the person's word

    def to_json(self) -> dict[str, Any]:
        return {"kind": self.kind, "path": self.path, "texts": self.texts}


def file_edits(home: Home, selection: Selection, target: ErasureTarget) -> list[FileEdit]:
    """Nothing is written. The target learns which Relics and memories go with the edits, and what stays."""
    if target.persona:
        return []
    also = [path.expanduser().resolve() for path in selection.also]
    edits = [*_relics(home, target, also), *_originals(home, target, also, selection.keep_originals)]
    for file, lines in _instruction_files(home, target.holds, also):
        if not is_inside(file.path, catalogue.shelf(home)):
            remove = partial(_remove_lines, file, lines) if file.path.resolve() in also else None
            edits.append(FileEdit("lines", file.path, lines, remove))
    if unknown := set(also) - {edit.path.resolve() for edit in edits}:
        raise SoulError("safety.not_offered", path=min(unknown))
    return edits


def note_versions(home: Home, target: ErasureTarget) -> None:
    """The files as they are, so that a line which stays in one is known to be forgotten."""
    for file, _ in _instruction_files(home, target.holds, []):
        versions.note(home, file)


def _instruction_files(home: Home, holds: Holds, also: list[Path]) -> Iterator[tuple[Document, list[str]]]:
    """Each with its lines that hold it. In the files of `also`, those forgotten earlier count too."""
    known = map(Path, file_versions.files(home.db, with_proposals=True))
    for path in sorted({*known, *standing_files(home), *filter(None, [user_file(home)])}):
        try:
            file = document.read(path)
        except (OSError, SoulError):
            continue
        earlier = versions.forgotten_in(home.db, file) if path.resolve() in also else set()
        lines = [line for line in file.lines if line in earlier or (line.strip() and holds(line.strip()))]
        if lines:
            yield file, lines


def _remove_lines(file: Document, lines: list[str]) -> None:
    body = file.body
    for line in lines:
        body = document.replaced(body, line, "") or ""
    document.write(file, replace(file, body=body))


def _relics(home: Home, target: ErasureTarget, also: list[Path]) -> Iterator[FileEdit]:
    for relic in personas.relics(home.db):
        folder = (home.folder / (relic.folder or relic.id)).resolve()
        is_ours = catalogue.is_ours(home, folder) and folder.is_dir()
        bears_it = any(map(target.holds, [*relic.names, *[folder.name] * is_ours]))
        if relic.id in target.relics or (bears_it and folder in also):
            target.relics.add(relic.id)
            yield FileEdit("relic", folder, apply=partial(shutil.rmtree, folder) if is_ours else lambda: None)
            continue
        if bears_it:
            yield FileEdit("relic", folder)
        try:
            found = list(scrubbed_files(home, relic, target.messages, target.holds, also))
        except (SoulError, OSError):
            continue  # if it holds the text, it is named with the other places that do
        for file in found:
            target.memories |= file.memories
            target.spared.update(file.spared if is_ours else ())
            if file.removed:
                write = partial(relic_files.write, home.db, file.path, file.text)
                yield FileEdit("lines", file.path, file.removed, write)
            if file.spared:
                yield FileEdit("lines", file.path, file.spared)


def _originals(home: Home, target: ErasureTarget, also: list[Path], untouched: bool) -> Iterator[FileEdit]:
    """An adopted file in the home loses the entries that hold it, and keeps the others."""
    named = [claim for claim in claims.select(home.db) if claim.id in target.claims]
    reader = Reader(home.folder, home.passphrase, masked=False)
    for path in leftovers.originals_in(home.folder):
        name = path.relative_to(home.folder).as_posix()
        values = {c.detail.get("name", c.value) for c in named if c.detail.get("file") == name}
        removed: list[str] = []

        def holds(text: str, values: set[str] = values, removed: list[str] = removed) -> bool:
            if found := text in values or target.holds(text):
                removed.append(text)
            return found

        content = _pruned_original(reader, name, holds)
        if content is not None and removed and not untouched:
            yield FileEdit(
                "entries", path, list(dict.fromkeys(removed)), partial(write_atomically, path, content)
            )
        elif removed or (content is None and leftovers.file_holds(path, target.holds)):
            yield FileEdit("file", path, apply=path.unlink if path.resolve() in also else None)


def _pruned_original(reader: Reader, name: str, holds: Holds) -> bytes | None:
    """None for a file that is not JSON, or that does not open."""
    try:
        if name.endswith(".json"):
            return reader.encoded(name, pruned(reader.document(name), holds))
        if name.endswith(".jsonl"):
            records = reader.records(name)
            if name.startswith(layout.EPISODES) or name == layout.CHANGELOG:
                return reader.encoded(name, pruned(records, holds))
            return reader.encoded(name, [record for record in records if not holds_within(record, holds)])
    except SoulError:
        pass
    return None
