"""The layout that WeChat's and QQ's text exports share: a header, the body, a blank line."""

import re
from collections.abc import Iterable, Iterator
from datetime import datetime
from itertools import pairwise
from typing import NamedTuple

from soulkeep.sources import Source

_HEADER = re.compile(r"(\d{4})[-/](\d\d?)[-/](\d\d?)\s+(\d\d?):(\d\d):(\d\d)\s+(\S.*)")


class Entry(NamedTuple):
    time: datetime
    name: str
    body: list[str]


def header(line: str) -> Entry | None:
    if not (found := _HEADER.fullmatch(line)):
        return None
    year, month, day, hour, minute, second = map(int, found.groups()[:6])
    try:
        return Entry(datetime(year, month, day, hour, minute, second), found[7].strip(), [])
    except ValueError:
        return None


def is_spaced(source: Source) -> bool:
    """Whether blank lines come before headers. If so, a header without one was pasted into a message."""
    above = [before for before, line in pairwise(["", *source.head_lines]) if header(line)][1:]
    return not above or not all(map(str.strip, above))


def entries(lines: Iterable[str], spaced: bool = True) -> Iterator[Entry]:
    current, after_blank = None, True
    for line in lines:
        if (after_blank or not spaced or current is None) and (entry := header(line)):
            if current:
                yield current
            current = entry
        elif current:
            current.body.append(line)
        after_blank = not line.strip()
    if current:
        yield current
