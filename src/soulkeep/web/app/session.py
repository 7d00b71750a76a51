"""What the app remembers between requests. It is all in memory, and ends with the process."""

import os
import secrets
from collections import deque
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from soulkeep import words
from soulkeep.api import Soul
from soulkeep.api.sources import Pasted
from soulkeep.errors import SoulError
from soulkeep.printable import one_line
from soulkeep.web.app.upkeep import Upkeep

if TYPE_CHECKING:
    from soulkeep.web.app.jobs import Job

Action = Callable[[Soul], object]


class Undo(NamedTuple):
    run: Action
    listed_as: tuple[str, str] | None = None  # a label and a text, for the inbox's list of decisions


class Session:
    def __init__(
        self, home: Path | None = None, *, workspace: Path | None = None, passphrase: str | None = None
    ) -> None:
        self.notices: deque[str] = deque(maxlen=6)  # for the next page
        self.uploads: dict[str, Pasted] = {}  # never on disk, where a protected store would not cover them
        self.downloads: dict[str, tuple[str, bytes]] = {}  # each is fetched once
        self.jobs: dict[str, Job] = {}
        self.undos: dict[str, Undo] = {}
        self.offered_undo: str | None = None  # beside the next page's notices
        self.resuming: Job | None = None
        # Open only during a request or a job, since an open store would block `soul protect`.
        self.soul = Soul(home, workspace=workspace, passphrase=passphrase, warn=self.notify)
        self.language = self.soul.language
        self.upkeep = Upkeep(self.soul, lambda error: self.notify(self.error_text(error)))

    def notify(self, text: str) -> None:
        if text not in self.notices:
            self.notices.append(text)

    def take_notices(self) -> list[str]:
        taken, self.notices = self.notices, deque(maxlen=self.notices.maxlen)
        return list(taken)

    def offer_undo(self, undo: Undo) -> None:
        self.offered_undo = secrets.token_hex(6)
        self.undos[self.offered_undo] = undo

    def unfinished_jobs(self) -> list["Job"]:
        return [job for job in list(self.jobs.values()) if job.state in ("running", "asking")]

    def clear_private_text(self) -> None:
        """Drop the files, undos and finished jobs, after forgetting, restoring or locking."""
        for held in (self.uploads, self.downloads, self.undos):
            held.clear()
        self.jobs = {name: job for name, job in self.jobs.items() if job.state == "running"}

    def error_text(self, error: Exception) -> str:
        if isinstance(error, SoulError):
            return error.text(self.language)
        if os.environ.get("SOUL_DEBUG"):
            import traceback

            traceback.print_exception(error)
        return words.say(self.language, "core.unexpected", reason=one_line(repr(error), 200))
