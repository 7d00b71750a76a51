"""All that waits for a decision: conflicts, sensitive claims and the forge's proposals."""

from pathlib import Path

from starlette.responses import Response

from soulkeep.api import decisions
from soulkeep.archive import review
from soulkeep.errors import SoulError, UsageError
from soulkeep.forge import review as forge
from soulkeep.forge.editing import proposals, versions
from soulkeep.forge.editing.proposals import Proposal
from soulkeep.forge.instruction_files import standing_files
from soulkeep.forge.proposing import propose
from soulkeep.keep import Keep
from soulkeep.store import evidence
from soulkeep.store.messages import Message
from soulkeep.web.app.visit import Visit, get, post
from soulkeep.web.diffs import compared

_AT_ONCE = 30
_QUOTES = 3
_RECENT = 3


def fresh_proposals(keep: Keep) -> list[Proposal]:
    """A file that the forge cannot read must not hold up the rest."""
    try:
        return propose(keep) if standing_files(keep) else proposals.waiting(keep)
    except SoulError as error:
        if not error.key.startswith("forge."):
            raise
        keep.warn(error.text(keep.language))
        return proposals.waiting(keep)


def show(visit: Visit) -> Response:
    keep = visit.keep

    def quotes(item: str) -> list[Message]:
        return evidence.messages_of(keep.db, item, limit=_QUOTES)

    waiting = sorted(review.waiting(keep), key=lambda claim: claim.status)
    latest, decided = _latest_change(visit), proposals.select(keep.db, "status != 'open'")
    decided.sort(key=lambda old: old.decided or "", reverse=True)
    return visit.page(
        "inbox",
        "inbox",
        claims=[(claim, review.rivals(keep, claim)) for claim in waiting[:_AT_ONCE]],
        more=max(0, len(waiting) - _AT_ONCE),
        # Proposing can take seconds, which is too long between one decision and the next.
        proposals=proposals.waiting(keep) if visit["decided"] else fresh_proposals(keep),
        decided=[old for place, old in enumerate(decided) if place < _RECENT or old.id == latest],
        undoable=latest,
        decisions=visit.session.decisions[::-1][:_RECENT],
        quotes=quotes,
        compared=compared,
    )


def _latest_change(visit: Visit) -> str | None:
    """The proposal that the forge's undo would take back."""
    standing = versions.select(visit.keep.db, "cause IN ('accept', 'restore') AND NOT undone")
    return standing[-1].proposal if standing else None


def decide(visit: Visit) -> Response:
    keep, choice = visit.keep, visit["choice"]
    proposal = proposals.by_id(keep.db, visit["id"])
    if choice in ("accept", "edit"):
        text = visit.fields.get("value", "").replace("\r\n", "\n")
        forge.accept(keep, proposal.id, text if choice == "edit" else None)
    elif choice == "reject":
        forge.reject(keep, proposal.id)
    elif choice != "undo":
        raise UsageError("web_app.bad_request")
    elif proposal.status == "rejected":
        proposals.decide(keep, proposal.id, "open")
    elif proposal.id == _latest_change(visit):
        forge.undo(keep)
    else:
        raise SoulError("web_app.stale")
    return visit.go(
        "inbox", visit.say(f"web_app.inbox.proposal.{choice}", file=Path(proposal.file).name), decided="1"
    )


def undo_decision(visit: Visit) -> Response:
    made = visit.session.decisions
    if not made or made[-1].claim.id != visit["id"]:
        raise SoulError("web_app.stale")
    decisions.take_back(visit.keep, made[-1])
    made.pop()
    return visit.go("inbox", visit.say("web_app.inbox.proposal.undo"), decided="1")


ROUTES = [get("/inbox", show), post("/proposal", decide), post("/undo", undo_decision)]
