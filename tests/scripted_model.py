"""An OpenAI-compatible server on loopback that answers from a script.

    with ScriptedModel("Hello", Reply(status=500), lambda request: "...") as model:
        soul("chat", "--say", "hi", env=model.env)
    assert "hi" in model.sent_text

Answers are used in order and the last one repeats.
"""

import json
import threading
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@dataclass
class Reply:
    text: str = ""
    status: int = 200
    delay: float = 0
    body: bytes | None = None  # sent in place of a well-formed answer
    headers: dict = field(default_factory=dict)
    finish: str = "stop"
    tokens: int | None = None  # as the server counts them

    def encoded(self):
        if self.body is not None:
            return self.body
        if self.status != 200:
            return json.dumps({"error": {"message": self.text}}).encode()
        choice = {
            "index": 0,
            "message": {"role": "assistant", "content": self.text},
            "finish_reason": self.finish,
        }
        usage = self.tokens and {"total_tokens": self.tokens}
        return json.dumps({"object": "chat.completion", "choices": [choice], "usage": usage}).encode()


class ScriptedModel:
    """Each answer is a text, a `Reply`, or a function from the request's JSON to either."""

    def __init__(self, *answers):
        self.answers = list(answers)
        self.requests = []  # JSON bodies
        self.headers = []
        self._lock = threading.Lock()
        self._closing = threading.Event()
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.script = self
        self.url = f"http://127.0.0.1:{self._server.server_port}/v1"
        self.env = {"SOUL_MODEL_URL": self.url, "SOUL_MODEL": "scripted"}

    @property
    def sent_text(self):
        return "\n".join(message["content"] for request in self.requests for message in request["messages"])

    def configure(self, monkeypatch):
        """Make this the configured model of the test's own process."""
        for name, value in self.env.items():
            monkeypatch.setenv(name, value)

    def reply_to(self, request, headers):
        with self._lock:
            answer = self.answers[min(len(self.requests), len(self.answers) - 1)]
            self.requests.append(request)
            self.headers.append(headers)
        answer = answer(request) if callable(answer) else answer
        reply = answer if isinstance(answer, Reply) else Reply(answer)
        self._closing.wait(reply.delay)
        return reply

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *error):
        self._closing.set()
        self._server.shutdown()
        self._server.server_close()


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if self.path.endswith("/v1/chat/completions"):
            reply = self.server.script.reply_to(request, self.headers)
        else:
            reply = Reply("no such path", status=404)
        body = reply.encoded()
        if request.get("stream") and reply.status == 200:  # as a host asks for it
            choice = {
                "index": 0,
                "delta": {"role": "assistant", "content": reply.text},
                "finish_reason": "stop",
            }
            chunk = json.dumps({"id": "1", "object": "chat.completion.chunk", "choices": [choice]})
            body, reply.headers = (
                f"data: {chunk}\n\ndata: [DONE]\n\n".encode(),
                {"Content-Type": "text/event-stream"},
            )
        try:
            self.send_response(reply.status)
            for name, value in {
                "Content-Type": "application/json",
                "Content-Length": len(body),
                **reply.headers,
            }.items():
                self.send_header(name, str(value))
            self.end_headers()
            self.wfile.write(body)
        except ConnectionError:
            pass  # the client gave up waiting

    def log_message(self, *arguments):
        pass
