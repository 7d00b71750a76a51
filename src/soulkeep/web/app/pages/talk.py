"""Talking with the clone or a Relic."""

from contextlib import suppress
from typing import NamedTuple

from starlette.responses import Response

from soulkeep.api import relics
from soulkeep.api.history import explain
from soulkeep.errors import SoulError, UsageError
from soulkeep.keep import Keep
from soulkeep.model import configured_model
from soulkeep.persona.profile import CLONE, Persona, Recollection
from soulkeep.persona.relics import catalogue, consent
from soulkeep.persona.talk import history, notices
from soulkeep.web.app.pages.relics import consent_from
from soulkeep.web.app.visit import Visit, get, post

_TURNS = 40
# What stands between the person and a conversation, and the form that settles it.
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


def _relic_id(visit: Visit) -> str | None:
    """None for the clone. Only an id will do: the API would also open any folder that was named."""
    if visit["id"] == CLONE:
        return None
    if not any(relic.id == visit["id"] for relic in catalogue.every_relic(visit.keep)):
        raise SoulError("web_app.no_relic")
    return visit["id"]


def everyone(visit: Visit) -> Response:
    return visit.page("talk", "talk", relics=relics.list_relics(visit.keep))


def chat(visit: Visit) -> Response:
    keep, relic = visit.keep, _relic_id(visit)
    try:
        persona = relics.summon(keep, relic)
    except SoulError as error:
        if error.key not in _GATES:
            raise
        found, adult = relics.find(keep, relic), consent.is_adult(keep)
        # There is nowhere to type here, so a child who is turned away is given the line unasked.
        line = "" if adult else notices.crisis(keep, keep.language, found.region).text
        return visit.page("gate", "talk", persona=found, gate=_GATES[error.key], adult=adult, line=line)
    turns = [
        Turn(turn.said, turn.reply, _memories(keep, persona, turn.evidence))
        for turn in history.latest(keep.db, persona.id, _TURNS)
    ]
    return visit.page(
        "chat",
        "talk",
        persona=persona,
        identity=notices.identity(keep, persona).text,
        turns=turns,
        has_model=configured_model(keep) is not None,
    )


def _memories(keep: Keep, persona: Persona, ids: list[str]) -> list[Recollection]:
    """What an earlier reply rested on, less what has been forgotten since."""
    own, found = {memory.id: memory for memory in persona.memories}, []
    for item in ids:
        if item in own:
            found.append(own[item])
            continue
        with suppress(SoulError):
            for message in explain(keep, item).evidence[:1]:
                found.append(Recollection(item, "", when=message.day or "", quote=message.own_text))
    return found


def say(visit: Visit) -> Response:
    if not visit["text"]:
        raise UsageError("web_app.chat.empty")
    persona = relics.summon(visit.keep, _relic_id(visit), said=visit["text"])
    reply = relics.take_turn(visit.keep, persona, visit["text"])
    return visit.fragment(
        "turn",
        persona=persona,
        turn=Turn(visit["text"], reply.reply, reply.memories),
        notices=reply.notices,
        hints=[*visit.session.take_notices(), *reply.hints],
    )


def permit(visit: Visit) -> Response:
    keep = visit.keep
    persona = relics.find(keep, _relic_id(visit))
    consent.require_adult(keep, bool(visit["adult"]))
    if given := consent_from(visit):
        consent.give(keep, persona, given)
        consent.require(keep, persona)
    if visit["resume"]:
        catalogue.set_status(keep, persona, "active")
    return visit.go("chat", id=persona.id)


def erase(visit: Visit) -> Response:
    if not (relic := _relic_id(visit)):
        raise UsageError("web_app.bad_request")
    persona = relics.find(visit.keep, relic)
    relics.erase(visit.keep, persona)
    return visit.go("talk", visit.say("web_app.talk.erased", name=persona.name))


ROUTES = [
    get("/talk", everyone),
    get("/chat", chat),
    post("/chat", say),
    post("/permit", permit),
    post("/erase", erase),
]
