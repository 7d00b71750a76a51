"""Talking with the clone or a Relic."""

from typing import NamedTuple

from starlette.responses import Response

from soulkeep.api.relics import CLONE, Recollection
from soulkeep.errors import SoulError, UsageError
from soulkeep.web.app.context import RequestContext, get, post
from soulkeep.web.app.pages.relics import consent_from

_TURNS = 40
# The errors that block a conversation, and the form that clears each.
_GATES = {
    "persona.adults_only": "adult",
    "persona.consent_missing": "consent",
    "persona.consent_expired": "consent",
    "persona.paused": "resume",
    "persona.retired": "resume",
}


class Turn(NamedTuple):
    said: str
    reply: str
    memories: list[Recollection]


def _relic_id(context: RequestContext) -> str | None:
    """The requested Relic's id, or None for the clone. A path is refused, since the API would open it."""
    if context["id"] == CLONE:
        return None
    if not any(relic.id == context["id"] for relic in context.soul.relics.personas()):
        raise SoulError("web_app.no_relic")
    return context["id"]


def everyone(context: RequestContext) -> Response:
    return context.page("talk", "talk", relics=context.soul.relics.list())


def chat(context: RequestContext) -> Response:
    relic = _relic_id(context)
    try:
        persona = context.soul.relics.open(relic)
    except SoulError as error:
        if error.key not in _GATES:
            raise
        found, adult = context.soul.relics.find(relic), context.soul.relics.is_adult()
        # There is nowhere to type here, so a child who is turned away is given the line unasked.
        line = "" if adult else context.soul.relics.crisis_line(found)
        return context.page("gate", "talk", persona=found, gate=_GATES[error.key], adult=adult, line=line)
    turns = [
        Turn(turn.said, turn.reply, context.soul.relics.memories_behind(persona, turn))
        for turn in context.soul.relics.turns(persona, _TURNS)
    ]
    return context.page(
        "chat",
        "talk",
        persona=persona,
        identity=context.soul.relics.identity_notice(persona).text,
        turns=turns,
        has_model=context.soul.model.is_configured(),
    )


def say(context: RequestContext) -> Response:
    if not context["text"]:
        raise UsageError("web_app.chat.empty")
    persona = context.soul.relics.open(_relic_id(context), said=context["text"])
    reply = context.soul.relics.say(persona, context["text"])
    return context.fragment(
        "turn",
        persona=persona,
        turn=Turn(context["text"], reply.reply, reply.memories),
        notices=reply.notices,
        hints=[*context.session.take_notices(), *reply.hints],
    )


def permit(context: RequestContext) -> Response:
    persona = context.soul.relics.find(_relic_id(context))
    context.soul.relics.require_adult(bool(context["adult"]))
    if given := consent_from(context):
        context.soul.relics.give_consent(persona, given)
        context.soul.relics.require_consent(persona)
    if context["resume"]:
        context.soul.relics.set_status(persona, "active")
    return context.go("chat", id=persona.id)


def erase(context: RequestContext) -> Response:
    if not (relic := _relic_id(context)):
        raise UsageError("web_app.bad_request")
    persona = context.soul.relics.find(relic)
    context.soul.relics.erase(persona)
    return context.go("talk", context.say("web_app.talk.erased", name=persona.name))


ROUTES = [
    get("/talk", everyone),
    get("/chat", chat),
    post("/chat", say),
    post("/permit", permit),
    post("/erase", erase),
]
