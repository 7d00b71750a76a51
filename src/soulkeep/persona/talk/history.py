"""The turns that a persona has had, and which of them a message follows up."""

from collections.abc import Sequence

from soulkeep.clock import HOUR
from soulkeep.persona.check.terms import names_in, terms_in
from soulkeep.persona.cues import cue, has, is_question, plain
from soulkeep.store import Store, persona_turns
from soulkeep.store.persona_turns import Turn

LONGEST_MESSAGE = 4000  # characters; a longer one is refused
SESSION_GAP = 2 * HOUR
WORKING_TURNS = 16
WORKING_SECONDS = 72 * HOUR
_REACH = 4  # follow-ups in a row


def session_at(db: Store, persona: str, now: int) -> int:
    last = persona_turns.latest(db, persona, 1)
    return last[0].session + (abs(now - last[0].instant) >= SESSION_GAP) if last else 1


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
