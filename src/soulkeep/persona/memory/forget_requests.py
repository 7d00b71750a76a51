"""What the user means by "forget what I said about…"."""

from collections.abc import Sequence
from typing import NamedTuple

from soulkeep.home import Home
from soulkeep.persona.cues import holds_phrase
from soulkeep.persona.memory import records
from soulkeep.persona.memory.answer_check import coverage
from soulkeep.persona.memory.thread import follows_up
from soulkeep.persona.talk import history
from soulkeep.persona.talk.history import Turn

_ON_THE_SUBJECT = 0.75


class ForgetRequest(NamedTuple):
    memories: list[str]  # their ids
    texts: list[str]  # what was said in the turns that go


def meant_by(home: Home, persona: str, subject: str, sitting: Sequence[Turn]) -> ForgetRequest:
    """With no subject it is the last thing said. Only what was said to this persona is searched."""

    def is_meant(text: str) -> bool:
        return bool(subject) and (holds_phrase(text, subject) or coverage(subject, text) >= _ON_THE_SUBJECT)

    turns = list[Turn]() if subject else list(sitting[-1:])
    for turn in history.latest(home.db, persona, -1) if subject else ():
        carries_on = bool(turns) and turns[-1].number == turn.number - 1 and follows_up(turn.said)
        turns += [turn] * (is_meant(turn.said) or carries_on)
    numbers = {turn.number for turn in turns}
    memories = [
        memory.id
        for memory in records.held(home, persona, private_too=True)
        if is_meant(memory.content) or any(number in numbers for _, number in memory.turns)
    ]
    return ForgetRequest(memories, [turn.said for turn in turns])
