"""The values that the tagger of facts marks in a passage. `training/tagger/facts.py` trains it."""

from collections.abc import Iterator, Sequence
from functools import cache
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

import numpy as np

from soulkeep.language.lstm import Floats
from soulkeep.language.tagger.network import Tagger
from soulkeep.language.tagger.tokens import Token, tokens_in

WEIGHTS = Path(__file__).with_name("tagger.npz")
# The first labels. The keys follow.
STANDINGS = ("nothing", "own", "past", "disowned")
_NOTHING, _OWN, _, _DISOWNED, _KEYS = range(len(STANDINGS) + 1)


class Span(NamedTuple):
    start: int
    end: int
    key: str
    key_odds: float
    own: float  # the chance that it holds of the speaker now
    disowned: float  # the chance that it is someone else's, imagined, asked, denied or quoted


@cache
def tagger() -> Tagger:
    return Tagger(WEIGHTS)


def spans_in(passages: Sequence[str]) -> list[list[Span]]:
    read = [tokens_in(passage) for passage in passages]
    scores = iter(tagger().scores([tokens for tokens, _ in read if tokens]))
    return [list(_spans(next(scores), tokens, places)) if tokens else [] for tokens, places in read]


def _spans(scores: Floats, tokens: list[Token], places: list[tuple[int, int]]) -> Iterator[Span]:
    odds = np.exp(scores)
    for part in (odds[:, :_KEYS], odds[:, _KEYS:]):
        part /= part.sum(1, keepdims=True)
    end = 0
    for is_value, run in groupby((odds[:, _NOTHING] < 0.5).tolist()):
        start, end = end, end + len(list(run))
        if is_value:
            mean = odds[start:end].mean(0)
            key = _KEYS + int(mean[_KEYS:].argmax())
            first, last = _whole_words(tokens, start, end - 1)
            chances = mean[[key, _OWN, _DISOWNED]].tolist()
            yield Span(places[first][0], places[last][1], tagger().labels[key], *chances)


def _whole_words(tokens: list[Token], first: int, last: int) -> tuple[int, int]:
    """A value that starts or ends inside a Chinese word takes the rest of it, if that is one character."""
    if tokens[first].is_inside_word and not tokens[first - 1].is_inside_word:
        first -= 1
    following = [token.is_inside_word for token in tokens[last + 1 : last + 3]]
    return first, last + (following in ([True], [True, False]))
