"""All that waits for a decision: conflicts, sensitive claims and the forge's proposals."""

from functools import partial
from pathlib import Path

from starlette.responses import Response

from soulkeep.errors import SoulError, UsageError
from soulkeep.web.app.context import RequestContext, get, post
from soulkeep.web.diffs import compared

_AT_ONCE = 30
_QUOTES = 3
_RECENT = 3


def show(context: RequestContext) -> Response:
    portrait, forge = context.soul.portrait, context.soul.forge
    waiting = sorted(portrait.waiting(), key=lambda claim: claim.status)
    latest = forge.undoable()
    return context.page(
        "inbox",
        "inbox",
        claims=[(claim, portrait.conflicts_with(claim)) for claim in waiting[:_AT_ONCE]],
        more=max(0, len(waiting) - _AT_ONCE),
        # Proposing can take seconds, which is too long between one decision and the next.
        proposals=forge.waiting() if context["decided"] else forge.refresh(),
        decided=[old for place, old in enumerate(forge.decided()) if place < _RECENT or old.id == latest],
        undoable=latest,
        decisions=context.session.decisions[::-1][:_RECENT],
        quotes=partial(context.soul.history.quotes, limit=_QUOTES),
        compared=compared,
    )


def decide(context: RequestContext) -> Response:
    forge, item, choice = context.soul.forge, context["id"], context["choice"]
    if choice in ("accept", "edit"):
        text = context.fields.get("value", "").replace("\r\n", "\n")
        proposal = forge.accept(item, text if choice == "edit" else None)
    elif choice == "reject":
        proposal = forge.reject(item)
    elif choice == "undo":
        proposal = forge.reopen(item)
    else:
        raise UsageError("web_app.bad_request")
    return context.go(
        "inbox", context.say(f"web_app.inbox.proposal.{choice}", file=Path(proposal.file).name), decided="1"
    )


def undo_decision(context: RequestContext) -> Response:
    made = context.session.decisions
    if not made or made[-1].before.id != context["id"]:
        raise SoulError("web_app.stale")
    context.soul.portrait.undo(made[-1])
    made.pop()
    return context.go("inbox", context.say("web_app.inbox.proposal.undo"), decided="1")


ROUTES = [get("/inbox", show), post("/proposal", decide), post("/undo", undo_decision)]
