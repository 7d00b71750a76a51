"""Looking for new rules and proposals. It can take seconds, so no page waits for it."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import copy_context

from soulkeep.api import Soul

_SHOWN = ("proposed", "active", "held")


class Upkeep:
    def __init__(self, soul: Soul, on_error: Callable[[Exception], None]) -> None:
        self.changes = 0  # how many runs have found something; a page that saw fewer is out of date
        self._soul = soul
        self._on_error = on_error
        self._edition: object = None
        self._running = threading.Lock()

    def is_busy(self) -> bool:
        """Whether a run is under way. If anything has changed since the last, this starts one."""
        if self._running.locked():
            return True
        if (edition := self._soul.forge.edition()) == self._edition:
            return False
        if self._running.acquire(blocking=False):
            self._edition = edition
            threading.Thread(target=copy_context().run, args=(self._run,), daemon=True).start()
        return True

    @contextmanager
    def paused(self) -> Iterator[None]:
        """For erasing: a run must not write back words that it read before they went."""
        with self._running:
            yield
            self._edition = None

    def _run(self) -> None:
        try:
            with self._soul as soul:
                before = soul.rules.list(statuses=_SHOWN, look=False), soul.forge.waiting()
                self.changes += before != (soul.rules.list(statuses=_SHOWN), soul.forge.refresh())
        except Exception as error:
            self._on_error(error)
        finally:
            self._running.release()
