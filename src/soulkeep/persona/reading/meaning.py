"""The model's chances for a text, under one of its three questions."""

from collections.abc import Iterator
from functools import lru_cache
from typing import Literal

import numpy as np

from soulkeep.language.segment import sentences
from soulkeep.persona.cues import plain
from soulkeep.persona.reading.network import LONGEST, Floats, shipped_network

# messages: what the user's words are. replies: a draft's fault. stories: its stance on a story just told.
Question = Literal["messages", "replies", "stories"]
_STRETCH = 40  # pieces; the model was trained on up to three sentences at a time


def chances(question: Question, text: str) -> dict[str, float]:
    """Each label's highest chance in any stretch of the text. All are 0 for a text with no words."""
    labels = [label.partition(".") for label in shipped_network().labels]
    columns = [place for place, label in enumerate(labels) if label[0] == question]
    highest = np.zeros(len(columns))
    for scores in _scores(plain(text)):
        odds = np.exp(scores[columns] - scores[columns].max())
        highest = np.maximum(highest, odds / odds.sum())
    return {labels[column][2]: float(chance) for column, chance in zip(columns, highest, strict=True)}


@lru_cache(maxsize=512)
def _scores(text: str) -> list[Floats]:
    if not any(char.isalpha() for char in text):
        return []
    return [shipped_network().scores(rows) for rows in _stretches(text)]


def _stretches(text: str) -> Iterator[list[int]]:
    """Whole sentences where they fit."""
    pieces, stretch = shipped_network().pieces, list[str]()
    for sentence in [*sentences(text), None]:
        if stretch and (sentence is None or len(pieces.rows(joined([*stretch, sentence]))) > _STRETCH):
            rows = pieces.rows(joined(stretch))
            starts = range(0, max(1, len(rows) - LONGEST + _STRETCH), _STRETCH)
            yield from (rows[start : start + LONGEST] for start in starts)
            stretch = []
        stretch += [sentence] if sentence else []


def joined(parts: list[str]) -> str:
    return "".join(f"{part} " if part.isascii() else part for part in parts).strip()
