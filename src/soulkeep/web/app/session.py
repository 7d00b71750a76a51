"""What the app remembers between requests. It is all in memory, and ends with the process."""

import os
from collections import deque
from typing import TYPE_CHECKING

from soulkeep import words
from soulkeep.api.decisions import Decision
from soulkeep.errors import SoulError
from soulkeep.intake import Pasted
from soulkeep.keep import Keep
from soulkeep.language.printable import one_line

if TYPE_CHECKING:
    from soulkeep.web.app.jobs import Job


class Session:
    def __init__(self, like: Keep, *, passphrase: str | None = None, workspace: bool = False) -> None:
        """Serves the home of `like`; with `workspace`, its workspace too, whatever the environment says."""
        self._home = like.home if like.home_is_named else None
        self._workspace = like.workspace if workspace else None
        self.language = like.language
        self.passphrase = passphrase
        self.page_key: bytes | None = None
        self.model_key_was_typed = False
        self.notices: deque[str] = deque(maxlen=6)  # for the top of the next page
        self.uploads: dict[str, Pasted] = {}  # never on disk, where a protected store would not cover them
        self.jobs: dict[str, Job] = {}
        self.decisions: list[Decision] = []

    def open(self) -> Keep:
        """For one request or job: an open store would block `soul protect`, and belongs to one thread."""
        return Keep(
            self._home,
            passphrase=self.passphrase,
            page_key=self.page_key,
            workspace=self._workspace,
            warn=self.notify,
        )

    def notify(self, text: str) -> None:
        if text not in self.notices:
            self.notices.append(text)

    def take_notices(self) -> list[str]:
        taken, self.notices = self.notices, deque(maxlen=self.notices.maxlen)
        return list(taken)

    def drop_text(self) -> None:
        """Let go of all that quotes the person, after forgetting or locking."""
        self.uploads.clear()
        self.decisions.clear()
        self.jobs = {name: job for name, job in self.jobs.items() if job.state == "running"}

    def explained(self, error: Exception) -> str:
        """The error's sentence. Where that names a flag, the app has one of its own."""
        if not isinstance(error, SoulError):
            if os.environ.get("SOUL_DEBUG"):
                import traceback

                traceback.print_exception(error)
            return words.say(self.language, "core.unexpected", reason=one_line(repr(error), 200))
        own = words.entry(self.language, "web_app.errors").get(error.key)
        return error.with_aside(own.format(**error.values)) if own else error.text(self.language)
