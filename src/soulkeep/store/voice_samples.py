"""Recordings of the owner's voice."""

import json
from collections.abc import Iterable
from dataclasses import dataclass

from soulkeep.store.database import AMONG, Store, id_list


@dataclass(frozen=True)
class Recording:
    id: str
    name: str
    added: str
    measures: dict[str, float]  # empty for an adopted file that could not be measured


def add(db: Store, recording: Recording, audio: bytes) -> None:
    """A recording that was not measured never replaces one that is there."""
    verb = "REPLACE" if recording.measures else "INSERT OR IGNORE"
    db.execute(
        f"{verb} INTO voice_samples VALUES (?, ?, ?, ?, ?)",
        (recording.id, recording.name, recording.added, json.dumps(recording.measures), audio),
    )


def listed(db: Store) -> list[Recording]:
    rows = db.all("SELECT id, name, added, measures FROM voice_samples ORDER BY added, id")
    return [Recording(item, name, added, json.loads(measures)) for item, name, added, measures in rows]


def ids(db: Store) -> list[str]:
    return db.column("SELECT id FROM voice_samples")


def with_audio(db: Store) -> list[tuple[str, str, bytes]]:
    """Each one's id, name and audio."""
    return db.all("SELECT id, name, audio FROM voice_samples")


def remove(db: Store, items: Iterable[str]) -> None:
    db.execute(f"DELETE FROM voice_samples WHERE id {AMONG}", (id_list(items),))
