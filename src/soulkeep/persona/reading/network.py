"""A multilingual transformer encoder in numpy. Its matrices are stored at four bits a weight."""

from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from soulkeep.persona.reading.pieces import END, START, Pieces

WEIGHTS = Path(__file__).with_name("weights.npz")
LONGEST = 62  # pieces that are read at once
HEADS = 12
# What a weight can be, before its row's scale: the Lloyd-Max levels of a normal distribution.
_UPPER = np.array([0.128, 0.388, 0.657, 0.942, 1.256, 1.618, 2.069, 2.733], np.float32)
LEVELS = np.concatenate([-_UPPER[::-1], _UPPER])
# A byte's two weights, as one item, so that a single look-up unpacks both.
_PAIRS = np.stack([np.repeat(LEVELS, 16), np.tile(LEVELS, 16)], axis=1).view(np.int64).ravel()

Floats = NDArray[np.float32]


class Network:
    def __init__(self, path: Path) -> None:
        with np.load(path) as saved:
            self._saved: dict[str, Any] = {name: _widened(array) for name, array in saved.items()}
        self.labels: list[str] = self._saved["labels"].tolist()
        names = self._saved["pieces"].tobytes().decode().split("\n")
        self.pieces = Pieces(names, self._saved["piece_scores"].tolist())

    def scores(self, rows: list[int]) -> Floats:
        """A logit for each label."""
        saved, index = self._saved, [START, *rows[:LONGEST], END]
        state = _unpacked(saved["words"][index]) * saved["word_scales"][index, None]
        state = _normed(state + saved["places"][: len(index)], saved["first_norm"])
        for layer in range(len(saved["attend"])):
            state = _normed(state + self._attention(state, layer), saved["attention_norm"][layer])
            widened = _gelu(self._through("widen", layer, state))
            state = _normed(state + self._through("narrow", layer, widened), saved["last_norm"][layer])
        scores: Floats = saved["output"] @ state.mean(axis=0) + saved["output_bias"]
        return scores

    def _attention(self, state: Floats, layer: int) -> Floats:
        parts = self._through("attend", layer, state).reshape(len(state), 3, HEADS, -1)
        queries, keys, values = parts.transpose(1, 2, 0, 3)
        fits = queries @ keys.transpose(0, 2, 1) / queries.shape[-1] ** 0.5
        shares = np.exp(fits - fits.max(axis=-1, keepdims=True))
        mixed = (shares / shares.sum(axis=-1, keepdims=True)) @ values
        return self._through("merge", layer, mixed.transpose(1, 0, 2).reshape(state.shape))

    def _through(self, name: str, layer: int, state: Floats) -> Floats:
        # Unpacked afresh each time: that stays in the processor's cache, and 40 MB of floats would not.
        product = (_unpacked(self._saved[name][layer]) @ state.T).T
        result: Floats = product * self._saved[f"{name}_scales"][layer] + self._saved[f"{name}_bias"][layer]
        return result


def _widened(array: NDArray[Any]) -> NDArray[Any]:
    return array.astype(np.float32) if array.dtype == np.float16 else array


def _unpacked(packed: NDArray[np.uint8]) -> Floats:
    return _PAIRS.take(packed, mode="wrap").view(np.float32)


def _normed(state: Floats, norm: Floats) -> Floats:
    centred = state - state.mean(axis=1, keepdims=True)
    normed: Floats = centred / np.sqrt((centred * centred).mean(axis=1, keepdims=True) + 1e-12)
    return normed * norm[0] + norm[1]  # type: ignore[no-any-return]


def _gelu(values: Floats) -> Floats:
    curved: Floats = 0.5 * values * (1 + np.tanh(0.7978846 * (values + 0.044715 * values * values * values)))
    return curved


@cache
def shipped_network() -> Network:
    return Network(WEIGHTS)
