"""What was said to each persona, its replies, and the messages that it sent unasked."""

from typing import NamedTuple

from soulkeep.store.database import Store, conditions

_FILTERS = {
    "since": "instant >= ?",
    # Set lines say nothing of a model's voice.
    "by_model": "generator IN ('model', 'agent') AND mode != 'silence' AND reply != ''",
}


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


def latest(db: Store, persona: str, limit: int, since: int = 0, by_model: bool | None = None) -> list[Turn]:
    """Oldest first."""
    where, parameters = conditions({"persona": persona, "since": since, "by_model": by_model}, _FILTERS)
    sql = f"SELECT id, {', '.join(Turn._fields[1:])} FROM persona_turns WHERE {where} ORDER BY id DESC"
    return db.records(Turn, f"{sql} LIMIT ?", (*parameters, limit))[::-1]


def count(db: Store, persona: str, session: int | None = None, by_model: bool | None = None) -> int:
    where, parameters = conditions({"persona": persona, "session": session, "by_model": by_model}, _FILTERS)
    return int(db.value(f"SELECT count(*) FROM persona_turns WHERE {where}", parameters))


def last_instant(db: Store, persona: str) -> int:
    return int(db.value("SELECT max(instant) FROM persona_turns WHERE persona = ?", (persona,)) or 0)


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
