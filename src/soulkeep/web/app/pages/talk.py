"""Talking with the clone or a Relic."""

from collections.abc import Sequence
from math import inf
from typing import NamedTuple

from starlette.responses import Response

from soulkeep.api.relics import Persona, Recollection
from soulkeep.errors import SoulError, UsageError
from soulkeep.web.app.context import RequestContext, get, post
from soulkeep.web.app.pages.relics import consent_from

_TURNS = 40
# The errors that block a conversation, and the form that clears each.
_GATES = {
    "persona.adults_only": "adult",
    "persona.consent_missing": "consent",
    "persona.consent_expired": "consent",
    "persona.consent_denied": "consent",
    "persona.paused": "resume",
    "persona.retired": "resume",
}


class Turn(NamedTuple):
    said: str  # empty where the Relic wrote first
    reply: str
    memories: Sequence[Recollection] = ()
    notices: Sequence[object] = ()
    hints: Sequence[str] = ()


@get("/talk")
def everyone(context: RequestContext) -> Response:
    relics = context.soul.relics
    return context.page("talk", "talk", relics=[(one, relics.summary(one)) for one in relics.personas()])


@get("/chat")
def chat(context: RequestContext) -> Response:
    relic = context.relic_id()
    try:
        persona = context.soul.relics.open(relic)
    except SoulError as error:
        if error.key not in _GATES:
            raise
        found, adult = context.soul.relics.find(relic), context.soul.relics.is_adult()
        # There is nowhere to type here, so a child who is turned away is given the line unasked.
        line = "" if adult else context.soul.relics.crisis_line(found)
        return context.page("gate", "talk", persona=found, gate=_GATES[error.key], adult=adult, line=line)
    skipped, total = context.number("skip", 0), context.soul.relics.summary(persona).turns
    return context.page(
        "chat",
        "talk",
        persona=persona,
        identity=context.soul.relics.identity_notice(persona).text,
        turns=_turns(context, persona, skipped),
        earlier=skipped + _TURNS if skipped + _TURNS < total else None,
        later=max(0, skipped - _TURNS) if skipped else None,
        has_model=context.soul.model.is_configured(),
    )


def _turns(context: RequestContext, persona: Persona, skipped: int) -> list[Turn]:
    """A page of the conversation, with what the Relic wrote first in that time."""
    relics = context.soul.relics
    relics.due_messages(persona)
    latest = relics.turns(persona, skipped + _TURNS + 1)
    end = max(0, len(latest) - skipped)
    start = max(0, end - _TURNS)
    since, until = latest[0].instant if start else 0, latest[end - 1].instant if skipped and end else inf
    found = []
    for old in latest[start:end]:
        memories, notices = relics.memories_behind(persona, old), relics.notices_with(persona, old)
        found.append((old.instant, Turn(old.said, old.reply, memories, notices)))
    for sent in relics.sent_messages(persona):
        credit = [context.say("persona.weather_credit")] * (sent.type == "weather")
        found += [(sent.instant, Turn("", sent.text, hints=credit))] * (since < sent.instant <= until)
    return [turn for _, turn in sorted(found, key=lambda pair: pair[0])]


@post("/chat")
def say(context: RequestContext) -> Response:
    if not context["text"]:
        raise UsageError("web_app.chat.empty")
    persona = context.soul.relics.open(context.relic_id(), said=context["text"])
    reply = context.soul.relics.say(persona, context["text"])
    hints = [*context.session.take_notices(), *reply.hints]
    turn = Turn(context["text"], reply.reply, reply.memories, reply.notices, hints)
    return context.fragment("turn", persona=persona, turn=turn)


@post("/permit")
def permit(context: RequestContext) -> Response:
    persona = context.persona()
    context.soul.relics.require_adult(bool(context["adult"]))
    if given := consent_from(context):
        context.soul.relics.give_consent(persona, given)
        context.soul.relics.require_consent(persona)
    if context["resume"]:
        context.soul.relics.set_status(persona, "active")
    return context.go("chat", id=persona.id)
