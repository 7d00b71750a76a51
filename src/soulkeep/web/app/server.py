"""The Starlette application, and the server that runs it."""

import secrets
import socket
import threading
import webbrowser
from collections.abc import Callable
from contextlib import suppress
from importlib import import_module

import uvicorn
from starlette.applications import Starlette
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Mount, Route

from soulkeep.errors import SoulError
from soulkeep.web.app.access import AccessGuard
from soulkeep.web.app.context import ROUTES, error_page
from soulkeep.web.app.session import Session
from soulkeep.web.rendering import STATIC

_PAGES = (
    *("common", "portrait", "sources", "inbox", "rules", "search"),
    *("relics", "talk", "persona", "settings", "model", "agents", "backups"),
)
# Named here, since Windows takes these from a registry that other programs change.
_TYPES = {".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml", ".woff2": "font/woff2"}


def application(session: Session, token: str, port: int) -> AccessGuard:
    files = {path.name: path for path in STATIC.iterdir() if path.suffix in _TYPES}

    def missing(request: Request, error: Exception | None = None) -> Response:
        return error_page(session, None, 404)

    def static(request: Request) -> Response:
        if not (path := files.get(request.path_params["name"])):
            return missing(request)
        kept = {"Cache-Control": "private, max-age=86400"}  # the path changes with each launch
        return Response(path.read_bytes(), media_type=_TYPES[path.suffix], headers=kept)

    for name in _PAGES:
        import_module(f"soulkeep.web.app.pages.{name}")
    routes = [Route("/static/{name}", static), *ROUTES]
    app = Starlette(routes=[Mount(f"/{token}", routes=routes)], exception_handlers={404: missing})
    app.state.session = session
    return AccessGuard(app, token, port)


def serve(session: Session, *, port: int = 0, browse: bool, announce: Callable[[str], None]) -> None:
    """Serve until interrupted. `announce` is given the address once requests can be made."""
    try:
        listener = socket.create_server(("127.0.0.1", port))
    except OSError as error:
        raise SoulError("web_app.cannot_listen", port=port, reason=error.strerror) from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    port, token = listener.getsockname()[1], secrets.token_urlsafe(24)
    guard = application(session, token, port)
    config = uvicorn.Config(
        guard,
        lifespan="off",
        ws="none",
        access_log=False,  # it would hold the token
        log_level="error",
        proxy_headers=False,
        server_header=False,
        timeout_graceful_shutdown=3,
    )
    with listener, suppress(KeyboardInterrupt):
        announce(f"http://127.0.0.1:{port}/{token}/")
        if browse:
            address = f"http://127.0.0.1:{port}/{guard.ticket}"
            threading.Thread(target=webbrowser.open, args=(address,), daemon=True).start()
        uvicorn.Server(config).run([listener])
