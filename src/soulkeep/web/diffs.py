"""Two wordings, with the words that differ marked."""

import re
from difflib import SequenceMatcher
from typing import NamedTuple

_PIECE = re.compile(r"[A-Za-z0-9'’]+|\s+|.", re.DOTALL)
_ALIKE = 0.45  # below this, matching words are chance, and marking them is noise


class Span(NamedTuple):
    text: str
    changed: bool


def compared(old: str, new: str) -> tuple[list[Span], list[Span]]:
    before, after = _PIECE.findall(old), _PIECE.findall(new)
    matcher = SequenceMatcher(str.isspace, before, after)
    if matcher.ratio() < _ALIKE:
        return [Span(old, True)], [Span(new, True)]
    steps = matcher.get_opcodes()
    return (
        [Span("".join(before[i:j]), kind != "equal") for kind, i, j, _, _ in steps if j > i],
        [Span("".join(after[i:j]), kind != "equal") for kind, _, _, i, j in steps if j > i],
    )
