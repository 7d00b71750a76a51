"""Routes, and what their handlers are given: the form's fields and the `Soul`.

A GET gives a page. A POST gives JSON for `app.js`: somewhere to `go`, some `html` to show, or an `error`.
"""

from collections.abc import Callable
from io import BytesIO
from typing import Any
from urllib.parse import parse_qsl, urlencode

from starlette.concurrency import run_in_threadpool
from starlette.datastructures import QueryParams
from starlette.requests import Request
from starlette.responses import HTMLResponse, JSONResponse, Response
from starlette.routing import Route

from soulkeep import words
from soulkeep.errors import SoulError
from soulkeep.web.app.session import Session
from soulkeep.web.rendering import render

_LARGEST_FORM = 1_000_000
_LOCKED = ("core.locked", "core.wrong_passphrase")


class RequestContext:
    def __init__(self, session: Session, fields: QueryParams) -> None:
        self.session = session
        self.soul = session.soul
        self.fields = fields

    def __getitem__(self, name: str) -> str:
        return self.fields.get(name, "").replace("\r\n", "\n").strip()

    def say(self, key: str, /, **values: object) -> str:
        return self.soul.say(key, **values)

    def page(self, template: str, section: str, /, **values: Any) -> Response:
        waiting = len(self.soul.portrait.waiting()) + len(self.soul.forge.waiting())
        unfinished = [job for job in list(self.session.jobs.values()) if job.state in ("running", "asking")]
        values |= {
            "section": section,
            "waiting": waiting,
            "unfinished": [] if template == "job" else unfinished,
        }
        return HTMLResponse(_page(self.session, template, **values))

    def fragment(self, template: str, /, **values: Any) -> Response:
        return JSONResponse({"html": render(f"app/{template}.html", self.soul.language, **values)})

    def go(self, place: str, notice: str | None = None, **query: str) -> Response:
        if notice:
            self.session.notify(notice)
        return JSONResponse({"go": f"{place}?{urlencode(query)}" if query else place})


Handler = Callable[[RequestContext], Response]


def get(path: str, handler: Handler) -> Route:
    async def endpoint(request: Request) -> Response:
        session: Session = request.app.state.session
        try:
            return await run_in_threadpool(_handle, session, handler, request.query_params)
        except Exception as error:
            if isinstance(error, SoulError) and error.key in _LOCKED:
                return HTMLResponse(_page(session, "unlock"))
            return error_page(
                session, session.error_text(error), 400 if isinstance(error, SoulError) else 500
            )

    return Route(path, endpoint)


def post(path: str, handler: Handler) -> Route:
    async def endpoint(request: Request) -> Response:
        session: Session = request.app.state.session
        try:
            body = await read_body(request, _LARGEST_FORM, SoulError("web_app.too_long"))
            fields = QueryParams(parse_qsl(body.decode(errors="replace"), keep_blank_values=True))
            return await run_in_threadpool(_handle, session, handler, fields)
        except Exception as error:
            return JSONResponse(
                {"error": session.error_text(error)}, 200 if isinstance(error, SoulError) else 500
            )

    return Route(path, endpoint, methods=["POST"])


async def read_body(request: Request, largest: int, too_large: SoulError) -> bytes:
    body = BytesIO()
    async for chunk in request.stream():
        if body.tell() + len(chunk) > largest:
            raise too_large
        body.write(chunk)
    return body.getvalue()


def error_page(session: Session, text: str | None, status: int) -> Response:
    text = text or words.say(session.language, "web_app.no_page")
    return HTMLResponse(_page(session, "trouble", text=text), status)


def _handle(session: Session, handler: Handler, fields: QueryParams) -> Response:
    with session.soul as soul:
        session.language = soul.language
        try:
            return handler(RequestContext(session, fields))
        except SoulError as error:
            if error.key != "core.wrong_passphrase" or not soul.protection.status().can_lock:
                raise
        soul.protection.lock()  # the passphrase was changed from a terminal
        return handler(RequestContext(session, fields))


def _page(session: Session, template: str, /, **values: Any) -> str:
    framed = {"section": None, "waiting": 0, "unfinished": [], "notices": session.take_notices(), **values}
    return render(f"app/{template}.html", session.language, **framed)
