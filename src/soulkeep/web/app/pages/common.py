"""What every page may ask for: files in and out, a job's progress, the badge, a whole message, and undo."""

import secrets
from pathlib import PurePosixPath
from urllib.parse import quote

from starlette.requests import Request
from starlette.responses import JSONResponse, RedirectResponse, Response
from starlette.routing import Route

from soulkeep import words
from soulkeep.api.sources import Pasted
from soulkeep.errors import SoulError
from soulkeep.printable import one_line, printable
from soulkeep.web.app.context import ROUTES, RequestContext, get, post, read_body
from soulkeep.web.app.jobs import Job
from soulkeep.web.app.session import Session

LARGEST_UPLOAD = 1_000_000_000  # it is held in memory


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
    # Questions and problems are known by the file's name. Readers look only at its last part.
    if namesakes := sum(PurePosixPath(held.name).name == name for held in session.uploads.values()):
        name = f"({namesakes + 1})/{name}"
    session.uploads[key := secrets.token_hex(6)] = Pasted(data, name)
    return JSONResponse({"upload": key})


@get("/download")
def download(context: RequestContext) -> Response:
    if context["id"] not in context.session.downloads:
        raise SoulError("web_app.stale")
    name, content = context.session.downloads.pop(context["id"])
    attached = {"Content-Disposition": f"attachment; filename*=UTF-8''{quote(name)}"}
    return Response(content, media_type="application/octet-stream", headers=attached)


def _job(context: RequestContext) -> Job:
    if context["id"] not in context.session.jobs:
        raise SoulError("web_app.gone")
    return context.session.jobs[context["id"]]


@get("/job")
def watch(context: RequestContext) -> Response:
    job = _job(context)
    if (state := job.state) != "done":
        return context.page("job", job.place, job=job, state=state)
    if isinstance(job.result, str):
        return RedirectResponse(job.result, 303)
    return context.page(job.result.template, job.place, **job.result.values)


def progress(request: Request) -> Response:
    """A job's progress. This opens no store, so it answers while the job is writing."""
    session: Session = request.app.state.session
    job = session.jobs.get(request.query_params.get("id", ""))
    if job is None or job.state != "running":
        return JSONResponse({"running": False})
    labels = words.entry(session.language, "web_app.job.steps")
    label = labels.get(job.step, labels["analysing"])
    return JSONResponse({"running": True, "label": label, "fraction": job.fraction})


@post("/job")
def answer(context: RequestContext) -> Response:
    job = _job(context)
    job.stopped = job.stoppable and bool(context["stop"])
    job.answer(None if context["skip"] else context.fields.get("answer", ""))
    return context.go("job", id=job.id)


@post("/upkeep")
def keep_up(context: RequestContext) -> Response:
    """Pages ask this until it is not `busy`. A job has the store to itself, so they stop asking meanwhile."""
    upkeep = context.session.upkeep
    is_idle = all(job.state != "running" for job in context.session.unfinished_jobs())
    if is_idle and upkeep.is_busy():
        return JSONResponse({"busy": True})
    return JSONResponse({"busy": False, "changes": upkeep.changes, "waiting": context.waiting()})


@post("/message")
def whole_message(context: RequestContext) -> Response:
    said = context.soul.history.why(context["id"]).evidence
    return JSONResponse({"text": "".join(printable(message.text) for message in said[:1])})


@post("/undo")
def undo(context: RequestContext) -> Response:
    if not (found := context.session.undos.get(context["id"])):
        raise SoulError("web_app.stale")
    found.run(context.soul)
    context.session.undos.pop(context["id"], None)
    return context.stay(context.say("web_app.undone"))


ROUTES += [Route("/upload", upload, methods=["POST"]), Route("/progress", progress)]
