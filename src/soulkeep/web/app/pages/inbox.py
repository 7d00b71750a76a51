"""All that waits for a decision: conflicts, sensitive claims and the forge's proposals."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from starlette.responses import Response

from soulkeep.api.forge import Proposal
from soulkeep.web.app.context import RequestContext, get, post
from soulkeep.web.diffs import compared

_AT_ONCE = 30
_QUOTES = 3
_RECENT = 3


@get("/inbox")
def show(context: RequestContext) -> Response:
    portrait, forge = context.soul.portrait, context.soul.forge
    latest, undos = forge.undoable(), list(context.session.undos.items())[::-1]
    return context.page(
        "inbox",
        "inbox",
        claims=[(claim, portrait.conflicts_with(claim)) for claim in portrait.first_waiting(_AT_ONCE)],
        more=max(0, portrait.waiting_count() - _AT_ONCE),
        proposals=forge.waiting(),
        decided=[old for place, old in enumerate(forge.decided()) if place < _RECENT or old.id == latest],
        undoable=latest,
        decisions=[(key, undo.listed_as) for key, undo in undos if undo.listed_as][:_RECENT],
        quotes=partial(context.soul.history.quotes, limit=_QUOTES),
        compared=compared,
    )


@get("/struck")
def show_struck_out(context: RequestContext) -> Response:
    return context.page("struck", "inbox", claims=context.soul.portrait.struck_out())


@post("/proposal")
def decide(context: RequestContext) -> Response:
    forge, choice = context.soul.forge, context["choice"]
    edit = partial(forge.accept, text=context.fields.get("value", "").replace("\r\n", "\n"))
    actions: dict[str, Callable[[str], Proposal]]
    actions = {"accept": forge.accept, "edit": edit, "reject": forge.reject, "undo": forge.reopen}
    proposal = context.chosen(actions)(context["id"])
    return context.stay(
        context.say(f"web_app.inbox.proposal.{choice}", file=Path(proposal.file).name),
        None if choice == "undo" else lambda soul: soul.forge.reopen(proposal.id),
    )
