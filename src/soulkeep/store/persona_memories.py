"""What the user told a persona."""

import json
from collections.abc import Iterable
from typing import Any

from soulkeep.store.database import AMONG, Row, Store, as_json, id_list


def save(db: Store, row: Row) -> None:
    cells = [as_json(value) if isinstance(value, list) else value for value in row]
    db.execute(f"REPLACE INTO persona_memories VALUES ({', '.join('?' * len(row))})", cells)


def of_persona(db: Store, persona: str) -> list[dict[str, Any]]:
    """Each by column name, the oldest first."""
    cursor = db.execute(
        "SELECT * FROM persona_memories WHERE persona = ? ORDER BY created, rowid", (persona,)
    )
    found = [dict(zip((name for name, _ in cursor.get_description()), row, strict=True)) for row in cursor]
    return [
        row
        | {"turns": json.loads(row["turns"]), "private": bool(row["private"]), "pinned": bool(row["pinned"])}
        for row in found
    ]


def ids(db: Store) -> list[str]:
    return db.column("SELECT id FROM persona_memories")


def told(db: Store, item: str) -> tuple[str, str, int, bool] | None:
    """The persona, words, instant and privacy of the memory or correction with this id."""
    sql = """SELECT persona, content, created, private FROM persona_memories WHERE id = ?1
             UNION ALL SELECT persona, feedback, instant, 0 FROM persona_corrections WHERE id = ?1"""
    return db.one(sql, (item,))


def has_anniversary_from(db: Store, persona: str, session: int, turn: int) -> bool:
    sql = "SELECT 1 FROM persona_memories WHERE persona = ? AND kind = 'anniversary' AND turns = ?"
    return db.one(sql, (persona, as_json([[session, turn]]))) is not None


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
