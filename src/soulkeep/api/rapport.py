"""The sync rate, the agent's style, and how a message reads."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING

from soulkeep import rapport
from soulkeep.api.opening import Part, operation, streaming
from soulkeep.hosts import tone
from soulkeep.keep import Keep
from soulkeep.rapport import Day, Status
from soulkeep.rapport.formula import whole
from soulkeep.rapport.levels import Level, level_names
from soulkeep.rapport.notices import summary_of
from soulkeep.rapport.overview import trend, wording

if TYPE_CHECKING:
    from soulkeep.language.feelings import Feeling

__all__ = ["Day", "Feeling", "Status", "trend", "whole"]


def history(keep: Keep, days: int | None = None) -> list[Day]:
    """Each scored day, oldest first. With `days`, only the latest."""
    rapport.status(keep)  # adopts soulsync's history on a first run
    return rapport.history(keep, days)


def set_style(keep: Keep, style: str) -> Status:
    """Choose "warm" or "humorous", and rewrite the tone that the agent is given."""
    status = rapport.set_style(keep, style.lower())
    tone.update(keep)
    return status


def score(keep: Keep) -> list[Day]:
    """Score the finished days that have no score yet, and return them."""
    days = rapport.catch_up(keep)
    tone.update(keep)
    return days


def levels(keep: Keep) -> dict[Level, str]:
    return level_names(keep, keep.language)


def feel(keep: Keep, text: str) -> Feeling:
    """Classify one text on this machine. Nothing is stored."""
    from soulkeep.rapport.readings import read_texts

    return read_texts(keep, [text])[0]


def feel_batches(keep: Keep, batches: Iterable[Sequence[str]]) -> Iterator[list[Feeling]]:
    """Classify each batch as it arrives. Nothing is stored. A configured model settles the mixed ones."""
    from soulkeep.rapport.readings import read_texts
    from soulkeep.rapport.second_opinion import Referee

    referee = Referee.of(keep)
    return (read_texts(keep, texts, referee) for texts in batches)


def encoding_of(content: bytes) -> str:
    """The encoding of piped texts, from their first bytes."""
    from soulkeep.sources.decoding import guess

    return guess(content).encoding


class Rapport(Part):
    status = operation(rapport.status)
    history = operation(history)
    levels = operation(levels)
    set_style = operation(set_style)
    score = operation(score)
    tone = operation(rapport.tone_guidance)
    summary = operation(summary_of)
    text_values = operation(wording)
    take_welcome = operation(rapport.take_welcome)
    feel = operation(feel)
    feel_batches = streaming(feel_batches)
