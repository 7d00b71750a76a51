"""The turns that a persona has had."""

from typing import NamedTuple

from soulkeep.persona.profile import Mode
from soulkeep.persona.state import HOUR
from soulkeep.store import Store, persona_turns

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
    return list(map(Turn._make, persona_turns.latest(db, persona, count, since)))


def session_at(db: Store, persona: str, now: int) -> int:
    last = latest(db, persona, 1)
    return last[0].session + (abs(now - last[0].instant) >= SESSION_GAP) if last else 1


def add(db: Store, persona: str, turn: Turn) -> Turn:
    return turn._replace(number=persona_turns.add(db, persona, turn[1:]))
