"""The turns that a persona has had, and which of them a message follows up."""

from collections.abc import Sequence
from typing import NamedTuple

from soulkeep.persona.check.terms import names_in, terms_in
from soulkeep.persona.cues import cue, has, is_question, plain
from soulkeep.persona.profile import Mode
from soulkeep.persona.state import HOUR
from soulkeep.store import Store, persona_turns

LONGEST_MESSAGE = 4000  # characters; a longer one is refused
SESSION_GAP = 2 * HOUR
WORKING_TURNS = 16
WORKING_SECONDS = 72 * HOUR
_REACH = 4  # follow-ups in a row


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


def follows_up(said: str) -> bool:
    """ "Why?", "how old is she?", "what colour was it?" A message that names its own subject does not."""
    text = plain(said)
    if has("cues.bare_follow_up", said):
        return True
    if not (is_question(said) or has("cues.goes_on", said)):
        return False
    pointer = cue("cues.points_back").search(text)
    if pointer is None or names_in(said):
        return False
    # In "I saw a heron, is it rare?" the word points inside the message.
    things = [term for term in terms_in(text) if term.weight > 1]
    return len(things) < 2 and not any(term.weight > 1 for term in terms_in(text[: pointer.start()])[1:])


def thread_of(said: str, sitting: Sequence[Turn]) -> list[Turn]:
    """The turns that the message carries on, from the one that brought the subject up."""
    if not (sitting and follows_up(said)):
        return []
    recent = list(sitting[-_REACH:])
    opened = max((place for place, turn in enumerate(recent) if not follows_up(turn.said)), default=0)
    return recent[opened:]
