"""Numbered copies of a Relic's files, kept in the store, with diff and rollback."""

import difflib

from soulkeep.errors import SoulError
from soulkeep.home import Home
from soulkeep.persona.profile import Persona
from soulkeep.persona.relics.files import Files, dig, json_object, read_folder
from soulkeep.store import Store, persona_corrections, persona_snapshots, personas, relic_files
from soulkeep.store.persona_snapshots import Snapshot


def take(
    home: Home, persona: Persona, reason: str, note: str = "", voice: list[str] | None = None
) -> Snapshot:
    db = home.db
    with db.transaction():
        in_force = [correction.id for correction in persona_corrections.in_force(db, persona.id)]
        snapshot = Snapshot(0, home.instant(), reason, note, _files(home, persona), in_force, voice or [])
        personas.change_state(db, persona.id, turns_since_snapshot=0)
        return persona_snapshots.add(db, persona.id, snapshot)


def get(db: Store, persona: str, number: int) -> Snapshot:
    for snapshot in persona_snapshots.listed(db, persona, number=int(number)):
        return snapshot
    raise SoulError("persona.unknown_snapshot", number=number)


def diff(home: Home, persona: Persona, number: int, other: int | None = None) -> list[str]:
    """A unified diff from a snapshot to another, or to the present."""
    db = home.db
    feedback = {c.id: c.feedback for c in persona_corrections.in_force(db, persona.id, undone_too=True)}

    def contents(which: int | None) -> Files:
        snapshot = None if which is None else get(db, persona.id, which)
        ids = (
            snapshot.corrections if snapshot else [c.id for c in persona_corrections.in_force(db, persona.id)]
        )
        said = "\n".join(feedback[item] for item in ids if item in feedback)
        return {**(snapshot.files if snapshot else _files(home, persona)), "corrections": said}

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


def roll_back(home: Home, persona: Persona, number: int) -> Snapshot:
    """Put back a snapshot's files and corrections. Returns the snapshot taken first, which undoes it."""
    db = home.db
    wanted = get(db, persona.id, number)
    before = take(home, persona, "before_rollback")
    if folder := persona.folder:
        files = _with_present_consent(home, persona, wanted.files)
        for name in before.files.keys() - files.keys():
            relic_files.write(db, folder / name, None)
        for name, text in files.items():
            if before.files.get(name) != text:
                relic_files.write(db, folder / name, text)
    persona_corrections.keep_only(db, persona.id, wanted.corrections)
    if wanted.voice:
        take(home, persona, "rollback", voice=wanted.voice)
    return before


def _with_present_consent(home: Home, persona: Persona, files: Files) -> Files:
    """Going back must not bring back a consent that has since been withdrawn."""
    assert persona.folder
    old = json_object(files.get("manifest.json", ""), persona.folder)
    changed = any(
        dig(old, path, kind=dict) != dig(persona.manifest, path, kind=dict)
        for path in ("compliance.consent", "consent")
    )
    present = _files(home, persona).get("manifest.json")
    return {**files, "manifest.json": present} if changed and present is not None else files


def _files(home: Home, persona: Persona) -> Files:
    return read_folder(persona.folder, home.db) if persona.folder else {}
