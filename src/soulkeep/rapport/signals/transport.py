"""One request to a Garden, which may be down, slow or not a Garden at all."""

import threading
from concurrent.futures import Future
from typing import Any, NamedTuple
from urllib.parse import urlsplit

from soulkeep.errors import SoulError
from soulkeep.jsontext import parsed
from soulkeep.llm.setup import is_loopback
from soulkeep.printable import one_line

CONNECT_SECONDS = 4
DEADLINE_SECONDS = 8
LARGEST_ANSWER_BYTES = 1_000_000


class GardenError(SoulError):
    """The Garden gave no usable answer."""


class NotSentError(GardenError):
    """No connection was made, so the request certainly did not arrive."""


class Answer(NamedTuple):
    status: int
    fields: dict[str, Any]  # empty unless the body was a JSON object


def ask(address: str, path: str, body: dict[str, Any] | None = None) -> Answer:
    """GET, or POST `body`. Redirects are not followed: the person joined this address and no other."""
    import httpx2

    outcome: Future[Answer] = Future()

    def request() -> None:
        try:
            outcome.set_result(_request(address, path, body))
        except Exception as error:
            outcome.set_exception(error)

    # In a thread, because a server that trickles bytes trips no socket timeout.
    threading.Thread(target=request, daemon=True).start()
    try:
        return outcome.result(DEADLINE_SECONDS)
    except (httpx2.ConnectError, httpx2.ConnectTimeout, httpx2.ProxyError, httpx2.InvalidURL) as error:
        raise NotSentError("signals.unreachable", address=address, reason=one_line(str(error))) from None
    except (TimeoutError, httpx2.TimeoutException):
        raise GardenError("signals.slow", address=address, seconds=DEADLINE_SECONDS) from None
    except (httpx2.HTTPError, OSError, ValueError, ImportError) as error:  # the last two: a bad proxy setting
        raise GardenError("signals.unreachable", address=address, reason=one_line(str(error))) from None


def _request(address: str, path: str, body: dict[str, Any] | None) -> Answer:
    import httpx2

    content = bytearray()
    with (
        httpx2.Client(
            timeout=httpx2.Timeout(DEADLINE_SECONDS, connect=CONNECT_SECONDS),
            trust_env=not is_loopback(urlsplit(address).hostname or ""),
            headers={"User-Agent": "soulkeep", "Accept-Encoding": "identity"},
        ) as http,
        http.stream("POST" if body else "GET", f"{address}/api/{path}", json=body) as response,
    ):
        for chunk in response.iter_raw():
            content += chunk
            if len(content) > LARGEST_ANSWER_BYTES:
                return Answer(response.status_code, {})
    fields = parsed(content)
    return Answer(response.status_code, fields if isinstance(fields, dict) else {})
