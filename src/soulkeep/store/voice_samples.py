"""Recordings of the owner's voice."""

from collections.abc import Iterable
from dataclasses import astuple, dataclass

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
    db.put("voice_samples", *astuple(recording), audio, verb=verb)


def listed(db: Store) -> list[Recording]:
    return db.records(Recording, "SELECT id, name, added, measures FROM voice_samples ORDER BY added, id")


def ids(db: Store) -> list[str]:
    return db.column("SELECT id FROM voice_samples")


def with_audio(db: Store) -> list[tuple[str, str, bytes]]:
    """Each one's id, name and audio."""
    return db.all("SELECT id, name, audio FROM voice_samples")


def remove(db: Store, items: Iterable[str]) -> None:
    db.execute(f"DELETE FROM voice_samples WHERE id {AMONG}", (id_list(items),))
