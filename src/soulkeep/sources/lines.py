"""Helpers for the formats that are lines of text."""

import re
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

from soulkeep.sources.source import Source

T = TypeVar("T")

_TITLE_LINES = 4
_ANOTHER_FORMAT = re.compile(r'\s*[{"]|.*[,;\t]"')
_LABELLED = re.compile(r"[^:：]{1,60}(?:: |：)")


def opening_lines(source: Source) -> Iterator[str]:
    """The lines at which a chat could begin: the first, and those under a title that someone added."""
    labelled = 0
    for line in [line for line in source.head_lines if line.strip()][: _TITLE_LINES + 1]:
        yield line
        labelled += bool(_LABELLED.match(line))
        if labelled > 1 or _ANOTHER_FORMAT.match(line):
            return


class Lookahead:
    """Lines, with a view of those to come."""

    def __init__(self, lines: Iterable[str]) -> None:
        self._lines = iter(lines)
        self._ahead: deque[str] = deque()
        self.number = 0  # of the line last taken

    def __iter__(self) -> "Lookahead":
        return self

    def __next__(self) -> str:
        line = self._ahead.popleft() if self._ahead else next(self._lines)
        self.number += 1
        return line

    def peek(self, distance: int = 0) -> str | None:
        while len(self._ahead) <= distance:
            if (line := next(self._lines, None)) is None:
                return None
            self._ahead.append(line)
        return self._ahead[distance]

    def take(self, count: int) -> list[str]:
        return [next(self) for _ in range(count)]


def blocks(lines: Iterable[str], opening: Callable[[str], T | None]) -> Iterator[tuple[int, T, list[str]]]:
    """For each line that opens a block: its number, what `opening` made of it, and the lines that follow."""
    block: tuple[int, T, list[str]] | None = None
    for number, line in enumerate(lines, 1):
        if found := opening(line):
            if block:
                yield block
            block = (number, found, [])
        elif block:
            block[2].append(line)
    if block:
        yield block
