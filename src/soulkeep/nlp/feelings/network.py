"""The trained model, in numpy: a two-way LSTM over word vectors, plus a linear model of word pairs."""

from collections.abc import Sequence
from functools import cache
from itertools import chain
from pathlib import Path

import numpy as np

from soulkeep.nlp.feelings.tokens import Vocabulary
from soulkeep.nlp.lstm import Floats, Integers, steps

WEIGHTS = Path(__file__).with_name("weights.npz")
PAIR_SLOTS = 1 << 18
BATCH = 256

# Columns of the output.
SENTIMENT = slice(0, 3)
REQUEST = 3
HOSTILE = 4
EMOTION = slice(5, None)


def pair_slots(rows: Integers) -> Integers:
    """A hash of each token with the next. A message's last token pairs with a start mark."""
    following = np.append(rows[1:], 0)
    slots: Integers = ((rows * 1_000_003 + following) * 40_503 >> 7) % PAIR_SLOTS
    return slots


class Network:
    def __init__(self, path: Path) -> None:
        with np.load(path) as saved:
            self.vocabulary = Vocabulary(saved["words"].tobytes().decode().split("\n"))
            self._weights = {name: saved[name] for name in saved.files if name != "words"}

    def scores(self, texts: Sequence[str]) -> Floats:
        """One row of logits for each normalised text."""
        messages = [self.vocabulary.rows(text) for text in texts]
        longest_first = sorted(range(len(messages)), key=lambda index: -len(messages[index]))
        scores = np.empty((len(messages), len(self._weights["output_bias"])), np.float32)
        for start in range(0, len(messages), BATCH):
            batch = longest_first[start : start + BATCH]
            scores[batch] = self._score_batch([messages[index] for index in batch])
        return scores

    def _score_batch(self, messages: list[list[int]]) -> Floats:
        weights = self._weights
        rows = np.fromiter(chain.from_iterable(messages), np.int64)
        lengths = np.array([len(message) for message in messages])
        starts = lengths.cumsum() - lengths
        summary = self._read(rows, lengths)
        hidden = np.maximum(summary @ weights["hidden"] + weights["hidden_bias"], 0)
        scores: Floats = hidden @ weights["output"] + weights["output_bias"]
        votes = weights["word_votes"][rows].astype(np.float32) + weights["pair_votes"][pair_slots(rows)]
        scores[:, SENTIMENT] += np.add.reduceat(votes, starts) / np.sqrt(lengths)[:, None]
        return scores

    def _read(self, rows: Integers, lengths: Integers) -> Floats:
        """Each unit's peak in each message. Messages come longest first."""
        weights = self._weights
        vectors = weights["vectors"][rows] * weights["vector_scales"][rows]
        peaks = np.full((2, len(lengths), weights["gates"].shape[-1]), -1, np.float32)
        for state in steps(vectors, lengths, weights["gates"]):
            live = peaks[:, : state.shape[1]]
            np.maximum(live, state, out=live)
        return np.concatenate(list(peaks), axis=1)


@cache
def shipped_network() -> Network:
    return Network(WEIGHTS)
