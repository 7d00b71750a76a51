"""The turns that a persona has had."""

import json
from typing import Any, NamedTuple

from soulkeep.persona.profile import Mode
from soulkeep.persona.state import HOUR, as_json
from soulkeep.store import Store

LONGEST_MESSAGE = 4000  # characters; a longer one is refused
SESSION_GAP = 2 * HOUR
WORKING_TURNS = 16
WORKING_SECONDS = 72 * HOUR


class Turn(NamedTuple):
    number: int
    session: int
    instant: int
    said: str
    reply: str
    mode: Mode
    generator: str
    evidence: list[str]


def latest(db: Store, persona: str, count: int = WORKING_TURNS, since: int = 0) -> list[Turn]:
    """The last turns, oldest first."""
    rows: list[Any] = db.all(
        "SELECT id, session, instant, said, reply, mode, generator, evidence FROM persona_turns"
        " WHERE persona = ? AND instant >= ? ORDER BY id DESC LIMIT ?",
        (persona, since, count),
    )
    return [Turn._make((*row[:-1], json.loads(row[-1]))) for row in reversed(rows)]


def session_at(db: Store, persona: str, now: int) -> int:
    last = latest(db, persona, 1)
    return last[0].session + (abs(now - last[0].instant) >= SESSION_GAP) if last else 1


def count(db: Store, persona: str, session: int | None = None) -> int:
    sql = "SELECT count(*) FROM persona_turns WHERE persona = ?1 AND (?2 IS NULL OR session = ?2)"
    return int(db.value(sql, (persona, session)))


def add(db: Store, persona: str, turn: Turn) -> Turn:
    db.execute(
        "INSERT INTO persona_turns VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?)",
        (persona, *turn[1:-1], as_json(turn.evidence)),
    )
    return turn._replace(number=db.last_id())
