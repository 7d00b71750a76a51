"""The marked block through which the sync rate's tone reaches an agent. The forge leaves it alone."""

import re
from typing import NamedTuple

# Hermes drops a whole file whose HTML comments hold "ignore", "override", "system", "secret" or "hidden".
START = "<!-- soulkeep:tone -->"
END = "<!-- /soulkeep:tone -->"

_BLOCK = re.compile(rf"{START}(?:(?!{START}).)*?{END}(?:\r?\n)?", re.DOTALL)
_ENDS_A_LINE = re.compile(r"(?<=[^\r\n\ufeff])\r?\n\Z")


class Split(NamedTuple):
    body: str
    block: str  # with its markers and the line break that sets it apart; empty if there is none
    at: int  # where in `body` it stood


def split(text: str) -> Split:
    """Take the block out. `put_back(*split(text))` is `text` again."""
    found = _BLOCK.search(text)
    if not found:
        return Split(text, "", len(text))
    start, end = found.span()
    # A block that ends the file with no line break of its own takes the one before it.
    if found[0].endswith(END) and (gap := _ENDS_A_LINE.search(text[:start])):
        start = gap.start()
    return Split(text[:start] + text[end:], text[start:end], start)


def put_back(body: str, block: str, at: int) -> str:
    if _at_line_start(body[:at]):
        block = block.lstrip("\r\n")
    return body[:at] + block + body[at:]


def with_tone(text: str, tone: str) -> str:
    """The text with `tone` as its block: where the old one stood, else at the end."""
    body, _, at = split(text)
    newline = "\r\n" if "\r\n" in text else "\n"
    block = newline.join([START, *tone.replace(START, "").replace(END, "").strip().splitlines(), END])
    is_last_line = at == len(body) and not _at_line_start(body)
    return put_back(body, newline + block if is_last_line else block + newline, at)


def _at_line_start(before: str) -> bool:
    return before[-1:] in ("", "\r", "\n", "\ufeff")
