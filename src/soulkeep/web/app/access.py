"""Lets in only requests from the app's own pages, which carry its token.

The token is the first part of every path. A cookie would also be sent to every other server on localhost.
"""

import secrets

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import PlainTextResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from soulkeep import words

HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; font-src 'self'; img-src 'self'; "
        "connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
    ),
    "Cache-Control": "no-store",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


class AccessGuard:
    def __init__(self, app: ASGIApp, token: str, port: int) -> None:
        self._app = app
        self._token = token
        self._hosts = {f"{name}:{port}".removesuffix(":80") for name in ("127.0.0.1", "localhost")}
        # For starting the browser: other users can read its command line, so what is there works only once.
        self.ticket: str | None = secrets.token_urlsafe(24)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                for name, value in HEADERS.items():
                    headers.setdefault(name, value)
            await send(message)

        words.rewording.set("web_hints")  # for this request, and the threads that it starts
        await (self._refusal_or_redirect(scope) or self._app)(scope, receive, send_with_headers)

    def _refusal_or_redirect(self, scope: Scope) -> Response | None:
        given = scope["path"][1:].partition("/")[0].encode(errors="replace")
        if self._is_same_origin(scope):
            if secrets.compare_digest(given, self._token.encode()):
                return None
            if self.ticket and secrets.compare_digest(given, self.ticket.encode()):
                self.ticket = None
                return RedirectResponse(f"/{self._token}/", 303)
        refusal = "\n\n".join(words.say(language, "web_app.refused") for language in words.LANGUAGES)
        return PlainTextResponse(refusal, 403)

    def _is_same_origin(self, scope: Scope) -> bool:
        headers = Headers(scope=scope)
        host, reads = headers.get("host"), scope["method"] in ("GET", "HEAD")
        if host not in self._hosts:
            return False
        if "origin" in headers or not reads:
            return headers.get("origin") == f"http://{host}"
        from_elsewhere = headers.get("sec-fetch-site", "none") not in ("none", "same-origin")
        return not from_elsewhere or headers.get("sec-fetch-dest") == "document"
