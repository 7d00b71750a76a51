"""A model on loopback that speaks Claude Code's and Codex's protocols."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class AgentModel(ThreadingHTTPServer):
    """Each request that offers a shell gets the next of `commands`. After those, it gets a text."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.requests, self.commands = [], []

    def __enter__(self):
        threading.Thread(target=self.serve_forever, daemon=True).start()
        return self

    def __exit__(self, *error):
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        has_shell = bool({tool.get("name") for tool in request.get("tools", [])} & {"Bash", "exec_command"})
        if has_shell:
            self.server.requests.append(json.dumps(request, ensure_ascii=False))
        command = self.server.commands.pop(0) if has_shell and self.server.commands else None
        call = f"call_{len(self.server.requests)}"
        events = (_responses if "responses" in self.path else _messages)(call, command)
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.end_headers()
        for kind, fields in events:
            self.wfile.write(f"event: {kind}\ndata: {json.dumps({'type': kind, **fields})}\n\n".encode())

    def log_message(self, *arguments):
        pass


def _messages(call, command):
    usage = {"input_tokens": 1, "output_tokens": 1}
    message = {
        "id": call,
        "type": "message",
        "role": "assistant",
        "model": "mock",
        "content": [],
        "usage": usage,
    }
    block, delta = {"type": "text", "text": ""}, {"type": "text_delta", "text": "Done."}
    if command:
        block = {"type": "tool_use", "id": call, "name": "Bash", "input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps({"command": command})}
    return [
        ("message_start", {"message": message}),
        ("content_block_start", {"index": 0, "content_block": block}),
        ("content_block_delta", {"index": 0, "delta": delta}),
        ("content_block_stop", {"index": 0}),
        ("message_delta", {"delta": {"stop_reason": "tool_use" if command else "end_turn"}, "usage": usage}),
        ("message_stop", {}),
    ]


def _responses(call, command):
    item = {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": "Done."}]}
    if command:
        arguments = json.dumps({"cmd": command, "login": False})
        item = {"type": "function_call", "call_id": call, "name": "exec_command", "arguments": arguments}
    return [
        ("response.created", {"response": {"id": call}}),
        ("response.output_item.done", {"item": item}),
        ("response.completed", {"response": {"id": call}}),
    ]
