"""An OpenAI-compatible chat client with a deadline, a budget, bounded retries and errors in plain words."""

import json
import re
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import Any, NamedTuple
from urllib.parse import urlsplit

import httpx2

from soulkeep.llm.budget import Budget, tokens_in
from soulkeep.llm.protocol import ChatMessage, CutOff, ModelError, Rejected, Schema, without_reasoning
from soulkeep.nlp.segment import estimated_tokens
from soulkeep.printable import one_line

ATTEMPTS = 3
FIRST_WAIT_SECONDS = 0.25
LONGEST_WAIT_SECONDS = 10
CONNECT_SECONDS = 10
LARGEST_REPLY_BYTES = 4_000_000
REASONING_TOKENS = 8000  # added to the limit for a model that reasons though asked not to

_PASSING_STATUSES = {408, 429, 500, 502, 503, 504, 529}
_COMPLAINTS = {
    "max_tokens": b"max_completion_tokens",
    "temperature": b"temperature",
    "reasoning_effort": b"reasoning|think",
    "response_format": b"response_format|schema",
}
_REFUSALS = {401: "model.unauthorised", 403: "model.unauthorised", 404: "model.not_found", 429: "model.busy"}
_LESS_COMMON = {"reasoning_effort", "response_format"}
_TOKENS_IN_A_TIMEOUT = 500  # a longer answer gets more time


class _Response(NamedTuple):
    status: int
    body: bytes
    retry_after: str


class _Answer(NamedTuple):
    text: str
    is_cut: bool
    has_reasoned: bool
    tokens: int  # as the server counted them; 0 if it did not
    written: int  # estimated


@dataclass
class _Habits:
    refused: set[str] = field(default_factory=set)
    reasons: bool = False


@cache
def _habits_of(endpoint: str, name: str) -> _Habits:
    """What this process has found out about a model, so that it pays to find out only once."""
    return _Habits()


class ChatClient:
    def __init__(
        self,
        url: str,
        name: str,
        budget: Budget,
        *,
        key: str = "",
        timeout: float = 60,
        use_proxy: bool = True,
        before_sending: Callable[[], None] | None = None,
    ) -> None:
        parts = urlsplit(url)
        path = parts.path.rstrip("/").removesuffix("/chat/completions")
        self.name = name
        self._endpoint = parts._replace(path=f"{path}/chat/completions").geturl()
        # Errors show the address without any password or query.
        self._shown_url = f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{path}"
        self._budget = budget
        self._habits = _habits_of(self._endpoint, name)
        self._key = key
        self._timeout = timeout
        self._use_proxy = use_proxy
        self._before_sending = before_sending

    def complete(
        self,
        messages: Sequence[ChatMessage],
        *,
        max_tokens: int = 512,
        temperature: float = 0.7,
        schema: Schema | None = None,
    ) -> str:
        wishes: dict[str, Any] = {"temperature": temperature, "reasoning_effort": "none"}
        if schema:
            wishes["response_format"] = {
                "type": "json_schema",
                "json_schema": {"name": "answer", "schema": schema},
            }
        had_room = self._habits.reasons
        answer = self._ask(messages, max_tokens, wishes)
        if answer.is_cut and not had_room and (answer.has_reasoned or not answer.text):
            self._habits.reasons = True
            answer = self._ask(messages, max_tokens, wishes)
        if answer.is_cut:
            error = CutOff("model.cut_off", name=self.name)
            error.partial = answer.text
            raise error
        if not answer.text:
            raise ModelError("model.empty_reply", name=self.name)
        return answer.text

    def _ask(self, messages: Sequence[ChatMessage], max_tokens: int, wishes: dict[str, Any]) -> _Answer:
        asked = tokens_in(messages)
        room = self._budget.room(asked + max_tokens)
        limit = max_tokens + (min(room, REASONING_TOKENS) if self._habits.reasons else 0)
        if self._before_sending:
            self._before_sending()
        try:
            response = self._negotiate(messages, limit, wishes)
        except ModelError as error:
            if error.key != "model.unreachable":  # the server may have done the work, and charged for it
                self._budget.count(asked)
            raise
        if response.status != 200:
            raise self._refusal(response)
        answer = self._answer_in(response.body)
        self._budget.count(answer.tokens or asked + (limit if answer.is_cut else answer.written))
        return answer

    def _negotiate(self, messages: Sequence[ChatMessage], limit: int, wishes: dict[str, Any]) -> _Response:
        """Servers differ in the fields that they take. What one refuses is left out from then on."""
        refused = set(self._habits.refused)
        while True:
            fields = {name: wish for name, wish in wishes.items() if name not in refused}
            fields["max_completion_tokens" if "max_tokens" in refused else "max_tokens"] = limit
            request = {"model": self.name, "messages": list(map(dict, messages)), **fields}
            response = self._post_with_retries(
                request, round(self._timeout * max(1, limit / _TOKENS_IN_A_TIMEOUT))
            )
            if response.status == 200:
                self._habits.refused = refused
            if response.status not in (400, 422):
                return response
            named = {
                name for name, cue in _COMPLAINTS.items() if name in fields and re.search(cue, response.body)
            }
            if not (blamed := named or fields.keys() & _LESS_COMMON):
                return response
            refused |= blamed

    def _post_with_retries(self, request: dict[str, Any], seconds: int) -> _Response:
        attempt = 0
        while True:
            wait = FIRST_WAIT_SECONDS * 2**attempt
            attempt += 1
            try:
                response = self._post(request, seconds)
            except httpx2.TimeoutException:
                # Not retried: the person has already waited as long as they said they would.
                raise ModelError("model.timed_out", url=self._shown_url, seconds=seconds) from None
            except (httpx2.HTTPError, httpx2.InvalidURL) as error:
                if attempt == ATTEMPTS:
                    reason = self._safe(str(error) or type(error).__name__)
                    raise ModelError("model.unreachable", url=self._shown_url, reason=reason) from None
            else:
                if response.status not in _PASSING_STATUSES or attempt == ATTEMPTS:
                    return response
                if response.retry_after.isdecimal():
                    wait = min(float(response.retry_after), LONGEST_WAIT_SECONDS)
            time.sleep(wait)

    def _post(self, request: dict[str, Any], seconds: int) -> _Response:
        headers = {"Content-Type": "application/json"}
        if self._key:
            headers["Authorization"] = f"Bearer {self._key}"
        deadline = time.monotonic() + seconds
        timeout = httpx2.Timeout(seconds, connect=min(seconds, CONNECT_SECONDS))
        content = json.dumps(request, ensure_ascii=False).encode(errors="replace")
        body = bytearray()
        with (
            httpx2.Client(timeout=timeout, trust_env=self._use_proxy) as http,
            http.stream("POST", self._endpoint, content=content, headers=headers) as response,
        ):
            for chunk in response.iter_bytes():
                body += chunk
                if len(body) > LARGEST_REPLY_BYTES:
                    raise ModelError("model.bad_reply", url=self._shown_url)
                if time.monotonic() > deadline:  # a trickle never trips the read timeout
                    raise ModelError("model.timed_out", url=self._shown_url, seconds=seconds)
            return _Response(response.status_code, bytes(body), response.headers.get("Retry-After", ""))

    def _answer_in(self, body: bytes) -> _Answer:
        try:
            reply = json.loads(body)
            choice, usage = reply["choices"][0], reply.get("usage") or {}
            message = choice["message"]
            content = message.get("content") or ""
            if isinstance(content, list):
                content = "".join(part["text"] for part in content if part["type"] == "text")
            text = without_reasoning(content)
            thoughts = str(message.get("reasoning_content") or message.get("reasoning") or "")
            is_counted = (usage.get("completion_tokens_details") or {}).get("reasoning_tokens")
            tokens = usage.get("total_tokens") or usage.get("prompt_tokens", 0) + usage.get(
                "completion_tokens", 0
            )
            return _Answer(
                text.encode(errors="replace").decode(),
                is_cut=choice.get("finish_reason") in ("length", "content_filter"),
                has_reasoned=bool(thoughts or is_counted or text != content.strip()),
                tokens=min(max(0, int(tokens)), LARGEST_REPLY_BYTES),
                written=estimated_tokens(thoughts + content),
            )
        except (ValueError, LookupError, TypeError, AttributeError, OverflowError, RecursionError):
            raise ModelError("model.bad_reply", url=self._shown_url) from None

    def _refusal(self, response: _Response) -> ModelError:
        try:
            error = json.loads(response.body)["error"]
            reason = str(error["message"] if isinstance(error, dict) else error)
        except (ValueError, LookupError, TypeError, RecursionError):
            reason = response.body.decode(errors="replace")
        return (Rejected if response.status in (400, 413, 422) else ModelError)(
            _REFUSALS.get(response.status, "model.refused"),
            url=self._shown_url,
            name=self.name,
            reason=f"HTTP {response.status} {self._safe(reason)}".strip(),
        )

    def _safe(self, reason: str) -> str:
        """Some servers repeat the key in their complaint."""
        return one_line(reason.replace(self._key, "***") if self._key else reason, 200)
