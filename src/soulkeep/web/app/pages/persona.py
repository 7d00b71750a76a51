"""The page of one Relic, or of the clone: its memories, corrections, standing and snapshots."""

from collections.abc import Callable
from datetime import datetime
from functools import partial

from starlette.responses import Response

from soulkeep.api import Soul
from soulkeep.api.relics import Persona, Status, is_real_person
from soulkeep.errors import UsageError
from soulkeep.web.app.context import RequestContext, get, post
from soulkeep.web.app.pages.relics import consent_from
from soulkeep.web.app.session import Action

_AT_ONCE = 20


def _undo(persona: Persona, action: Callable[[Soul, Persona], object]) -> Action:
    """The action is given the persona as it is by then."""
    return lambda soul: action(soul, soul.relics.find(None if persona.is_clone else persona.id))


@get("/persona")
def show(context: RequestContext) -> Response:
    relics, persona, zone = context.soul.relics, context.persona(), context.soul.zone
    memories, pinned, first = relics.memories(persona), relics.pinned(persona), context.number("from", 0)
    own = [] if persona.is_clone else sorted(memories.own, key=lambda memory: memory.id not in pinned)
    return context.page(
        "persona",
        "persona",
        persona=persona,
        details=relics.show(persona),
        is_real=not persona.is_clone and is_real_person(persona.kind, persona.status),
        own=own[first : first + _AT_ONCE],
        earlier=max(0, first - _AT_ONCE) if first else None,
        later=first + _AT_ONCE if own[first + _AT_ONCE :] else None,
        told=[memory for memory in memories.told[::-1] if memory.status != "contradicted"],
        pinned=pinned,
        adult=relics.is_adult(),
        proposals=relics.proposals(persona),
        snapshots=relics.snapshots(persona)[::-1],
        moment=lambda instant: datetime.fromtimestamp(instant, zone).isoformat(),
    )


@post("/pin")
def pin(context: RequestContext) -> Response:
    persona, item, pins = context.persona(), context["item"], context.chosen({"pin": True, "unpin": False})
    context.soul.relics.pin_memory(persona, item, pins)
    undo = _undo(persona, lambda soul, now: soul.relics.pin_memory(now, item, not pins))
    return context.stay(context.say(f"web_app.persona.done.{context['choice']}"), undo)


@post("/memory")
def correct(context: RequestContext) -> Response:
    relics, persona = context.soul.relics, context.persona()
    told = {memory.id: memory.content for memory in relics.memories(persona).told}
    if new := relics.correct_memory(persona, context["item"], context["value"]):
        old = told[context["item"]]
        undo = _undo(persona, lambda soul, now: soul.relics.correct_memory(now, new.id, old))
    else:
        undo = _back_to(persona, relics.snapshots(persona)[-1].number)
    return context.stay(context.say("web_app.inbox.decided.correct"), undo)


def _back_to(persona: Persona, snapshot: int) -> Action:
    return _undo(persona, lambda soul, now: soul.relics.roll_back(now, snapshot))


@post("/decide")
def decide(context: RequestContext) -> Response:
    """On a story that it was told, a correction, or a proposed change."""
    relics, persona = context.soul.relics, context.persona()
    actions: dict[str, Callable[[Persona, str], object]] = {
        "vouch": relics.confirm_memory,
        "take_back": relics.undo_correction,
        "accept": partial(relics.decide_proposal, accept=True),
        "reject": partial(relics.decide_proposal, accept=False),
    }
    item, choice = context["item"], context["choice"]
    context.chosen(actions)(persona, item)
    undo = (lambda soul: soul.forge.reopen(item)) if choice in ("accept", "reject") else None
    return context.stay(context.say(f"web_app.persona.done.{choice}"), undo)


@post("/status")
def set_status(context: RequestContext) -> Response:
    statuses: dict[str, Status] = {"active": "active", "paused": "paused", "retired": "retired"}
    relics, persona = context.soul.relics, context.persona()
    before = statuses[relics.summary(persona).status]
    relics.set_status(persona, context.chosen(statuses))
    undo = _undo(persona, lambda soul, now: soul.relics.set_status(now, before))
    return context.stay(context.say(f"persona.now_{context['choice']}", name=persona.name), undo)


@post("/consent")
def give_consent(context: RequestContext) -> Response:
    if not (given := consent_from(context)):
        raise UsageError("web_app.bad_request")
    context.soul.relics.give_consent(context.persona(), given)
    return context.stay(context.say("web_app.settings.saved"))


@post("/proactive")
def set_proactive(context: RequestContext) -> Response:
    relics, is_on = context.soul.relics, context.chosen({"on": True, "off": False})
    persona = relics.open(context.relic_id(), adult=bool(context["adult"])) if is_on else context.persona()
    relics.set_proactive(persona, is_on, less_often=bool(context["less_often"]) if is_on else None)
    return context.stay(context.say(f"web_app.persona.done.{context['choice']}", name=persona.name))


@post("/coming")
def preview_messages(context: RequestContext) -> Response:
    return context.fragment("coming", coming=context.soul.relics.preview_messages(context.persona()))


@post("/snapshot")
def take_snapshot(context: RequestContext) -> Response:
    taken = context.soul.relics.take_snapshot(context.persona(), context["note"])
    return context.stay(context.say("persona.snapshot_taken", number=taken.number))


@post("/compare")
def compare(context: RequestContext) -> Response:
    persona, number = context.persona(), context.number("number")
    lines = [line for line in context.soul.relics.diff(persona, number) if line[1:].strip()]
    return context.fragment("snapshot", persona=persona, number=number, lines=lines)


@post("/rollback")
def roll_back(context: RequestContext) -> Response:
    persona, number = context.persona(), context.number("number")
    before = context.soul.relics.roll_back(persona, number)
    notice = context.say("persona.rolled_back", number=number, undo=before.number)
    return context.stay(notice, _back_to(persona, before.number))


@post("/erase")
def erase(context: RequestContext) -> Response:
    if (persona := context.persona()).is_clone:
        raise UsageError("persona.relics_only")
    with context.session.upkeep.paused():
        erased = context.soul.relics.erase(persona)
    context.session.clear_private_text()
    key = "persona.erased" if erased.folder_removed else "persona.erased_but_folder"
    context.notify(key, name=persona.name, folder=persona.folder)
    kept = erased.messages_kept
    return context.go("talk", context.say("persona.chats_kept", count=kept) if kept else None)
