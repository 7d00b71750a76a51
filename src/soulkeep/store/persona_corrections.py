"""What the person said that a persona would not say."""

import json
from collections.abc import Iterable
from dataclasses import astuple, dataclass
from typing import Any

from soulkeep.store.database import AMONG, Store, as_json, id_list


@dataclass(frozen=True)
class Correction:
    id: str
    turn: int
    instant: int
    trait: str  # a trait of the voice, or wording, fact or boundary
    original: str  # the reply that was wrong
    feedback: str
    phrases: list[str]  # what is ruled out; with none, the original itself
    confidence: float


def save(db: Store, persona: str, correction: Correction) -> None:
    item, *rest = (as_json(value) if isinstance(value, list) else value for value in astuple(correction))
    db.execute(
        "REPLACE INTO persona_corrections VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, 1)", (item, persona, *rest)
    )


def in_force(db: Store, persona: str) -> list[Correction]:
    """The oldest first."""
    rows: list[Any] = db.all(
        "SELECT id, turn, instant, trait, original, feedback, rule, confidence FROM persona_corrections"
        " WHERE persona = ? AND active ORDER BY turn",
        (persona,),
    )
    return [Correction(*row[:6], json.loads(row[6]), row[7]) for row in rows]  # type: ignore[call-arg]


def feedback_by_id(db: Store, persona: str) -> dict[str, str]:
    return dict(db.all("SELECT id, feedback FROM persona_corrections WHERE persona = ?", (persona,)))


def keep_only(db: Store, persona: str, ids: Iterable[str]) -> None:
    """Put these in force, and no others."""
    db.execute(
        f"UPDATE persona_corrections SET active = id {AMONG} WHERE persona = ?", (id_list(ids), persona)
    )
