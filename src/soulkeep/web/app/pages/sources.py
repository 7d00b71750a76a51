"""Adding conversations, and what was added: who the person is in each, and what the agent may read."""

from collections import Counter
from pathlib import Path

from starlette.responses import Response

from soulkeep.api import Soul
from soulkeep.api.sources import Options, Outcome, Pasted, Source, Unanswered
from soulkeep.printable import one_line
from soulkeep.web.app.context import RequestContext, get, post
from soulkeep.web.app.jobs import Job, JobPage

_AT_ONCE = 30
_COUNTS = ("new", "mine", "relabelled")
_MAY_BE_A_JOURNAL = ("sources.unlabelled", "sources.unknown_chat")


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
        lambda soul: soul.sources.change(before.id, share=before.shared),
    )


@post("/source")
def correct(context: RequestContext) -> Response:
    before = context.soul.sources.find(context["id"])
    was_me = _people(context.soul, before)[1]
    me = context["me"] if "me" in context.fields and context["me"] != was_me else None
    order = context["date_order"] if context["date_order"] not in ("", before.date_order) else None
    if me is None and order is None:
        return context.stay(context.say("web_app.settings.saved"))

    def work(job: Job) -> None:
        with context.session.upkeep.paused():
            context.soul.sources.change(before.id, me=me, date_order=order, report=job.report)
        context.notify("web_app.sources.corrected", title=one_line(before.title, 60))

    return context.start("sources", work, "analysing")


@post("/remove")
def remove(context: RequestContext) -> Response:
    source = context.soul.sources.find(context["id"])

    def work(job: Job) -> None:
        with context.session.upkeep.paused():
            context.soul.sources.remove(source.id, job.report)
        context.session.clear_private_text()
        context.notify("web_app.sources.removed", title=one_line(source.title, 60))

    return context.start("sources", work, "analysing")


@get("/add")
def show_form(context: RequestContext) -> Response:
    return context.page("add", "add")


@post("/learn")
def learn(context: RequestContext) -> Response:
    path, passphrase = context.path("path"), context.fields.get("passphrase")
    uploads = {} if context["hosts"] or path else context.uploads()
    inputs: list[Path | Pasted] = [path] if path else list(uploads.values())
    options, so_far = Options(all_mine=bool(context["all_mine"])), Outcome()

    def work(job: Job) -> JobPage:
        outcome = context.soul.sources.add(
            inputs, options, asker=job.ask, ask_passphrase=lambda: passphrase, report=job.report
        )
        for name in _COUNTS:  # each answer starts the job again, and what it stored before is not new then
            setattr(outcome, name, getattr(outcome, name) + getattr(so_far, name))
            setattr(so_far, name, getattr(outcome, name))
        for problem in outcome.problems:
            if problem.question and not job.was_asked(problem.question):
                raise Unanswered(problem.question)
        if outcome.hosts:  # their history is whole up to now, so the finished days can be scored
            context.soul.rapport.score()
        context.soul.forge.refresh()
        journals = {
            problem.path
            for problem in outcome.problems
            if problem.reason in [context.say(key, path=problem.path) for key in _MAY_BE_A_JOURNAL]
        }
        held = [key for key, upload in uploads.items() if upload.name in journals]
        again = {"path": str(path)} if path else {"upload": held}
        values = {"outcome": outcome, "uploads": list(uploads), "path": path}
        return JobPage("learned", {**values, "as_journal": again if journals else None})

    return context.start("add", work)
