"""The cheap pass: a tiny network that guesses which sentences the encoder would find anything in."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from soulkeep.nlp.passages import Passage, input_of
from soulkeep.nlp.runtime import session, tokenizer

_BATCH = 256


class Guess(NamedTuple):
    """Log-odds."""

    fact: float
    private: float
    rule: float
    foreign: float


def guesses(passages: Sequence[Passage]) -> list[Guess]:
    inputs = [input_of(passage, tokenizer("encoder")) for passage in passages]
    by_length = defaultdict(list)
    for place, seen in enumerate(inputs):
        by_length[len(seen.pieces)].append(place)
    found: dict[int, list[float]] = {}
    for alike in by_length.values():
        for start in range(0, len(alike), _BATCH):
            places = alike[start : start + _BATCH]
            batch = {
                "pieces": [inputs[at].pieces for at in places],
                "roles": [inputs[at].roles for at in places],
            }
            found.update(zip(places, session("prefilter").run(None, batch)[0].tolist(), strict=True))
    return [Guess(*found[place]) for place in range(len(inputs))]
