"""What the app remembers between requests. It is all in memory, and ends with the process."""

import os
from collections import deque
from pathlib import Path
from typing import TYPE_CHECKING

from soulkeep import words
from soulkeep.api import Soul
from soulkeep.api.portrait import Decision
from soulkeep.api.sources import Pasted
from soulkeep.errors import SoulError
from soulkeep.language.printable import one_line

if TYPE_CHECKING:
    from soulkeep.web.app.jobs import Job


class Session:
    def __init__(
        self, home: Path | None = None, *, workspace: Path | None = None, passphrase: str | None = None
    ) -> None:
        self.notices: deque[str] = deque(maxlen=6)  # for the top of the next page
        self.uploads: dict[str, Pasted] = {}  # never on disk, where a protected store would not cover them
        self.jobs: dict[str, Job] = {}
        self.decisions: list[Decision] = []
        # Open only during a request or a job, since an open store would block `soul protect`.
        self.soul = Soul(home, workspace=workspace, passphrase=passphrase, warn=self.notify)
        self.language = self.soul.language

    def notify(self, text: str) -> None:
        if text not in self.notices:
            self.notices.append(text)

    def take_notices(self) -> list[str]:
        taken, self.notices = self.notices, deque(maxlen=self.notices.maxlen)
        return list(taken)

    def clear_private_text(self) -> None:
        """Drop the uploads, decisions and finished jobs, after forgetting or locking."""
        self.uploads.clear()
        self.decisions.clear()
        self.jobs = {name: job for name, job in self.jobs.items() if job.state == "running"}

    def error_text(self, error: Exception) -> str:
        """The error in words. The app has its own wording for those that name a command-line flag."""
        if not isinstance(error, SoulError):
            if os.environ.get("SOUL_DEBUG"):
                import traceback

                traceback.print_exception(error)
            return words.say(self.language, "core.unexpected", reason=one_line(repr(error), 200))
        own = words.entry(self.language, "web_app.errors").get(error.key)
        return error.with_aside(own.format(**error.values)) if own else error.text(self.language)
