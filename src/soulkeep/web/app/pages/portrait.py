"""The live portrait, and changing what it says."""

from typing import cast

from starlette.responses import HTMLResponse, Response

from soulkeep.api.portrait import Verdict
from soulkeep.web.app.visit import Visit, get, post
from soulkeep.web.portrait.book import Book
from soulkeep.web.report import build_report


def show(visit: Visit) -> Response:
    book = Book(visit.soul)
    return visit.page("welcome" if book.report.is_blank else "portrait", "portrait", book=book, live=True)


def download(visit: Visit) -> Response:
    share = bool(visit["share"])
    name = "soul-report-shared.html" if share else "soul-report.html"
    attached = {"Content-Disposition": f'attachment; filename="{name}"'}
    return HTMLResponse(build_report(visit.soul, share=share), headers=attached)


def answer(visit: Visit) -> Response:
    visit.soul.portrait.add(visit["key"], visit["value"])
    return visit.go("./#unwritten")


def decide(visit: Visit) -> Response:
    choice = cast("Verdict", visit["choice"])  # `decide` refuses any other
    visit.session.decisions.append(visit.soul.portrait.decide(visit["id"], choice, visit["value"]))
    notice = visit.say(f"web_app.inbox.decided.{choice}")
    return visit.go("./", notice) if visit["from"] == "portrait" else visit.go("inbox", notice, decided="1")


ROUTES = [get("/", show), get("/report", download), post("/answer", answer), post("/claim", decide)]
