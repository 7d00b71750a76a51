"""What the person said that a persona would not say."""

from collections.abc import Iterable
from dataclasses import astuple, dataclass

from soulkeep.store.database import AMONG, Store, id_list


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
    db.put("persona_corrections", correction.id, persona, *astuple(correction)[1:], True)


def in_force(db: Store, persona: str, *, undone_too: bool = False) -> list[Correction]:
    """The oldest first."""
    sql = """SELECT id, turn, instant, trait, original, feedback, rule, confidence FROM persona_corrections
             WHERE persona = ? AND (active OR ?) ORDER BY turn"""
    return db.records(Correction, sql, (persona, undone_too))


def keep_only(db: Store, persona: str, ids: Iterable[str]) -> None:
    """Put these in force, and no others."""
    db.execute(
        f"UPDATE persona_corrections SET active = id {AMONG} WHERE persona = ?", (id_list(ids), persona)
    )
