"""Doing what the user asks of a persona."""

from collections.abc import Callable

from soulkeep.home import Home
from soulkeep.persona.cues import holds_phrase
from soulkeep.persona.memory.forget_requests import ForgetRequest, meant_by
from soulkeep.persona.talk.turn_context import TurnContext
from soulkeep.store import personas

_JUST_NOW = 3  # turns that "undo that" reaches back

Erase = Callable[[ForgetRequest], None]  # for good, backups included


def grant(home: Home, context: TurnContext, erase: Erase) -> tuple[str, list[str]]:
    """The name of the line that answers the request, and hints for the shell. No line if there was none."""
    persona, request = context.persona, context.request
    match request.kind if request else None, request.about if request else "":
        case "forget", subject:
            unsaid = meant_by(home, persona.id, subject, context.sitting)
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
