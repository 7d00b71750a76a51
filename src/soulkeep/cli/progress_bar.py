"""A one-line progress bar on a terminal's standard error."""

import sys
import time
from collections.abc import Callable

_WIDTH = 24
_SECONDS_BETWEEN_DRAWS = 0.1


class ProgressBar:
    """Called with each step's progress. It is hidden for quick work, and if there is no terminal."""

    def __init__(self, label: Callable[[str], str]) -> None:
        self._label = label
        self._on_terminal = sys.stderr.isatty()
        self._drawn_at = time.monotonic()
        self._length = 0

    def __call__(self, step: str, done: int, total: int) -> None:
        if not self._on_terminal or time.monotonic() - self._drawn_at < _SECONDS_BETWEEN_DRAWS:
            return
        share = min(1.0, done / total) if total else 0.0
        filled = round(share * _WIDTH)
        self._draw(f"{'█' * filled}{'░' * (_WIDTH - filled)} {share:4.0%}  {self._label(step)}")

    def clear(self) -> None:
        if self._length:
            self._draw("")

    def _draw(self, line: str) -> None:
        # Twice the length covers wide characters.
        sys.stderr.write(f"\r{' ' * min(79, self._length * 2)}\r{line}")
        sys.stderr.flush()
        self._drawn_at, self._length = time.monotonic(), len(line)
