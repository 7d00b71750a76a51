"""Searching, and forgetting. Both are POSTs, so that what was typed stays out of the browser's history."""

from dataclasses import replace
from datetime import date
from functools import partial

from starlette.responses import Response

from soulkeep.api.forgetting import Selection, TwoPeople
from soulkeep.api.search import Scope
from soulkeep.errors import SoulError, UsageError
from soulkeep.web.app.context import RequestContext, get, post

_HITS = 20
_WEAK_HITS = 5
_CONDITIONS = ("id", "matching", "person", "source", "since", "until", "asked", "speaker", "relic")


@get("/search")
def show(context: RequestContext) -> Response:
    return context.page("search", "search")


@post("/search")
def search(context: RequestContext) -> Response:
    query = context["query"]
    scope = Scope(mine=bool(context["mine"]))
    hits = context.soul.search.messages(query, _HITS, scope, context=1) if query else []
    # Relevance is only a chance, so the best of the others are shown too.
    sure, weak = [hit for hit in hits if hit.relevant], [hit for hit in hits if not hit.relevant][:_WEAK_HITS]
    marked = partial(context.soul.search.highlight, query)
    return context.fragment("hits", query=query, sure=sure, weak=weak, marked=marked)


def _selection(context: RequestContext) -> Selection:
    def day(name: str) -> date | None:
        try:
            return date.fromisoformat(context[name]) if context[name] else None
        except ValueError:
            raise UsageError("safety.bad_day", value=context[name]) from None

    if context["relic"]:
        return context.soul.relics.selection_for(context.persona("relic"), context["id"])
    ids = (context["id"],) if context["id"] else ()
    matching, person, source = (context[name] or None for name in ("matching", "person", "source"))
    speakers = tuple(context.fields.getlist("speaker")) if context["asked"] else None
    return Selection(ids, matching, person, source, day("since"), day("until"), speakers)


@post("/preview")
def show_preview(context: RequestContext) -> Response:
    conditions = {name: context.fields.getlist(name) for name in _CONDITIONS if context[name]}
    try:
        found = context.soul.forgetting.plan(_selection(context))
    except TwoPeople as error:
        return context.fragment("namesakes", choices=error.choices, conditions=conditions)
    about = context["matching"] or context["person"] or " ".join(c.value for c in found.erased_claims[:1])
    return context.fragment("forget", found=found, conditions=conditions, about=about)


@post("/forget")
def erase(context: RequestContext) -> Response:
    selection = _selection(context)
    shown = context.soul.forgetting.plan(selection)
    if str(shown.messages) != context["previewed"]:
        raise SoulError("web_app.stale")
    agreed = [offer.path for place, offer in enumerate(shown.offers) if context[f"also{place}"]]
    also = (*selection.also, *agreed)
    with context.session.upkeep.paused():
        done = context.soul.forgetting.forget(
            replace(selection, also=also, doubtful=bool(context["doubtful"]))
        )
    context.session.clear_private_text()
    claims = max(0, done.claims - len(shown.recounted_claims))  # a habit that is counted again may come back
    key = "done" if done.messages or claims else "done_records"
    messages = context.say("web.messages", count=done.messages)
    amount = context.say("web_app.forget.amount", count=claims, messages=messages)
    context.notify(f"web_app.forget.{key}", amount=amount)
    if done.still_held:
        places = context.say("web.comma").join(map(str, done.still_held[:12]))
        context.session.notify(f"{context.say('safety.still_held')} {places}")
    return context.stay()
