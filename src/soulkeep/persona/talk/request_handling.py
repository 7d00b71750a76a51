"""Doing what the user asks of a persona."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from soulkeep.home import Home
from soulkeep.persona.cues import holds_phrase
from soulkeep.persona.memory import records
from soulkeep.persona.memory.answer_check import coverage
from soulkeep.persona.talk import history
from soulkeep.persona.talk.turn_context import TurnContext
from soulkeep.store import persona_turns, personas
from soulkeep.store.persona_turns import Turn

_JUST_NOW = 3  # turns that "undo that" reaches back
_ON_THE_SUBJECT = 0.75


class ForgetRequest(NamedTuple):
    memories: list[str]  # their ids
    texts: list[str]  # what was said in the turns that go


Erase = Callable[[ForgetRequest], None]  # for good, backups included


def grant(home: Home, context: TurnContext, erase: Erase) -> tuple[str, list[str]]:
    """The name of the line that answers the request, and hints for the shell. No line if there was none."""
    persona, request = context.persona, context.request
    match request.kind if request else None, request.about if request else "":
        case "forget", subject:
            unsaid = _to_forget(home, persona.id, subject, context.sitting)
            if any(unsaid):
                erase(unsaid)
            elsewhere = [home.say("persona.forget_elsewhere")] * bool(persona.search and subject)
            return "forgotten" if any(unsaid) else "nothing_to_forget", elsewhere
        case "undo", subject:
            lately = {turn.number for turn in context.sitting[-_JUST_NOW:]}
            meant = [
                c
                for c in context.corrections
                if (holds_phrase(c.feedback, subject) if subject else c.turn in lately)
            ]
            if not meant:
                return "", []
            personas.undo_correction(home.db, persona.id, meant[-1].id)
            return "undone", [home.say("persona.correction_undone", text=meant[-1].feedback)]
        case "pause", _:
            return "pause", [home.say("persona.offer_pause", relic=persona.slug)] * (not persona.is_clone)
        case kind, _:
            return kind or "", []


def _to_forget(home: Home, persona: str, subject: str, sitting: Sequence[Turn]) -> ForgetRequest:
    """With no subject it is the last thing said. Only what was said to this persona is searched."""

    def is_meant(text: str) -> bool:
        return bool(subject) and (holds_phrase(text, subject) or coverage(subject, text) >= _ON_THE_SUBJECT)

    turns = list[Turn]() if subject else list(sitting[-1:])
    for turn in persona_turns.latest(home.db, persona, -1) if subject else ():
        carries_on = bool(turns) and turns[-1].number == turn.number - 1 and history.follows_up(turn.said)
        turns += [turn] * (is_meant(turn.said) or carries_on)
    numbers = {turn.number for turn in turns}
    memories = [
        memory.id
        for memory in records.held(home, persona, private_too=True)
        if is_meant(memory.content) or any(number in numbers for _, number in memory.turns)
    ]
    return ForgetRequest(memories, [turn.said for turn in turns])
