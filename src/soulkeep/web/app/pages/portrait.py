"""The live portrait, and changing what it says."""

from typing import cast

from starlette.responses import HTMLResponse, Response

from soulkeep.api.portrait import Verdict, label, wording
from soulkeep.errors import UsageError
from soulkeep.web.app.context import RequestContext, get, post
from soulkeep.web.app.jobs import Job
from soulkeep.web.portrait.view import PortraitView
from soulkeep.web.report import build_report


@get("/")
def show(context: RequestContext) -> Response:
    session = context.session
    if not session.unfinished_jobs() and context.soul.health.is_behind():
        if session.resuming and session.resuming.state == "failed":  # trying again would never end
            session.notify(session.resuming.error)
        else:
            session.resuming = Job(
                session, "./", lambda job: context.soul.health.update(job.report), "resuming"
            )
            return context.page("job", "./", job=session.resuming, state="running")
    book = PortraitView(context.soul)
    return context.page("welcome" if book.report.is_blank else "portrait", "portrait", book=book, live=True)


@get("/report")
def download(context: RequestContext) -> Response:
    share = bool(context["share"])
    name = "soul-report-shared.html" if share else "soul-report.html"
    attached = {"Content-Disposition": f'attachment; filename="{name}"'}
    return HTMLResponse(build_report(context.soul, share=share), headers=attached)


@post("/unread")
def read_the_rest(context: RequestContext) -> Response:
    return context.start("./", lambda job: context.soul.health.update(job.report, extract=True), "analysing")


@post("/answer")
def answer(context: RequestContext) -> Response:
    if not context.soul.portrait.answer(context["key"], context["value"]):
        raise UsageError("web_app.chat.empty")
    return context.stay(context.say("web_app.inbox.decided.confirm"))


@post("/claim")
def decide(context: RequestContext) -> Response:
    choice = cast("Verdict", context["choice"])  # `decide` refuses any other
    # The form asks for a score out of 100, where a bare 1 would be taken for the top of the scale.
    value = f"{context['score']}%" if context["score"] else context["value"]
    made, language = context.soul.portrait.decide(context["id"], choice, value), context.soul.language
    shown = (label(made.before.key, language), wording(made.before, language))
    return context.stay(
        context.say(f"web_app.inbox.decided.{choice}"), lambda soul: soul.portrait.undo(made), shown
    )
