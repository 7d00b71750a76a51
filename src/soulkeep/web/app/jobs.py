"""Background jobs, whose progress the page polls.

A job that has a question stops, and restarts with the answer, so that it never holds the store while waiting.
"""

import secrets
import threading
from collections.abc import Callable
from contextvars import copy_context
from typing import Any, Literal, NamedTuple

from soulkeep.api.sources import Question, Unanswered
from soulkeep.errors import SoulError
from soulkeep.web.app.session import Session

_KEPT = 4  # finished jobs, which may hold their uploads


class JobPage(NamedTuple):
    template: str
    values: dict[str, Any]


class Job:
    def __init__(
        self, session: Session, place: str, work: "Work", step: str = "reading", *, stoppable: bool = False
    ) -> None:
        """`place` is the page that it was started from. A `stoppable` job loses nothing if it ends early."""
        self.id = secrets.token_hex(6)
        self.place = place
        self.stoppable = stoppable
        self.stopped = False
        self.state: Literal["running", "asking", "done", "failed"] = "running"
        self.step = step
        self.fraction: float | None = None
        self.question: Question | None = None
        self.result: JobPage | str = ""
        self.error = ""
        self._answers: dict[tuple[str, str], str | None] = {}
        self._session = session
        self._work = work
        for old in [job for job in session.jobs.values() if job.state != "running"][:-_KEPT]:
            session.jobs.pop(old.id, None)
        session.jobs[self.id] = self
        self._start()

    def report(self, step: str, done: int, total: int) -> None:
        if self.stopped:
            raise SoulError("web_app.job.stopped")
        self.step, self.fraction = step, min(1, done / total) if total else None

    def ask(self, question: Question) -> str | None:
        return self._answers.get((question.topic, question.path))

    def was_asked(self, question: Question) -> bool:
        return (question.topic, question.path) in self._answers

    def answer(self, value: str | None) -> None:
        """Answer the job's question and restart it. None skips the file."""
        if self.state == "asking" and self.question:
            self._answers[self.question.topic, self.question.path] = value
            self._start()

    def _start(self) -> None:
        self.state, self.fraction = "running", None
        threading.Thread(target=copy_context().run, args=(self._run,), daemon=True).start()

    def _run(self) -> None:
        try:
            with self._session.soul:
                self.result = self._work(self) or self.place
            self.state = "done"
        except Exception as error:
            if isinstance(error, Unanswered) and not self.was_asked(error.question):
                self.question, self.state = error.question, "asking"
            else:
                self.error, self.state = self._session.error_text(error), "failed"


# Gives a page to show or an address to go to. With neither, the job's own place is shown.
Work = Callable[[Job], JobPage | str | None]
