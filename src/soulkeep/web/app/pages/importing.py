"""Adding conversations: uploads, the questions about them, and watching the work."""

import secrets
from pathlib import PurePosixPath

from starlette.requests import Request
from starlette.responses import JSONResponse, RedirectResponse, Response
from starlette.routing import Route

from soulkeep import words
from soulkeep.api import Soul
from soulkeep.api.sources import Options, Outcome, Pasted, Unanswered
from soulkeep.errors import SoulError
from soulkeep.language.printable import one_line
from soulkeep.web.app.context import RequestContext, get, post, read_body
from soulkeep.web.app.jobs import Job, JobPage
from soulkeep.web.app.session import Session

LARGEST_UPLOAD = 1_000_000_000  # it is held in memory


def show(context: RequestContext) -> Response:
    return context.page("add", "add")


async def upload(request: Request) -> Response:
    session: Session = request.app.state.session
    name = one_line(PurePosixPath(request.query_params.get("name", "")).name, 200) or "upload"
    if request.query_params.get("first"):
        session.uploads.clear()
    room = LARGEST_UPLOAD - sum(len(held.data) for held in session.uploads.values())
    try:
        data = await read_body(request, room, SoulError("web_app.too_large", name=name))
    except SoulError as error:
        return JSONResponse({"error": session.error_text(error)})
    session.uploads[key := secrets.token_hex(6)] = Pasted(data, name)
    return JSONResponse({"upload": key})


def uploads_of(context: RequestContext) -> dict[str, Pasted]:
    keys, held = context.fields.getlist("upload"), context.session.uploads
    if not keys or not all(key in held for key in keys):
        raise SoulError("web_app.gone")
    return {key: held[key] for key in keys}


def start(context: RequestContext) -> Response:
    uploads = {} if context["hosts"] else uploads_of(context)
    options, so_far = Options(all_mine=bool(context["all_mine"])), Outcome()

    def work(soul: Soul, job: Job) -> JobPage:
        outcome = soul.sources.add(list(uploads.values()), options, asker=job.ask, report=job.report)
        so_far.new, so_far.mine = so_far.new + outcome.new, so_far.mine + outcome.mine
        for problem in outcome.problems:
            if problem.question and not job.was_asked(problem.question):
                raise Unanswered(problem.question)
        outcome.new, outcome.mine = so_far.new, so_far.mine
        if outcome.hosts:  # their history is whole up to now, so the finished days can be scored
            soul.rapport.score()
        soul.forge.refresh()
        unlabelled = [
            key
            for key, held in uploads.items()
            if any(p.path == held.name and "--all-mine" in p.reason for p in outcome.problems)
        ]
        return JobPage("learned", {"outcome": outcome, "uploads": list(uploads), "unlabelled": unlabelled})

    return context.go("job", id=Job(context.session, "add", work).id)


def _job(context: RequestContext) -> Job:
    if context["id"] not in context.session.jobs:
        raise SoulError("web_app.gone")
    return context.session.jobs[context["id"]]


def watch(context: RequestContext) -> Response:
    job = _job(context)
    if (state := job.state) != "done":
        return context.page("job", job.section, job=job, state=state)
    if isinstance(job.result, str):
        return RedirectResponse(job.result, 303)
    return context.page(job.result.template, job.section, **job.result.values)


def progress(request: Request) -> Response:
    """A job's progress. This opens no store, so it answers while the job is writing."""
    session: Session = request.app.state.session
    job = session.jobs.get(request.query_params.get("id", ""))
    if job is None or job.state != "running":
        return JSONResponse({"running": False})
    labels = words.entry(session.language, "web_app.job.steps")
    label = labels.get(job.step, labels["analysing"])
    return JSONResponse({"running": True, "label": label, "fraction": job.fraction})


def answer(context: RequestContext) -> Response:
    job = _job(context)
    job.answer(None if context["skip"] else context.fields.get("answer", ""))
    return context.go("job", id=job.id)


ROUTES = [
    get("/add", show),
    Route("/upload", upload, methods=["POST"]),
    post("/learn", start),
    get("/job", watch),
    post("/job", answer),
    Route("/progress", progress),
]
