"""What was added: who the person is in each chat, what the agent may read, and removing one."""

from collections import Counter

from starlette.responses import Response

from soulkeep.api import Soul
from soulkeep.api.sources import Source
from soulkeep.printable import one_line
from soulkeep.web.app.context import RequestContext, get, post
from soulkeep.web.app.jobs import Job
from soulkeep.web.app.session import Undo

_AT_ONCE = 30


@get("/sources")
def show(context: RequestContext) -> Response:
    found = sorted(context.soul.sources.list(), key=lambda source: source.personal)[::-1]
    if not found:
        return context.page("add", "add")
    first = context.number("from", 0)
    return context.page(
        "sources",
        "sources",
        sources=[(source, *_people(context.soul, source)) for source in found[first : first + _AT_ONCE]],
        earlier=max(0, first - _AT_ONCE) if first else None,
        later=first + _AT_ONCE if found[first + _AT_ONCE :] else None,
    )


def _people(soul: Soul, source: Source) -> tuple[dict[str, str], str]:
    """Each speaker's label by the value that picks them, and the value of the one who is the person."""
    people = soul.sources.people(source)
    names = Counter(person.name for person in people)
    values = [person.id if person.id and names[person.name] > 1 else person.name for person in people]
    pairs = list(zip(values, people, strict=True))
    labels = {value: p.name if value == p.name else f"{p.name} ({value})" for value, p in pairs}
    return labels, next((value for value, person in pairs if person.mine), "")


@post("/share")
def share(context: RequestContext) -> Response:
    before = context.soul.sources.find(context["id"])
    after = context.soul.sources.change(before.id, share=context.chosen({"share": True, "hide": False}))
    return context.stay(
        context.say(f"web_app.sources.now_{context['choice']}", title=one_line(after.title, 60)),
        Undo(lambda soul: soul.sources.change(before.id, share=before.shared)),
    )


@post("/source")
def correct(context: RequestContext) -> Response:
    before, session = context.soul.sources.find(context["id"]), context.session
    was_me = _people(context.soul, before)[1]
    me = context["me"] if "me" in context.fields and context["me"] != was_me else None
    order = context["date_order"] if context["date_order"] not in ("", before.date_order) else None
    if me is None and order is None:
        return context.stay(context.say("web_app.settings.saved"))

    def work(soul: Soul, job: Job) -> None:
        with session.upkeep.paused():
            soul.sources.change(before.id, me=me, date_order=order, report=job.report)
        session.notify(soul.say("web_app.sources.corrected", title=one_line(before.title, 60)))

    return context.start("sources", work, "analysing")


@post("/remove")
def remove(context: RequestContext) -> Response:
    source, session = context.soul.sources.find(context["id"]), context.session

    def work(soul: Soul, job: Job) -> None:
        with session.upkeep.paused():
            soul.sources.remove(source.id, job.report)
        session.clear_private_text()
        session.notify(soul.say("web_app.sources.removed", title=one_line(source.title, 60)))

    return context.start("sources", work, "analysing")
