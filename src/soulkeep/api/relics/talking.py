"""Opening a Relic or the clone, and talking with it."""

from collections.abc import Callable
from functools import partial
from typing import Any

from soulkeep import api
from soulkeep.errors import SoulError
from soulkeep.home import Home
from soulkeep.nlp.segment import has_chinese
from soulkeep.persona.clone import load_clone
from soulkeep.persona.memory import records
from soulkeep.persona.memory.chat import Chat
from soulkeep.persona.proactive import due, weather
from soulkeep.persona.proactive.settings import settings_of
from soulkeep.persona.profile import Persona, Recollection
from soulkeep.persona.relics import catalogue, consent
from soulkeep.persona.relics.catalogue import Choose
from soulkeep.persona.relics.consent import AskConsent, Consent
from soulkeep.persona.signs import shows
from soulkeep.persona.talk import notices, turn
from soulkeep.persona.talk.request_handling import ForgetRequest
from soulkeep.persona.talk.turn import Checked, Reply
from soulkeep.store import messages, persona_turns, personas
from soulkeep.store.persona_turns import Turn

Adult = bool | Callable[[], bool]


def find(home: Home, relic: str | None, choose: Choose | None = None) -> Persona:
    """A Relic by name, id or folder, or with None the owner's clone. It asks for no permission."""
    return load_clone(home) if relic is None else catalogue.find(home, relic, choose)


def open_persona(
    home: Home,
    relic: str | None,
    *,
    adult: Adult = False,
    given: Consent | AskConsent | None = None,
    choose: Choose | None = None,
    said: str = "",
) -> Persona:
    """The persona to talk with, if its consent, its status and the person's age allow it.

    `given` is used only if consent is missing. If `said` is crisis talk, a refusal carries a helpline.
    """
    with notices.line_if_refused(home, said):
        persona = find(home, relic, choose)
        if not persona.is_clone:
            consent.require(home, persona, (lambda name: given) if isinstance(given, Consent) else given)
            if (status := catalogue.status(home, persona)) != "active":
                raise SoulError(f"persona.{status}", name=persona.name, relic=persona.slug)
            consent.require_adult(home, adult)
    return persona


def take_turn(home: Home, persona: Persona, said: str) -> Reply:
    """One checked turn, with the configured model or with none."""
    return turn.take_turn(home, persona, said, partial(_erase_retracted, home, persona))


def check_draft(home: Home, persona: Persona, said: str, draft: str, *, last: bool = False) -> Checked:
    """A good draft completes the turn. So does the third bad one, or the `last`: mended or replaced."""
    return turn.check_draft(home, persona, said, draft, partial(_erase_retracted, home, persona), last=last)


def _erase_retracted(home: Home, persona: Persona, unsaid: ForgetRequest) -> None:
    selection = api.forgetting.Selection(
        tuple(unsaid.memories), said_to=persona.id, texts=tuple(unsaid.texts)
    )
    api.forgetting.forget(home, selection)


def turns(home: Home, persona: Persona, count: int) -> list[Turn]:
    """The latest turns, oldest first. An agent is given none."""
    return [] if home.for_agent else persona_turns.latest(home.db, persona.id, count)


def memories_behind(home: Home, persona: Persona, earlier: Turn) -> list[Recollection]:
    """What an earlier reply rested on, less what has been forgotten since. Each says whose words it is."""
    told = (
        [records.recollection(home, memory) for memory in records.held(home, persona.id)]
        if earlier.evidence
        else []
    )
    said = chat.again(earlier.evidence) if (chat := Chat.of(home, persona)) else []
    known = {item.id: item for item in (*persona.memories, *persona.facts, *told, *said)}
    numbers = filter(None, map(messages.message_number, earlier.evidence)) if persona.is_clone else ()
    for message in messages.by_numbers(home.db, numbers):
        known[message.id] = Recollection.quoting(message, message.own_text)
    return [known[item] for item in earlier.evidence if item in known]


def notices_with(home: Home, persona: Persona, earlier: Turn) -> list[notices.Notice]:
    """The crisis line, if it was shown with that turn."""
    # Reading the turn again takes a model, so only those up to the latest crisis are read.
    latest_crisis = personas.state(home.db, persona.id).get("crisis", 0)
    if earlier.instant > latest_crisis or not shows("crisis", earlier.said):
        return []
    return [notices.crisis(home, "zh" if has_chinese(earlier.said) else home.language, persona.region)]


def crisis_line(home: Home, persona: Persona) -> str:
    return notices.crisis(home, home.language, persona.region).text


def set_proactive(
    home: Home, persona: Persona, on: bool, *, less_often: bool | None = None, place: str | None = None
) -> None:
    """Let a Relic write first, or stop it. `open` the persona before turning it on.

    `place` is "LAT,LON", for weather.
    """
    changes: dict[str, Any] = {"opted_in": None, "place": None, "forecast": None, "deferred": None}
    if on:
        changes = {"opted_in": personas.state(home.db, persona.id).get("opted_in") or home.instant()}
        changes |= {"place": weather.coordinates(place), "forecast": None} if place else {}
    personas.change_state(
        home.db, persona.id, **changes, **({} if less_often is None else {"less_often": less_often})
    )
    if on and not settings_of(persona).enabled:
        home.warn(home.say("persona.folder_disables", folder=persona.folder))


def due_messages(home: Home, persona: Persona) -> list[due.ProactiveMessage]:
    """The messages to send now, each returned once. There are none without consent or an adult."""
    if consent.standing(home, persona) not in consent.USABLE or not consent.is_adult(home):
        return []
    return due.hand_out(home, persona)


def sent_messages(home: Home, persona: Persona) -> list[persona_turns.Sent]:
    """What it has written first, the oldest first."""
    return persona_turns.sent(home.db, persona.id)


def preview_messages(home: Home, persona: Persona, days: int = 31) -> list[due.ProactiveMessage]:
    """What it would write first in the coming days. Nothing is sent."""
    consent.require(home, persona)
    return due.preview(home, persona, days)
