"""The tagger in torch, and its training loop."""

import argparse
import random
import time
from collections import defaultdict
from collections.abc import Callable, Sequence
from itertools import chain
from pathlib import Path

import numpy as np
import torch
from scipy import sparse
from sklearn.linear_model import LogisticRegression
from torch import nn
from torch.nn import functional

from soulkeep.language.embeddings import DIMENSIONS
from soulkeep.language.lstm import packed
from soulkeep.language.tagger.network import meanings
from soulkeep.language.tagger.tokens import GATE_SLOTS, SLOTS, Token, feature_slots, gate_slots

BATCH = 64
MOST_TOKENS = 64
MOST_FEATURES = 16

Marked = list[tuple[Token, int, int]]  # each token with two labels
Loss = Callable[[torch.Tensor, torch.Tensor, torch.Tensor], torch.Tensor]  # of scores and those labels


def options_for(description: str, output: Path, rounds: int) -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=description, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--output", type=Path, default=output)
    parser.add_argument("--rounds", type=int, default=rounds)
    parser.add_argument("--tune", action="store_true")
    return parser.parse_args()


class Model(nn.Module):
    def __init__(self, labels: Sequence[str], width: int, state: int) -> None:
        super().__init__()
        torch.manual_seed(1)
        self.labels = labels
        self.features = nn.Embedding(SLOTS + 1, width, padding_idx=SLOTS, sparse=True)
        nn.init.zeros_(self.features.weight)
        self.project = nn.Linear(DIMENSIONS, width, bias=False)
        nn.init.normal_(self.project.weight, std=0.4)
        self.layers = nn.ModuleList(
            nn.ModuleDict({"lstm": nn.LSTM(size, state, batch_first=True, bidirectional=True)})
            for size in (width, 2 * state)
        )
        self.output = nn.Linear(4 * state, len(labels))
        # Each distinct token has a number, and a row in these.
        self.numbers: dict[Token, int] = {}
        self.slots = torch.zeros(0, MOST_FEATURES, dtype=torch.long)
        self.meanings = torch.zeros(0, DIMENSIONS)

    def forward(self, numbers: torch.Tensor) -> torch.Tensor:
        distinct, places = numbers.unique(return_inverse=True)
        features = self.features(self.slots[distinct])
        parts = (features[:, :2].sum(1), features[:, 2:].sum(1), self.project(self.meanings[distinct]))
        # Hiding which word it is makes the tagger lean on meaning and context, as it must for unseen words.
        vectors = sum(
            functional.embedding(places, part) * (torch.rand(*numbers.shape, 1) > hidden)
            for part, hidden in zip(parts, (0.25, 0.1, 0.06), strict=True)
        )
        first = _thinned(self.layers[0].lstm(_thinned(vectors))[0])
        return self.output(torch.cat([first, self.layers[1].lstm(first)[0]], 2))

    def fit(self, compose: Callable[[], list[Marked]], loss_of: Loss, rounds: int) -> None:
        """`compose` gives fresh examples for each round."""
        chance = random.Random(2)
        dense = [value for name, value in self.named_parameters() if not name.startswith("features")]
        optimisers = [
            torch.optim.AdamW(dense, weight_decay=0.05, fused=True),
            torch.optim.SparseAdam([self.features.weight]),
        ]
        for done in range(rounds):
            batches, total = self._batches(compose(), chance), 0.0
            for index, batch in enumerate(batches):
                loss = loss_of(self(batch[..., 0]), batch[..., 1], batch[..., 2]) / BATCH
                loss.backward()
                total += loss.item() / len(batches)
                nn.utils.clip_grad_norm_(dense, 5)
                for optimiser, rate in zip(optimisers, (5e-3, 1e-2), strict=True):
                    optimiser.param_groups[0]["lr"] = rate * (1 - (done + index / len(batches)) / rounds)
                    optimiser.step()
                    optimiser.zero_grad()
            print(f"round {done + 1}: loss {total:.3f}, {time.process_time():.0f} CPU seconds", flush=True)

    def _batches(self, examples: list[Marked], chance: random.Random) -> list[torch.Tensor]:
        """Texts of one length share a batch, so nothing is padded."""
        by_length, numbers = defaultdict(list), self.numbers
        for marked in filter(None, chance.sample(examples, len(examples))):
            rows = [(numbers.setdefault(token, len(numbers)), *labels) for token, *labels in marked]
            by_length[min(len(rows), MOST_TOKENS)].append(rows[:MOST_TOKENS])
        new = list(numbers)[len(self.slots) :]
        slots = [(feature_slots(token) + [SLOTS] * MOST_FEATURES)[:MOST_FEATURES] for token in new]
        self.slots = torch.cat([self.slots, torch.tensor(slots)])
        self.meanings = torch.cat([self.meanings, torch.from_numpy(meanings(new))])
        groups = [
            alike[at : at + BATCH] for alike in by_length.values() for at in range(0, len(alike), BATCH)
        ]
        return [torch.from_numpy(np.array(group)) for group in chance.sample(groups, len(groups))]

    def save(self, path: Path, **more: np.ndarray) -> None:
        features = self.features.weight.detach().numpy()[:SLOTS]
        scales = np.abs(features).max(1, keepdims=True) / 127 + 1e-9
        first, second = (
            {name: value.numpy() for name, value in part.state_dict().items()} for part in self.layers
        )
        np.savez_compressed(
            path,
            labels=np.array(self.labels),
            features=np.round(features / scales).astype(np.int8),
            feature_scales=scales.astype(np.float32),
            project=self.project.weight.detach().numpy().T.copy(),
            first=packed(first),
            second=packed(second),
            output=self.output.weight.detach().numpy().T.copy(),
            output_bias=self.output.bias.detach().numpy(),
            **more,
        )


def _thinned(vectors: torch.Tensor) -> torch.Tensor:
    """Dropout of the same units all along a text."""
    return vectors * (torch.rand(len(vectors), 1, vectors.shape[2]) > 0.15) / 0.85


def fit_gate(wanted: list[str], plain: list[str], passes: float) -> np.ndarray:
    """A weight for each slot, then a bias that lets this share of unseen plain texts through."""
    slots = [gate_slots(text) for text in (*wanted, *sorted(set(plain)))]
    sizes = np.array([len(found) for found in slots])
    counts = sparse.csr_matrix(
        (np.repeat((sizes + 1) ** -0.5, sizes), list(chain(*slots)), np.append(0, sizes.cumsum())),
        shape=(len(slots), GATE_SLOTS),
    )
    is_wanted = np.arange(len(slots)) < len(wanted)
    is_unseen = ~is_wanted & (np.arange(len(slots)) % 10 == 0)
    weights = LogisticRegression(C=1, max_iter=200).fit(counts[~is_unseen], is_wanted[~is_unseen]).coef_[0]
    return np.append(weights, -np.quantile(counts[is_unseen] @ weights, 1 - passes)).astype(np.float16)
