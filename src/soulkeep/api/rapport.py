"""The sync rate, the agent's style, and how a message reads."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING

from soulkeep.api.opening import Part, operation, streaming
from soulkeep.home import Home
from soulkeep.hosts import tone
from soulkeep.rapport import scoring
from soulkeep.rapport.days import Day
from soulkeep.rapport.days import history as scored_days
from soulkeep.rapport.formula import whole
from soulkeep.rapport.levels import level_names
from soulkeep.rapport.notices import summary_of, take_welcome, tone_guidance
from soulkeep.rapport.overview import Status, trend, wording

if TYPE_CHECKING:
    from soulkeep.nlp.feelings import Feeling

__all__ = ["Day", "Feeling", "Status", "trend", "whole"]


def history(home: Home, days: int | None = None) -> list[Day]:
    """Each scored day, oldest first. With `days`, only the latest."""
    scoring.status(home)  # adopts soulsync's history on a first run
    return scored_days(home, days)


def set_style(home: Home, style: str) -> Status:
    """Choose "warm" or "humorous", and rewrite the tone that the agent is given."""
    status = scoring.set_style(home, style.lower())
    tone.update(home)
    return status


def score(home: Home) -> list[Day]:
    """Score the finished days that have no score yet, and return them."""
    days = scoring.catch_up(home)
    tone.update(home)
    return days


def feel(home: Home, text: str) -> Feeling:
    """Classify one text on this machine. Nothing is stored."""
    from soulkeep.rapport.message_feelings import read_texts

    return read_texts(home, [text])[0]


def feel_batches(home: Home, batches: Iterable[Sequence[str]]) -> Iterator[list[Feeling]]:
    """Classify each batch as it arrives. Nothing is stored. A configured model settles the mixed ones."""
    from soulkeep.rapport.message_feelings import read_texts
    from soulkeep.rapport.second_opinion import SecondOpinion

    referee = SecondOpinion.of(home)
    return (read_texts(home, texts, referee) for texts in batches)


def encoding_of(content: bytes) -> str:
    """The encoding of piped texts, from their first bytes."""
    from soulkeep.sources.decoding import guess

    return guess(content).encoding


class Rapport(Part):
    status = operation(scoring.status)
    history = operation(history)
    levels = operation(level_names)
    set_style = operation(set_style)
    score = operation(score)
    tone = operation(tone_guidance)
    summary = operation(summary_of)
    text_values = operation(wording)
    take_welcome = operation(take_welcome)
    feel = operation(feel)
    feel_batches = streaming(feel_batches)
