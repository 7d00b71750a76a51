"""Numbered copies of a Relic's files, corrections and voice."""

from dataclasses import astuple, dataclass, replace
from datetime import UTC, datetime
from typing import Any

from soulkeep.jsonable import fields_of
from soulkeep.store.database import Store, conditions


@dataclass(frozen=True)
class Snapshot:
    number: int
    instant: int
    reason: str
    note: str
    files: dict[str, str]
    corrections: list[str]
    voice: list[str]  # replies in the voice that drift is measured against

    def to_json(self) -> dict[str, Any]:
        time = datetime.fromtimestamp(self.instant, UTC)
        return fields_of(self, "number", "reason", "note") | {"time": time, "stable": bool(self.voice)}


def add(db: Store, persona: str, snapshot: Snapshot) -> Snapshot:
    """It is given the number after the persona's last."""
    number = db.value(
        "SELECT coalesce(max(number), 0) + 1 FROM persona_snapshots WHERE persona = ?", (persona,)
    )
    db.put("persona_snapshots", persona, number, *astuple(snapshot)[1:])
    return replace(snapshot, number=number)


def listed(db: Store, persona: str, *, limit: int = -1, **filters: int | str) -> list[Snapshot]:
    """The oldest first. A limit keeps the newest. The filters are `number`, `reason` and `has_voice`."""
    where, parameters = conditions({"persona": persona, **filters}, {"has_voice": "voice != '[]'"})
    sql = f"""SELECT number, instant, reason, note, files, corrections, voice FROM persona_snapshots
              WHERE {where} ORDER BY number DESC LIMIT ?"""
    return db.records(Snapshot, sql, (*parameters, limit))[::-1]


def stable(db: Store, persona: str) -> Snapshot | None:
    """The newest that has a voice to measure drift against."""
    return next(iter(listed(db, persona, has_voice=True, limit=1)), None)
