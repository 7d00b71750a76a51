"""What the user told a persona."""

from collections.abc import Iterable
from dataclasses import astuple, dataclass
from typing import Literal

from soulkeep.store.database import AMONG, Store, conditions, id_list

Layer = Literal["working", "emotional", "long_term"]


@dataclass
class Memory:
    id: str
    persona: str
    layer: Layer
    kind: str
    entity: str
    content: str
    turns: list[list[int]]
    confidence: float
    importance: float  # in the emotional layer, the intensity
    private: bool
    pinned: bool
    status: str
    created: int
    accessed: int
    confirmed: int


def save(db: Store, memory: Memory) -> None:
    db.put("persona_memories", *astuple(memory))


def select(db: Store, *, persona: str | None = None, item: str | None = None) -> list[Memory]:
    """The oldest first."""
    where, parameters = conditions({"persona": persona, "id": item}, {})
    return db.records(
        Memory, f"SELECT * FROM persona_memories WHERE {where} ORDER BY created, rowid", parameters
    )


def remove(db: Store, item: str) -> None:
    db.execute("DELETE FROM persona_memories WHERE id = ?", (item,))


def told(db: Store, item: str) -> tuple[str, str, int, bool] | None:
    """The persona, words, instant and privacy of the memory or correction with this id."""
    sql = """SELECT persona, content, created, private FROM persona_memories WHERE id = ?1
             UNION ALL SELECT persona, feedback, instant, 0 FROM persona_corrections WHERE id = ?1"""
    return db.one(sql, (item,))


def touch(db: Store, items: Iterable[str], now: int) -> None:
    db.execute(f"UPDATE persona_memories SET accessed = ? WHERE id {AMONG}", (now, id_list(items)))


def halve_uncertain(db: Store, persona: str, *, below: float, since: int) -> None:
    sql = """UPDATE persona_memories SET confidence = confidence / 2, importance = importance / 2
             WHERE persona = ? AND confidence < ? AND created >= ? AND NOT pinned"""
    db.execute(sql, (persona, below, since))


def drop_working(db: Store, persona: str, *, before: int) -> None:
    sql = "DELETE FROM persona_memories WHERE persona = ? AND layer = 'working' AND confirmed < ?"
    db.execute(sql, (persona, before))


def archive_beyond(db: Store, persona: str, layer: str, cap: int) -> None:
    """Archive all but the `cap` most important of a layer."""
    sql = """UPDATE persona_memories SET status = 'archived' WHERE id IN (
        SELECT id FROM persona_memories WHERE persona = ? AND layer = ? AND status IN ('active', 'cooling')
        ORDER BY pinned DESC, importance DESC, max(accessed, confirmed) DESC LIMIT -1 OFFSET ?)"""
    db.execute(sql, (persona, layer, cap))
