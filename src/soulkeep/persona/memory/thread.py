"""What a message is about, when it leans on the turns before it."""

from collections.abc import Sequence

from soulkeep.persona.check.terms import names_in, terms_in
from soulkeep.persona.cues import cue, has, is_question, plain
from soulkeep.persona.talk.history import Turn

_REACH = 4  # follow-ups in a row


def follows_up(said: str) -> bool:
    """ "Why?", "how old is she?", "what colour was it?" A message that names its own subject does not."""
    text = plain(said)
    if not (is_question(said) or has("cues.goes_on", said) or has("cues.bare_follow_up", said)):
        return False
    if has("cues.bare_follow_up", said):
        return True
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
