"""Numbered copies of a Relic's files, kept in the store, with diff and rollback."""

import difflib
import json
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

from soulkeep.errors import SoulError
from soulkeep.keep import Keep
from soulkeep.persona import state
from soulkeep.persona.evolution import corrections
from soulkeep.persona.profile import Persona
from soulkeep.persona.relics.files import Files, dig, json_object, read_folder
from soulkeep.persona.state import as_json
from soulkeep.store import Store, relic_files
from soulkeep.store.database import id_list


@dataclass(frozen=True)
class Snapshot:
    number: int
    instant: int
    reason: str
    note: str
    files: Files
    corrections: list[str]
    voice: list[str]  # replies in the voice that drift is measured against

    def to_json(self) -> dict[str, Any]:
        time = datetime.fromtimestamp(self.instant, UTC)
        return {
            "number": self.number,
            "time": time,
            "reason": self.reason,
            "note": self.note,
            "stable": bool(self.voice),
        }


def take(
    keep: Keep, persona: Persona, reason: str, note: str = "", voice: list[str] | None = None
) -> Snapshot:
    db = keep.db
    with db.transaction():
        number = db.value(
            "SELECT coalesce(max(number), 0) + 1 FROM persona_snapshots WHERE persona = ?", (persona.id,)
        )
        in_force = [correction.id for correction in corrections.in_force(db, persona.id)]
        parts = (_files(keep, persona), in_force, voice or [])
        db.execute(
            "INSERT INTO persona_snapshots VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
            (persona.id, number, state.instant(keep), reason, note, *map(as_json, parts)),
        )
        state.change(db, persona.id, turns_since_snapshot=0)
    return Snapshot(number, state.instant(keep), reason, note, *parts)


def listed(db: Store, persona: str, where: str = "1", limit: int = -1) -> list[Snapshot]:
    """The oldest first. `where` is code."""
    rows = db.all(
        "SELECT number, instant, reason, note, files, corrections, voice FROM persona_snapshots"
        f" WHERE persona = ? AND {where} ORDER BY number DESC LIMIT ?",
        (persona, limit),
    )
    return [Snapshot(row[0], row[1], row[2], row[3], *map(json.loads, row[4:])) for row in reversed(rows)]


def stable(db: Store, persona: str) -> Snapshot | None:
    return next(iter(listed(db, persona, "voice != '[]'", 1)), None)


def get(db: Store, persona: str, number: int) -> Snapshot:
    for snapshot in listed(db, persona, f"number = {int(number)}"):
        return snapshot
    raise SoulError("persona.unknown_snapshot", number=number)


def diff(keep: Keep, persona: Persona, number: int, other: int | None = None) -> list[str]:
    """A unified diff from a snapshot to another, or to the present."""
    db = keep.db
    feedback: dict[str, str] = dict(
        db.all("SELECT id, feedback FROM persona_corrections WHERE persona = ?", (persona.id,))
    )

    def contents(which: int | None) -> Files:
        snapshot = None if which is None else get(db, persona.id, which)
        ids = snapshot.corrections if snapshot else [c.id for c in corrections.in_force(db, persona.id)]
        said = "\n".join(feedback[item] for item in ids if item in feedback)
        return {**(snapshot.files if snapshot else _files(keep, persona)), "corrections": said}

    old, new = contents(number), contents(other)
    return [
        line
        for name in sorted({*old, *new})
        for line in difflib.unified_diff(
            old.get(name, "").splitlines(),
            new.get(name, "").splitlines(),
            f"{number}/{name}",
            f"{other or 'now'}/{name}",
            lineterm="",
        )
    ]


def roll_back(keep: Keep, persona: Persona, number: int) -> Snapshot:
    """Put back a snapshot's files and corrections. Returns the snapshot taken first, which undoes it."""
    db = keep.db
    wanted = get(db, persona.id, number)
    before = take(keep, persona, "before_rollback")
    if folder := persona.folder:
        files = _with_present_consent(keep, persona, wanted.files)
        for name in before.files.keys() - files.keys():
            relic_files.write(db, folder / name, None)
        for name, text in files.items():
            if before.files.get(name) != text:
                relic_files.write(db, folder / name, text)
    db.execute(
        "UPDATE persona_corrections SET active = id IN (SELECT value FROM json_each(?)) WHERE persona = ?",
        (id_list(wanted.corrections), persona.id),
    )
    if wanted.voice:
        take(keep, persona, "rollback", voice=wanted.voice)
    return before


def _with_present_consent(keep: Keep, persona: Persona, files: Files) -> Files:
    """Going back must not bring back a consent that has since been withdrawn."""
    assert persona.folder
    old = json_object(files.get("manifest.json", ""), persona.folder)
    changed = any(
        dig(old, path, kind=dict) != dig(persona.manifest, path, kind=dict)
        for path in ("compliance.consent", "consent")
    )
    present = _files(keep, persona)
    return (
        {**files, "manifest.json": present["manifest.json"]}
        if changed and "manifest.json" in present
        else files
    )


def _files(keep: Keep, persona: Persona) -> Files:
    return read_folder(persona.folder, keep.db) if persona.folder else {}
