"""What was said to each persona, its replies, and the messages that it sent unasked."""

import json
from typing import NamedTuple

from soulkeep.store.database import Row, Store, as_json

_BY_A_MODEL = "persona = ? AND generator IN ('model', 'agent') AND mode != 'silence' AND reply != ''"


class Sent(NamedTuple):
    """A message that a persona sent unasked."""

    occasion: str
    type: str
    instant: int
    text: str = ""


def add(db: Store, persona: str, turn: Row) -> int:
    """`turn` is its session, instant, what was said, the reply, mode, generator and evidence."""
    sql = "INSERT INTO persona_turns VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?)"
    return db.insert(sql, (persona, *turn[:-1], as_json(turn[-1])))


def latest(db: Store, persona: str, limit: int, since: int) -> list[Row]:
    """Each turn's number, and then what `add` was given. Oldest first."""
    sql = """SELECT id, session, instant, said, reply, mode, generator, evidence FROM persona_turns
             WHERE persona = ? AND instant >= ? ORDER BY id DESC LIMIT ?"""
    return [(*row[:-1], json.loads(row[-1])) for row in reversed(db.all(sql, (persona, since, limit)))]


def count(db: Store, persona: str, session: int | None = None) -> int:
    sql = "SELECT count(*) FROM persona_turns WHERE persona = ?1 AND (?2 IS NULL OR session = ?2)"
    return int(db.value(sql, (persona, session)))


def instants_after(db: Store, persona: str, instant: int) -> list[int]:
    return db.column(
        "SELECT instant FROM persona_turns WHERE persona = ? AND instant > ?", (persona, instant)
    )


def last_instant(db: Store, persona: str) -> int:
    return int(db.value("SELECT max(instant) FROM persona_turns WHERE persona = ?", (persona,)) or 0)


def written_by_a_model(db: Store, persona: str, limit: int) -> list[tuple[int, str]]:
    """The last such replies with their turns, oldest first."""
    sql = f"SELECT id, reply FROM persona_turns WHERE {_BY_A_MODEL} ORDER BY id DESC LIMIT ?"
    return db.all(sql, (persona, limit))[::-1]


def count_written_by_a_model(db: Store, persona: str) -> int:
    return int(db.value(f"SELECT count(*) FROM persona_turns WHERE {_BY_A_MODEL}", (persona,)))


def add_sent(
    db: Store, persona: str, occasion: str, kind: str, instant: int, text: str, ids: list[str]
) -> None:
    sql = "INSERT INTO persona_sent VALUES (?, ?, ?, ?, ?, ?)"
    db.execute(sql, (persona, occasion, kind, instant, text, as_json(ids)))


def reword_sent(db: Store, persona: str, occasion: str, text: str) -> None:
    db.execute(
        "UPDATE persona_sent SET text = ? WHERE persona = ? AND occasion = ?", (text, persona, occasion)
    )


def sent(db: Store, persona: str) -> list[Sent]:
    """Oldest first."""
    sql = "SELECT occasion, type, instant, text FROM persona_sent WHERE persona = ? ORDER BY instant"
    return list(map(Sent._make, db.all(sql, (persona,))))


def last_sent_after(db: Store, persona: str, instant: int) -> str:
    sql = "SELECT text FROM persona_sent WHERE persona = ? AND instant > ? ORDER BY instant DESC"
    return db.value(sql, (persona, instant)) or ""


def memories_sent(db: Store, persona: str, limit: int) -> list[str]:
    """The ids behind the last messages that were sent unasked, oldest first."""
    sql = "SELECT evidence FROM persona_sent WHERE persona = ? ORDER BY instant DESC LIMIT ?"
    return [item for ids in reversed(db.column(sql, (persona, limit))) for item in json.loads(ids)]
