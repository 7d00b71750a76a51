"""A trained tagger, in numpy: two layers of two-way LSTM over static embeddings and hashed features."""

import math
from array import array
from collections.abc import Sequence
from itertools import chain
from pathlib import Path

import numpy as np

from soulkeep.language.embeddings import embed
from soulkeep.language.lstm import Floats, states
from soulkeep.language.segment import sentences
from soulkeep.language.tagger.tokens import Token, feature_slots, gate_slots

_PASSAGE = 240  # characters that a tagger reads at once
_MOST_PASSAGES = 25
_BATCH = 256
_TOKENS_KEPT = 30_000


def passages_of(text: str) -> list[str]:
    """The opening of a text as runs of whole sentences, with single spaces."""
    passages = [""]
    for sentence in [text] if len(text) <= _PASSAGE else sentences(text[: _PASSAGE * _MOST_PASSAGES]):
        if len(passages[-1]) + len(sentence) > _PASSAGE:
            passages.append("")
        passages[-1] += f" {sentence[: 2 * _PASSAGE]}"
    return [" ".join(passage.split()) for passage in passages if passage.strip()]


def meanings(tokens: Sequence[Token]) -> Floats:
    return embed([token.word for token in tokens])


class Tagger:
    def __init__(self, path: Path) -> None:
        with np.load(path) as saved:
            self.weights = {name: saved[name] for name in saved.files}
        self.labels: list[str] = self.weights.pop("labels").tolist()
        self._gate: Sequence[float] = array("f", self.weights.pop("gate").astype(np.float32).tobytes())
        self._vectors: dict[Token, Floats] = {}

    def promise(self, passage: str) -> float:
        """A linear model's guess, far cheaper than reading. Below zero, there is seldom anything to find."""
        slots = gate_slots(passage)
        return sum(map(self._gate.__getitem__, slots)) / math.sqrt(len(slots) + 1) + self._gate[-1]

    def scores(self, passages: Sequence[list[Token]]) -> list[Floats]:
        """For each passage, one row of logits a token. No passage may be empty."""
        longest_first = sorted(range(len(passages)), key=lambda index: -len(passages[index]))
        found: dict[int, Floats] = {}
        for start in range(0, len(passages), _BATCH):
            batch = longest_first[start : start + _BATCH]
            found.update(zip(batch, self._read([passages[index] for index in batch]), strict=True))
        return [found[index] for index in range(len(passages))]

    def _read(self, passages: list[list[Token]]) -> list[Floats]:
        weights = self.weights
        lengths = np.array([len(tokens) for tokens in passages])
        first = states(self._vectors_of(list(chain.from_iterable(passages))), lengths, weights["first"])
        both = np.hstack([first, states(first, lengths, weights["second"])])
        return np.split(both @ weights["output"] + weights["output_bias"], lengths.cumsum()[:-1])

    def _vectors_of(self, tokens: list[Token]) -> Floats:
        # Another thread may start the cache afresh meanwhile, so it is replaced and never cleared.
        known = self._vectors = self._vectors if len(self._vectors) < _TOKENS_KEPT else {}
        if new := [token for token in dict.fromkeys(tokens) if token not in known]:
            slots = [feature_slots(token) for token in new]
            rows = np.fromiter(chain.from_iterable(slots), np.int64)
            features = self.weights["features"][rows] * self.weights["feature_scales"][rows]
            summed = np.add.reduceat(features, np.cumsum([0, *map(len, slots[:-1])]))
            known.update(zip(new, summed + meanings(new) @ self.weights["project"], strict=True))
        return np.array([known[token] for token in tokens])
