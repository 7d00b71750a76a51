"""Doing what the user asks of a persona."""

from collections.abc import Callable

from soulkeep.keep import Keep
from soulkeep.persona.cues import holds_phrase
from soulkeep.persona.memory.unsaying import Unsaid, meant_by
from soulkeep.persona.talk.setting import Setting
from soulkeep.store import personas

_JUST_NOW = 3  # turns that "undo that" reaches back

Erase = Callable[[Unsaid], None]  # for good, backups included


def grant(keep: Keep, setting: Setting, erase: Erase) -> tuple[str, list[str]]:
    """The name of the line that answers the request, and hints for the shell. No line if there was none."""
    persona, request = setting.persona, setting.request
    match request.kind if request else None, request.about if request else "":
        case "forget", subject:
            unsaid = meant_by(keep, persona.id, subject, setting.sitting)
            if any(unsaid):
                erase(unsaid)
            elsewhere = [keep.say("persona.forget_elsewhere")] * bool(persona.search and subject)
            return "forgotten" if any(unsaid) else "nothing_to_forget", elsewhere
        case "undo", subject:
            lately = {turn.number for turn in setting.sitting[-_JUST_NOW:]}
            meant = [
                c
                for c in setting.corrections
                if (holds_phrase(c.feedback, subject) if subject else c.turn in lately)
            ]
            if not meant:
                return "", []
            personas.undo_correction(keep.db, persona.id, meant[-1].id)
            return "undone", [keep.say("persona.correction_undone", text=meant[-1].feedback)]
        case "pause", _:
            return "pause", [keep.say("persona.offer_pause", relic=persona.slug)] * (not persona.is_clone)
        case kind, _:
            return kind or "", []
