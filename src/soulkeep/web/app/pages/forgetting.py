"""Searching, and forgetting. Both are POSTs, so that what was typed stays out of the browser's history."""

from dataclasses import replace
from datetime import date

from starlette.responses import Response

from soulkeep.api.forgetting import Selection
from soulkeep.api.search import Scope
from soulkeep.errors import SoulError, UsageError
from soulkeep.web.app.visit import Visit, get, post
from soulkeep.web.diffs import Run

_HITS = 20
_WEAK_HITS = 3
_CONDITIONS = ("id", "matching", "person", "source", "since", "until")


def show(visit: Visit) -> Response:
    return visit.page("search", "search")


def search(visit: Visit) -> Response:
    query = visit["query"]
    scope = Scope(mine=bool(visit["mine"]))
    hits = visit.soul.search.messages(query, _HITS, scope, context=1) if query else []
    relevant = [hit for hit in hits if hit.relevant]
    shown = relevant or hits[:_WEAK_HITS]

    def marked(text: str) -> list[Run]:
        return list(map(Run._make, visit.soul.search.highlight(query, text)))

    return visit.fragment("hits", query=query, hits=shown, weak=not relevant, marked=marked)


def _selection(visit: Visit) -> Selection:
    def day(name: str) -> date | None:
        try:
            return date.fromisoformat(visit[name]) if visit[name] else None
        except ValueError:
            raise UsageError("safety.bad_day", value=visit[name]) from None

    ids = (visit["id"],) if visit["id"] else ()
    matching, person, source = (visit[name] or None for name in ("matching", "person", "source"))
    return Selection(ids, matching, person, source, day("since"), day("until"))


def show_preview(visit: Visit) -> Response:
    conditions = {name: visit[name] for name in _CONDITIONS if visit[name]}
    return visit.fragment(
        "forget", found=visit.soul.forgetting.plan(_selection(visit)), conditions=conditions
    )


def erase(visit: Visit) -> Response:
    selection = _selection(visit)
    shown = visit.soul.forgetting.plan(selection)
    if str(shown.messages) != visit["previewed"]:
        raise SoulError("web_app.stale")
    also = tuple(offer.path for place, offer in enumerate(shown.offers) if visit[f"also{place}"])
    done = visit.soul.forgetting.forget(replace(selection, also=also, doubtful=bool(visit["doubtful"])))
    visit.session.clear_private_text()
    visit.session.notify(visit.say("web_app.forget.done", amount=_amount(visit, done.messages, done.claims)))
    if done.still_held:
        places = visit.say("web.comma").join(map(str, done.still_held[:12]))
        visit.session.notify(f"{visit.say('safety.still_held')} {places}")
    return visit.go("search")


def _amount(visit: Visit, messages: int, claims: int) -> str:
    return visit.say(
        "web_app.forget.amount", count=claims, messages=visit.say("web.messages", count=messages)
    )


ROUTES = [
    get("/search", show),
    post("/search", search),
    post("/preview", show_preview),
    post("/forget", erase),
]
