"""The personas' side of forgetting. A line that cites messages is ours; any other was written by a person."""

import json
import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from pathlib import Path

from soulkeep import words
from soulkeep.archive import pipeline
from soulkeep.archive.subjects import Subject
from soulkeep.errors import SoulError
from soulkeep.home import Home
from soulkeep.persona.relics import catalogue, writing
from soulkeep.persona.relics.files import Files, decoded, is_memory_file, json_object, read_folder
from soulkeep.persona.relics.memories import FIELDS, read_memories
from soulkeep.store import Store, evidence, file_versions, personas, relic_files
from soulkeep.store.erasing import Change
from soulkeep.store.personas import StoredPersona
from soulkeep.store.pruning import Holds, pruned


@dataclass(frozen=True)
class Scrubbed:
    """One file of a Relic, without what is being forgotten."""

    path: Path
    text: str
    removed: list[str]
    spared: list[str]  # they hold it too, and stay unless the person agrees
    memories: set[str]  # the ids of those that went


def scrubbed_files(
    home: Home, relic: StoredPersona, erased: set[int], holds: Holds, agreed: Collection[Path]
) -> Iterator[Scrubbed]:
    """The files of a Relic that hold it. Nothing is written."""
    folder = (home.folder / (relic.folder or "")).resolve()
    is_ours = catalogue.is_ours(home, folder)
    for name, text in read_folder(folder, home.db).items():
        may_change = folder / name in agreed
        removed, spared = list[str](), list[str]()
        for piece in _holding(name, text, erased if relic.distilled else set(), holds):
            (removed if may_change or (is_ours and writing.cited_in(piece)) else spared).append(piece)
        if removed or spared:
            new = _without(name, text, removed, holds)
            before, after = ({memory.id for memory in read_memories(relic.id, t)} for t in (text, new))
            yield Scrubbed(folder / name, new, removed, spared, before - after)


def erase_copies(db: Store, erased: set[int], holds: Holds, spared: set[str]) -> list[Change]:
    """From the snapshots, and from the files that a protected store holds."""
    relics = personas.relics(db)
    distilled = {relic.id for relic in relics if relic.distilled}
    by_folder = {Path(relic.folder).name: relic.id for relic in relics if relic.folder}

    def cleaned(persona: str, files: Files) -> Files:
        numbers = erased if persona in distilled else set()
        return {
            name: _without(name, text, list(_holding(name, text, numbers, holds, spared)), holds)
            for name, text in files.items()
        }

    def cleaned_file(folder: str, name: str, content: bytes) -> bytes:
        text = decoded(content)
        new = cleaned(by_folder.get(folder, ""), {name: text})[name]
        return content if new == text else new.encode()

    relic_files.edit(db, cleaned_file)
    return personas.edit_snapshots(db, "files", cleaned)


def erase_relic(home: Home, persona: str) -> None:
    """All that the store holds of a Relic. Its folder on disk is the caller's to remove."""
    db = home.db
    pipeline.forget_subject(home, Subject(persona))
    evidence.remove(db, persona)
    for folder in (relic.folder for relic in personas.relics(db) if relic.id == persona and relic.folder):
        relic_files.remove_folder(db, home.folder / folder)
        file_versions.remove_file(db, str((home.folder / folder).resolve() / "personality.md"))
    personas.remove(db, persona)


def _holding(
    name: str, text: str, erased: set[int], holds: Holds, spared: Collection[str] = ()
) -> Iterator[str]:
    for piece in _pieces(name, text):
        if piece.strip() and piece not in spared:
            if name.endswith(".json"):
                goes = _pruned_json(piece, holds) != piece
            else:
                goes = bool(writing.cited_in(piece) & erased) or holds(piece.strip())
            if goes:
                yield piece


def _pieces(name: str, text: str) -> Iterator[str]:
    """A JSON file, a memory or a line goes whole. What a person added to a memory of ours is apart."""
    if name.endswith(".json"):
        yield text
        return
    head, *memories = re.split(r"(?m)^(?=#{2,3} )", text) if is_memory_file(name) else [text]
    yield from head.splitlines(keepends=True)
    labels = tuple(
        writing.bullet(language, writing.say(language, field), "")
        for language in words.LANGUAGES
        for field in FIELDS
    )
    for memory in memories:
        title, *lines = memory.splitlines(keepends=True)
        added = [line for line in lines if line.strip() and not line.startswith(labels)]
        if added and writing.cited_in(memory):
            yield title + "".join(line for line in lines if line not in added)
            yield from added
        else:
            yield memory


def _without(name: str, text: str, removed: list[str], holds: Holds) -> str:
    if not removed:
        return text
    if name.endswith(".json"):
        return _pruned_json(text, holds)
    kept = "".join(piece for piece in _pieces(name, text) if piece not in removed)
    return kept if kept.strip() or name != "SKILL.md" else "# …\n"


def _pruned_json(text: str, holds: Holds) -> str:
    try:
        data = json_object(text, Path())
    except SoulError:
        return "".join(line for line in text.splitlines(keepends=True) if not holds(line))
    kept = pruned(data, holds)
    return text if kept == data else json.dumps(kept, ensure_ascii=False, indent=2) + "\n"
