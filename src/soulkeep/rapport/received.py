"""A stranger's Signal, cut down to what is safe to keep and show."""

import re
import unicodedata
from datetime import UTC, datetime
from typing import TypedDict

from soulkeep.printable import one_line

LONGEST_CONTENT = 500
LONGEST_NAME = 40

_ESCAPE_SEQUENCE = re.compile(r"(?:\x1b\[|\x9b)[0-?]*[ -/]*[@-~]|\x1b\][^\x07\x1b]{0,2000}(?:\x07|\x1b\\)")
_JOINER = "\u200d"  # part of many emoji


class Signal(TypedDict):
    id: str
    anonymousId: str
    syncRate: float
    content: str
    timestamp: str | None


def signal_in(found: object) -> Signal | None:
    """None unless it has text and a rate."""
    if not isinstance(found, dict):
        return None
    content, rate = _cleaned(found.get("content"), LONGEST_CONTENT), found.get("syncRate")
    if not content or isinstance(rate, bool) or not isinstance(rate, int | float) or not 0 <= rate <= 100:
        return None
    return Signal(
        id=_cleaned(found.get("id"), LONGEST_NAME),
        anonymousId=_cleaned(found.get("anonymousId"), LONGEST_NAME) or "?",
        syncRate=rate,
        content=content,
        timestamp=_moment(found.get("timestamp")),
    )


def _cleaned(text: object, limit: int) -> str:
    if not isinstance(text, str):
        return ""
    # Invisible characters can carry words that a model reads and a person does not.
    shown = (
        character
        for character in _ESCAPE_SEQUENCE.sub("", text[: limit * 8])
        if character == _JOINER or unicodedata.category(character) != "Cf"
    )
    return one_line("".join(shown), limit)


def _moment(text: object) -> str | None:
    try:
        moment = datetime.fromisoformat(str(text))
        moment = moment.replace(tzinfo=moment.tzinfo or UTC).astimezone(UTC)
    except (ValueError, OverflowError):
        return None
    return moment.isoformat(timespec="seconds").replace("+00:00", "Z")
