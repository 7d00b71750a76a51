"""A small network that judges a sentence: its stance, whether it corrects the agent, and its register.

It averages a two-way LSTM and a linear model. `training/forge/train.py` makes the weights.
"""

from collections.abc import Sequence
from functools import cache
from itertools import chain
from pathlib import Path
from typing import NamedTuple

import numpy as np

from soulkeep.forge.classifier.features import Features, meanings, pieces_of
from soulkeep.forge.classifier.subjects import HABITS, OPPOSITE, ORDERS
from soulkeep.nlp import lstm
from soulkeep.nlp.embeddings import Vectors

WEIGHTS = Path(__file__).with_name("weights.npz")
STANCES = ("none", *sorted(ORDERS | HABITS))
REGISTERS = ("plain", "ceremony", "slang")

_BATCH = 512
_MARGIN = 2
# Training dwells on wordings that mislead the cues, so the network doubts their side more than it should.
_CUE_ODDS = 2


class Verdict(NamedTuple):
    stance: str  # the likeliest, leaving "none" aside
    chances: dict[str, float]  # of every stance, and of every register
    correction: float

    @property
    def chance(self) -> float:
        return self.chances[self.stance]

    def allows(self, stance: str, least: float) -> bool:
        """Whether a stance has that chance, and is clearly likelier than its opposite."""
        chance = self.chances.get(stance, 0)
        return chance >= least and chance > _MARGIN * self.chances.get(OPPOSITE[stance], 0)

    def allowed(self, least: float) -> set[str]:
        if self.chance < least:
            return set()
        return {stance for stance in STANCES[1:] if self.allows(stance, least)}


def judge(sentences: Sequence[Features]) -> list[Verdict]:
    verdicts = []
    for start in range(0, len(sentences), _BATCH):
        heads = np.split(scores(sentences[start : start + _BATCH]), [len(STANCES), len(STANCES) + 2], axis=1)
        stances, corrections, registers = map(_chances, heads)
        for row, sentence in zip(stances, sentences[start : start + _BATCH], strict=True):
            _side_with_cues(row, sentence.cued)
        rows = zip(stances[:, 1:].argmax(axis=1), np.hstack([stances, registers]).tolist(), strict=True)
        verdicts += [
            Verdict(STANCES[best + 1], dict(zip(STANCES + REGISTERS, row, strict=True)), correction)
            for (best, row), correction in zip(rows, corrections[:, 1].tolist(), strict=True)
        ]
    return verdicts


def _side_with_cues(chances: Vectors, cued: set[str]) -> None:
    for stance in cued:
        if stance in STANCES and OPPOSITE[stance] in STANCES:
            pair = [STANCES.index(stance), STANCES.index(OPPOSITE[stance])]
            odds = chances[pair] * (_CUE_ODDS, 1) + 1e-12
            chances[pair] = odds * chances[pair].sum() / odds.sum()


def scores(sentences: Sequence[Features]) -> Vectors:
    weights = _weights()
    order = np.argsort([-len(sentence.words) for sentence in sentences], kind="stable")
    ordered = [sentences[place] for place in order]
    lengths = np.array([len(sentence.words) for sentence in ordered])
    starts, damping = lengths.cumsum() - lengths, lengths[:, None].astype(np.float32) ** -0.5

    row_of: dict[str, int] = {}
    rows = [row_of.setdefault(word, len(row_of)) for sentence in ordered for word in sentence.words]
    meant = meanings(list(row_of))
    sides = np.array([side for sentence in ordered for side in sentence.sides], np.float32)[:, None]

    words = meant @ weights["meaning.weight"].T + _summed("pieces", [pieces_of(word) for word in row_of])
    states = lstm.states(words[rows] + sides * weights["side"], lengths, weights["lstm"])
    in_order = np.maximum.reduceat(states, starts) @ weights["in_order.weight"].T + weights["in_order.bias"]
    leans = words @ weights["lean.weight"].T + weights["lean.bias"]
    turns = np.tanh(states @ weights["turn.weight"].T + weights["turn.bias"])
    in_order += np.add.reduceat(leans[rows] * turns, starts) @ weights["subjects"]

    plain, signed = (meant @ half.T for half in np.split(weights["in_sum.weight"], 2, axis=1))
    in_sum = 2 * np.add.reduceat(plain[rows] + sides * signed[rows], starts)
    in_sum += 3 * _summed("phrases", [sentence.phrases for sentence in ordered])
    in_sum = in_sum * damping + weights["in_sum.bias"]
    in_sum += _summed("phrases", [sentence.cues for sentence in ordered])
    found: Vectors = ((in_order + in_sum) / 2)[np.argsort(order)]
    return found


def _summed(table: str, slots: Sequence[list[int]]) -> Vectors:
    """For each list, the sum of its rows. The last row is zeros, and is added so that no list is empty."""
    weights = _weights()
    sizes = np.array([len(found) + 1 for found in slots])
    rows = weights[f"{table}.weight"][list(chain.from_iterable((*found, -1) for found in slots))]
    sums: Vectors = np.add.reduceat(rows, sizes.cumsum() - sizes, dtype=np.float32)
    return sums * weights[f"{table}.weight.scale"]


def _chances(scored: Vectors) -> Vectors:
    odds = np.exp(scored - scored.max(axis=1, keepdims=True))
    chances: Vectors = odds / odds.sum(axis=1, keepdims=True)
    return chances


@cache
def _weights() -> dict[str, Vectors]:
    with np.load(WEIGHTS) as stored:
        weights = {
            name: values if values.dtype == np.int8 else values.astype(np.float32)
            for name, values in stored.items()
        }
    return {**weights, "lstm": lstm.packed(weights)}
