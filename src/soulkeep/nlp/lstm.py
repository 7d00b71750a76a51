"""A two-way LSTM in numpy, over many texts at once."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]
Integers = NDArray[np.int64]


def steps(vectors: Floats, lengths: Integers, weights: Floats) -> Iterator[Floats]:
    """The states after each step, as (direction, text, unit), of the texts that are not yet over.

    `vectors` holds the texts' tokens end to end, the longest text first. `weights` is from `packed`.
    """
    size, width = weights.shape[-1], vectors.shape[1]
    ends = lengths.cumsum() - 1
    starts = ends - lengths + 1
    # Each step's input is [token's vector, previous state, 1], so one product gives a whole gate.
    inputs = np.zeros((2, len(lengths), width + size + 1), np.float32)
    inputs[..., -1] = 1
    cells = np.zeros((2, len(lengths), size), np.float32)
    for step in range(lengths[0]):
        live = int(np.count_nonzero(lengths > step))
        inputs[0, :live, :width] = vectors[starts[:live] + step]
        inputs[1, :live, :width] = vectors[ends[:live] - step]
        gates = np.tanh(inputs[:, :live] @ weights)
        # The first three gates were halved in packing, since sigmoid(x) = (1 + tanh(x / 2)) / 2.
        gates[:3] += 1
        gates[:3] *= 0.5
        admit, retain, reveal, candidate = gates
        cells = retain * cells[:, :live] + admit * candidate
        inputs[:, :live, width:-1] = state = reveal * np.tanh(cells)
        yield state


def states(vectors: Floats, lengths: Integers, weights: Floats) -> Floats:
    """One row for each token: the forward state, then the backward one."""
    found = np.empty((len(vectors), 2, weights.shape[-1]), np.float32)
    ends = lengths.cumsum() - 1
    starts = ends - lengths + 1
    for step, (forward, backward) in enumerate(steps(vectors, lengths, weights)):
        found[starts[: len(forward)] + step, 0] = forward
        found[ends[: len(forward)] - step, 1] = backward
    return found.reshape(len(vectors), -1)


def packed(saved: dict[str, Floats]) -> Floats:
    """A torch module's one-layer LSTM, which is named `lstm`, as (gate, direction, input, unit)."""
    directions = []
    for end in ("l0", "l0_reverse"):
        bias = saved[f"lstm.bias_ih_{end}"] + saved[f"lstm.bias_hh_{end}"]
        joined = np.hstack([saved[f"lstm.weight_ih_{end}"], saved[f"lstm.weight_hh_{end}"], bias[:, None]])
        admit, retain, candidate, reveal = np.split(joined.T, 4, axis=1)
        directions.append([admit / 2, retain / 2, reveal / 2, candidate])
    return np.ascontiguousarray(np.swapaxes(np.array(directions), 0, 1))
