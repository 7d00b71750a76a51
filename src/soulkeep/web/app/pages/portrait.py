"""The live portrait, and changing what it says."""

from typing import cast

from starlette.responses import HTMLResponse, Response

from soulkeep.api.portrait import Verdict
from soulkeep.web.app.context import RequestContext, get, post
from soulkeep.web.portrait.view import PortraitView
from soulkeep.web.report import build_report


def show(context: RequestContext) -> Response:
    book = PortraitView(context.soul)
    return context.page("welcome" if book.report.is_blank else "portrait", "portrait", book=book, live=True)


def download(context: RequestContext) -> Response:
    share = bool(context["share"])
    name = "soul-report-shared.html" if share else "soul-report.html"
    attached = {"Content-Disposition": f'attachment; filename="{name}"'}
    return HTMLResponse(build_report(context.soul, share=share), headers=attached)


def answer(context: RequestContext) -> Response:
    context.soul.portrait.add(context["key"], context["value"])
    return context.go("./#unwritten")


def decide(context: RequestContext) -> Response:
    choice = cast("Verdict", context["choice"])  # `decide` refuses any other
    context.session.decisions.append(context.soul.portrait.decide(context["id"], choice, context["value"]))
    notice = context.say(f"web_app.inbox.decided.{choice}")
    return (
        context.go("./", notice)
        if context["from"] == "portrait"
        else context.go("inbox", notice, decided="1")
    )


ROUTES = [get("/", show), get("/report", download), post("/answer", answer), post("/claim", decide)]
