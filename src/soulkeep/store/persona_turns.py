"""What was said to each persona, its replies, and the messages that it sent unasked."""

from typing import NamedTuple

from soulkeep.store.database import Store

_BY_A_MODEL = "persona = ? AND generator IN ('model', 'agent') AND mode != 'silence' AND reply != ''"


class Turn(NamedTuple):
    number: int
    session: int
    instant: int
    said: str
    reply: str
    mode: str
    generator: str
    evidence: list[str]


class Sent(NamedTuple):
    """A message that a persona sent unasked."""

    occasion: str
    type: str
    instant: int
    text: str
    evidence: list[str]


def add(db: Store, persona: str, turn: Turn) -> Turn:
    """Returns it with its number."""
    return turn._replace(number=db.put("persona_turns", None, persona, *turn[1:]))


def latest(db: Store, persona: str, limit: int, since: int = 0) -> list[Turn]:
    """Oldest first."""
    sql = """SELECT id, session, instant, said, reply, mode, generator, evidence FROM persona_turns
             WHERE persona = ? AND instant >= ? ORDER BY id DESC LIMIT ?"""
    return db.records(Turn, sql, (persona, since, limit))[::-1]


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


def add_sent(db: Store, persona: str, message: Sent) -> None:
    db.put("persona_sent", persona, *message, verb="INSERT")


def reword_sent(db: Store, persona: str, occasion: str, text: str) -> None:
    db.execute(
        "UPDATE persona_sent SET text = ? WHERE persona = ? AND occasion = ?", (text, persona, occasion)
    )


def sent(db: Store, persona: str) -> list[Sent]:
    """Oldest first."""
    sql = (
        "SELECT occasion, type, instant, text, evidence FROM persona_sent WHERE persona = ? ORDER BY instant"
    )
    return db.records(Sent, sql, (persona,))
