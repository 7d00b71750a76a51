"""Adding conversations: dropped files, a path on this computer, or the agents' own history."""

from pathlib import Path

from starlette.responses import Response

from soulkeep.api import Soul
from soulkeep.api.sources import Options, Outcome, Pasted, Unanswered
from soulkeep.web.app.context import RequestContext, get, post
from soulkeep.web.app.jobs import Job, JobPage

_COUNTS = ("new", "mine", "relabelled")
_MAY_BE_A_JOURNAL = ("sources.unlabelled", "sources.unknown_chat")


@get("/add")
def show(context: RequestContext) -> Response:
    return context.page("add", "add")


@post("/learn")
def start(context: RequestContext) -> Response:
    path, passphrase = context.path("path"), context.fields.get("passphrase")
    uploads = {} if context["hosts"] or path else context.uploads()
    inputs: list[Path | Pasted] = [path] if path else list(uploads.values())
    options, so_far = Options(all_mine=bool(context["all_mine"])), Outcome()

    def work(soul: Soul, job: Job) -> JobPage:
        outcome = soul.sources.add(
            inputs, options, asker=job.ask, ask_passphrase=lambda: passphrase, report=job.report
        )
        for name in _COUNTS:  # each answer starts the job again, and what it stored before is not new then
            setattr(outcome, name, getattr(outcome, name) + getattr(so_far, name))
            setattr(so_far, name, getattr(outcome, name))
        for problem in outcome.problems:
            if problem.question and not job.was_asked(problem.question):
                raise Unanswered(problem.question)
        if outcome.hosts:  # their history is whole up to now, so the finished days can be scored
            soul.rapport.score()
        soul.forge.refresh()
        journals = {
            problem.path
            for problem in outcome.problems
            if problem.reason in [soul.say(key, path=problem.path) for key in _MAY_BE_A_JOURNAL]
        }
        held = [key for key, upload in uploads.items() if upload.name in journals]
        again = {"path": str(path)} if path else {"upload": held}
        values = {"outcome": outcome, "uploads": list(uploads), "path": path}
        return JobPage("learned", {**values, "as_journal": again if journals else None})

    return context.start("add", work)
