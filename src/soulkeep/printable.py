"""Outside text, made safe for a terminal."""

import re
import unicodedata

# Control characters start terminal escapes; direction overrides can disguise a line.
_UNSAFE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: str) -> str:
    return _UNSAFE.sub("", text)


def one_line(text: str, limit: int = 100) -> str:
    """The text on a single line of at most `limit` characters."""
    line = " ".join(printable(text[: limit * 8]).split())
    return line if len(line) <= limit and len(text) <= limit * 8 else line[: limit - 1].rstrip() + "…"


def display_width(text: str) -> int:
    return sum(2 if unicodedata.east_asian_width(char) in "WF" else 1 for char in text)


def padded(text: str, width: int) -> str:
    return text + " " * max(0, width - display_width(text))
