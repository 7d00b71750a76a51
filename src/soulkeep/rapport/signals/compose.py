"""Writing a Signal from fixed phrases. Only a day's kind, its counts and the rate choose among them."""

import random
from collections.abc import Collection
from datetime import UTC
from itertools import product
from typing import Any

from soulkeep import words
from soulkeep.home import Home
from soulkeep.rapport.days import ADOPTED
from soulkeep.rapport.formula import Tally
from soulkeep.rapport.overview import Status, read_status
from soulkeep.rapport.state import new_anonymous_id, shifted

UNKNOWN_DAY = "unknown"


def wordings(language: str, style: str, reason: str, tally: Tally, percent: int) -> list[str]:
    """Every way to say it: how the day went, how things stand, and a hope."""
    phrases = words.entry(language, f"signal_phrases.{style}")
    counted = words.entry(language, "signal_phrases.times")
    times = counted[max(1, min(tally.thanks, len(counted))) - 1]
    days = [
        phrase.format(times=times) for phrase in phrases["days"]["silent" if reason == "decay" else reason]
    ]
    rest = words.entry(language, "signal_phrases.warm") if reason == "confided" else phrases  # no jokes then
    bonds = rest["bonds"]["new" if percent <= 30 else "growing" if percent <= 70 else "close"]
    return list(map(words.entry(language, "tone.space").join, product(days, bonds, rest["hopes"])))


def compose(
    home: Home, avoiding: Collection[str] = (), day: tuple[str, Tally] | None = None
) -> dict[str, Any]:
    """All that is sent. The name is new each time, so that no two Signals can be tied together by it."""
    status = read_status(home)
    choices = wordings(home.language, status.style, *(day or _yesterday(status)), status.percent)
    return {
        "anonymousId": f"Agent #{new_anonymous_id()}",
        "syncRate": status.percent,
        "content": random.choice([text for text in choices if text not in avoiding] or choices),
        "timestamp": home.now().astimezone(UTC).strftime("%Y-%m-%dT%H:%M:00Z"),
    }


def examples(home: Home) -> list[dict[str, Any]]:
    """What would be sent after three kinds of day, for the person to see before joining."""
    return [compose(home, day=(reason, Tally(thanks=2))) for reason in ("thanks", "friction", "confided")]


def _yesterday(status: Status) -> tuple[str, Tally]:
    day = status.latest
    if day and day.reason != ADOPTED and day.date >= shifted(status.today, -1):
        return day.reason, day.tally
    return UNKNOWN_DAY, Tally()
