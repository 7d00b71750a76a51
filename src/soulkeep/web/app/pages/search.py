"""Searching, and forgetting. Both are POSTs, so that what was typed stays out of the browser's history."""

from dataclasses import replace
from datetime import date

from starlette.responses import Response

from soulkeep.api.forgetting import Selection
from soulkeep.api.search import Scope
from soulkeep.errors import SoulError, UsageError
from soulkeep.web.app.context import RequestContext, get, post
from soulkeep.web.diffs import Span

_HITS = 20
_WEAK_HITS = 3
_CONDITIONS = ("id", "matching", "person", "source", "since", "until")


def show(context: RequestContext) -> Response:
    return context.page("search", "search")


def search(context: RequestContext) -> Response:
    query = context["query"]
    scope = Scope(mine=bool(context["mine"]))
    hits = context.soul.search.messages(query, _HITS, scope, context=1) if query else []
    relevant = [hit for hit in hits if hit.relevant]
    shown = relevant or hits[:_WEAK_HITS]

    def marked(text: str) -> list[Span]:
        return list(map(Span._make, context.soul.search.highlight(query, text)))

    return context.fragment("hits", query=query, hits=shown, weak=not relevant, marked=marked)


def _selection(context: RequestContext) -> Selection:
    def day(name: str) -> date | None:
        try:
            return date.fromisoformat(context[name]) if context[name] else None
        except ValueError:
            raise UsageError("safety.bad_day", value=context[name]) from None

    ids = (context["id"],) if context["id"] else ()
    matching, person, source = (context[name] or None for name in ("matching", "person", "source"))
    return Selection(ids, matching, person, source, day("since"), day("until"))


def show_preview(context: RequestContext) -> Response:
    conditions = {name: context[name] for name in _CONDITIONS if context[name]}
    return context.fragment(
        "forget", found=context.soul.forgetting.plan(_selection(context)), conditions=conditions
    )


def erase(context: RequestContext) -> Response:
    selection = _selection(context)
    shown = context.soul.forgetting.plan(selection)
    if str(shown.messages) != context["previewed"]:
        raise SoulError("web_app.stale")
    also = tuple(offer.path for place, offer in enumerate(shown.offers) if context[f"also{place}"])
    done = context.soul.forgetting.forget(replace(selection, also=also, doubtful=bool(context["doubtful"])))
    context.session.clear_private_text()
    context.session.notify(
        context.say("web_app.forget.done", amount=_amount(context, done.messages, done.claims))
    )
    if done.still_held:
        places = context.say("web.comma").join(map(str, done.still_held[:12]))
        context.session.notify(f"{context.say('safety.still_held')} {places}")
    return context.go("search")


def _amount(context: RequestContext, messages: int, claims: int) -> str:
    return context.say(
        "web_app.forget.amount", count=claims, messages=context.say("web.messages", count=messages)
    )


ROUTES = [
    get("/search", show),
    post("/search", search),
    post("/preview", show_preview),
    post("/forget", erase),
]
