"""Routes, and what their handlers are given: the form's fields and the `Soul`.

A GET gives a page. A POST gives JSON for `app.js`: somewhere to `go`, some `html` to show, a `download`, or
an `error`.
"""

import secrets
from collections.abc import Callable, Mapping
from functools import partial
from io import BytesIO
from pathlib import Path
from typing import Any, TypeVar
from urllib.parse import parse_qsl, urlencode

from starlette.concurrency import run_in_threadpool
from starlette.datastructures import QueryParams
from starlette.requests import Request
from starlette.responses import HTMLResponse, JSONResponse, Response
from starlette.routing import Route

from soulkeep import api, words
from soulkeep.api.settings import expanded
from soulkeep.api.sources import Pasted
from soulkeep.errors import SoulError, UsageError
from soulkeep.web.app.jobs import Job, Work
from soulkeep.web.app.session import Action, Session, Undo
from soulkeep.web.rendering import render

_LARGEST_FORM = 1_000_000
_LOCKED = ("core.locked", "core.wrong_passphrase")
# The part of the menu that each page belongs to, where that is not its own name.
_SECTIONS = {
    "./": "portrait",
    "add": "sources",
    **dict.fromkeys(("model", "agents", "backups"), "settings"),
    **dict.fromkeys(("relic", "persona", "leave"), "talk"),
}

_Choice = TypeVar("_Choice")


class RequestContext:
    def __init__(self, session: Session, fields: QueryParams) -> None:
        self.session = session
        self.soul = session.soul
        self.fields = fields
        self._changes = session.upkeep.changes  # read before anything that the page will show

    def __getitem__(self, name: str) -> str:
        return self.fields.get(name, "").replace("\r\n", "\n").strip()

    def say(self, key: str, /, **values: object) -> str:
        return self.soul.say(key, **values)

    def notify(self, key: str, /, **values: object) -> None:
        """Say this on the next page."""
        self.session.notify(self.say(key, **values))

    def number(self, name: str, default: int | None = None) -> int:
        if self[name].isdecimal() and len(self[name]) < 16:
            return int(self[name])
        if self[name] or default is None:
            raise UsageError("web_app.not_a_number", value=self[name][:40])
        return default

    def path(self, name: str) -> Path | None:
        return expanded(self[name]) if self[name] else None

    def chosen(self, choices: Mapping[str, _Choice]) -> _Choice:
        """What the pressed button stands for."""
        if self["choice"] not in choices:
            raise UsageError("web_app.bad_request")
        return choices[self["choice"]]

    def uploads(self) -> dict[str, Pasted]:
        keys, held = self.fields.getlist("upload"), self.session.uploads
        if not keys or not all(key in held for key in keys):
            raise SoulError("web_app.gone")
        return {key: held[key] for key in keys}

    def relic_id(self, name: str = "id") -> str | None:
        """The requested Relic's id, or None for the clone. A path is refused, since the API would open it."""
        if self[name] == api.relics.CLONE:
            return None
        if not any(relic.id == self[name] for relic in self.soul.relics.personas()):
            raise SoulError("web_app.no_relic")
        return self[name]

    def persona(self, name: str = "id") -> "api.relics.Persona":
        return self.soul.relics.find(self.relic_id(name))

    def waiting(self) -> int:
        try:
            return self.soul.portrait.waiting_count() + len(self.soul.forge.waiting())
        except SoulError as error:
            if error.key in _LOCKED:
                raise
            return 0  # the page that restores a damaged store must still open

    def page(self, template: str, place: str, /, **values: Any) -> Response:
        session, section = self.session, place.partition("?")[0]
        undo, session.offered_undo = session.offered_undo, None
        values = {
            "section": _SECTIONS.get(section, section),
            "waiting": self.waiting(),
            "unfinished": [] if template == "job" else session.unfinished_jobs(),
            "undo": undo,
            "changes": self._changes,
            **values,
        }
        return HTMLResponse(_page(session, template, **values))

    def fragment(self, template: str, /, **values: Any) -> Response:
        return JSONResponse({"html": render(f"app/{template}.html", self.soul.language, **values)})

    def go(self, place: str, notice: str | None = None, **query: str) -> Response:
        if notice:
            self.session.notify(notice)
        return JSONResponse({"go": f"{place}?{urlencode(query)}" if query else place})

    def stay(
        self, notice: str | None = None, undo: Action | None = None, listed_as: tuple[str, str] | None = None
    ) -> Response:
        """Show the same page again, brought up to date."""
        if undo:
            self.session.offer_undo(Undo(undo, listed_as))
        return self.go("#", notice)

    def start(self, place: str, work: Work, step: str = "reading", *, stoppable: bool = False) -> Response:
        return self.go("job", id=Job(self.session, place, work, step, stoppable=stoppable).id)

    def download(self, file: Path) -> Response:
        self.session.downloads[key := secrets.token_hex(6)] = (file.name, file.read_bytes())
        return JSONResponse({"download": f"download?id={key}"})


Handler = Callable[[RequestContext], Response]

ROUTES: list[Route] = []  # filled as the modules in `pages` are imported


def get(path: str) -> Callable[[Handler], None]:
    """Serve a page with the decorated handler."""
    return lambda handler: ROUTES.append(Route(path, partial(_answer_get, handler)))


def post(path: str) -> Callable[[Handler], None]:
    """Take a form with the decorated handler."""
    return lambda handler: ROUTES.append(Route(path, partial(_answer_post, handler), methods=["POST"]))


async def _answer_get(handler: Handler, request: Request) -> Response:
    session: Session = request.app.state.session
    try:
        return await run_in_threadpool(_handle, session, handler, request.query_params)
    except Exception as error:
        if isinstance(error, SoulError) and error.key in _LOCKED:
            return HTMLResponse(_page(session, "unlock"))
        return error_page(session, session.error_text(error), 400 if isinstance(error, SoulError) else 500)


async def _answer_post(handler: Handler, request: Request) -> Response:
    session: Session = request.app.state.session
    try:
        body = await read_body(request, _LARGEST_FORM, SoulError("web_app.too_long"))
        fields = QueryParams(parse_qsl(body.decode(errors="replace"), keep_blank_values=True))
        return await run_in_threadpool(_handle, session, handler, fields)
    except Exception as error:
        status = 200 if isinstance(error, SoulError) else 500
        return JSONResponse({"error": session.error_text(error)}, status)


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
    framed = {"section": None, "waiting": 0, "unfinished": [], "undo": None, **values}
    return render(f"app/{template}.html", session.language, notices=session.take_notices(), **framed)
