"""The part of a long text that holds the words that matter."""

import re

from soulkeep.nlp.segment import folded, tokens
from soulkeep.nlp.usage import frequency
from soulkeep.printable import printable

_TOO_COMMON = 1e-3
_STEM = 5


def keywords(query: str) -> list[str]:
    """The query's words, less the very common ones."""
    return [word for word in tokens(query) if frequency(word) < _TOO_COMMON]


def around(text: str, about: str, length: int) -> str:
    """One line of about `length` characters of the text, round the place where it says `about`."""
    line, phrase = " ".join(printable(text).split()), " ".join(about.split()).rstrip("…")
    if len(line) <= length:
        return line
    if phrase and (found := re.search(re.escape(phrase), line, re.IGNORECASE)):
        return _cut(line, found.start() - max(0, length - len(phrase)) // 2, length)
    return best_stretch(line, stems(about), length)


def stems(query: str) -> dict[str, float]:
    return {word[:_STEM]: frequency(word) for word in keywords(query)}


def best_stretch(text: str, sought: dict[str, float], width: int) -> str:
    """The stretch that holds the most of the query's words, the rarer ones counting first."""
    plain = folded(text)
    starts = range(0, len(text) - width + max(1, width // 4), max(1, width // 4))

    def fit(start: int) -> list[float]:
        inner = plain[start + width // 8 * bool(start) : start + width]
        return [
            sum(word in inner for word in sought),
            -min((sought[w] for w in sought if w in inner), default=1),
            start,
        ]

    return _cut(text, max(starts, key=fit) if any(word in plain for word in sought) else 0, width)


def _cut(text: str, start: int, width: int) -> str:
    start = max(0, min(start, len(text) - width))
    end = start + width
    # Half a word at either edge goes, where words have spaces between them.
    if start and (space := text.find(" ", start - 1, start + width // 16)) >= 0:
        start = space + 1
    if end < len(text) and (space := text.rfind(" ", end - width // 16, end + 1)) >= 0:
        end = space
    return "…" * bool(start) + text[start:end].strip() + "…" * (end < len(text))
