"""A completion from the user's own model, through OpenClaw's one route that leaves no transcript."""

import os
import subprocess
from collections.abc import Callable, Sequence
from pathlib import Path

from soulkeep.llm.budget import Budget, tokens_in
from soulkeep.llm.protocol import ChatMessage, ModelError, json_in, without_reasoning
from soulkeep.nlp.segment import estimated_tokens
from soulkeep.printable import one_line

_START_UP_SECONDS = 30


class OpenClawModel:
    def __init__(
        self, program: str, timeout: float, budget: Budget, before_sending: Callable[[], None]
    ) -> None:
        self._program = program
        self._timeout = timeout + _START_UP_SECONDS
        self._budget = budget
        self._before_sending = before_sending

    def complete(self, messages: Sequence[ChatMessage], *, max_tokens: int = 512, **ignored: object) -> str:
        if self._program.lower().endswith((".cmd", ".bat")):  # cmd.exe would read the prompt as commands
            raise ModelError("model.host_failed", reason=self._program)
        self._budget.room(tokens_in(messages) + max_tokens)
        self._before_sending()
        self._budget.count(tokens_in(messages))
        prompt = "\n\n".join(f"[{message['role']}]\n{message['content']}" for message in messages)
        # It is a Node script, and a scheduler's PATH may not have the Node that lies beside it.
        path = os.pathsep.join([str(Path(self._program).parent), os.environ.get("PATH", "")])
        try:
            done = subprocess.run(
                [self._program, "infer", "model", "run", "--json", f"--prompt={prompt}\n\n[assistant]"],
                stdin=subprocess.DEVNULL,
                capture_output=True,
                encoding="utf-8",
                errors="replace",
                timeout=self._timeout,
                env={**os.environ, "PATH": path},
                check=False,
            )
        except (OSError, ValueError, subprocess.TimeoutExpired) as error:
            raise ModelError("model.host_failed", reason=type(error).__name__) from None
        try:
            reply = str(json_in(done.stdout[done.stdout.find("{") :])["outputs"][0]["text"])
        except (TypeError, LookupError):
            raise ModelError("model.host_failed", reason=one_line(done.stderr[-300:], 300)) from None
        self._budget.count(estimated_tokens(reply))
        return without_reasoning(reply)
