"""Trains the cheap pass on the encoder's examples, and on what the encoder finds in other real sentences."""

import random
from collections import defaultdict
from pathlib import Path

import torch
from torch import Tensor, nn
from torch.nn import functional

from soulkeep.nlp import encoder, runtime
from soulkeep.nlp.passages import SENTENCE, Passage, Turn, input_of, units
from soulkeep.nlp.prefilter import Guess
from training.nlp.corpus import PRIVATE, Example, is_frozen
from training.nlp.pretrained import MINILM, rows
from training.nlp.variation import Variations
from training.nlp.vocabulary import rows_of

WIDTH, HIDDEN, EPOCHS = 32, 96, 5
_TAUGHT = {
    "goemotions/train.jsonl": 5000,
    "offmychest/train.jsonl": 5000,
    "clinc150/train.jsonl": 1500,
    "github_gold/train.jsonl": 1000,
    "brighter_zh/train.jsonl": 1200,
}
Labelled = tuple[Passage, list[float]]


class Prefilter(nn.Module):
    def __init__(self, pretrained: Tensor) -> None:
        super().__init__()
        self.pretrained = (pretrained - pretrained.mean(0)) / pretrained.std(0)
        self.table: Tensor | None = None
        self.project = nn.Linear(pretrained.shape[1], WIDTH, bias=False)
        self.roles = nn.Embedding.from_pretrained(torch.zeros(3, WIDTH), freeze=False)
        self.near, self.far = (
            nn.Conv1d(WIDTH, HIDDEN, 3, padding=1),
            nn.Conv1d(HIDDEN, HIDDEN, 3, padding=2, dilation=2),
        )
        self.output = nn.Sequential(
            nn.Linear(2 * HIDDEN, HIDDEN), nn.ReLU(), nn.Linear(HIDDEN, len(Guess._fields))
        )

    def forward(self, pieces: Tensor, roles: Tensor) -> Tensor:
        if self.table is None:
            words = self.project(functional.dropout(self.pretrained[pieces], 0.2, self.training))
        else:
            words = self.table[pieces].float()
        states = self.near((words + self.roles(roles)).transpose(1, 2)).relu()
        states = functional.dropout(states + self.far(states).relu(), 0.1, self.training)
        own = (roles == SENTENCE).float()[:, None]
        return self.output(torch.cat([(states * own).amax(2), (states * (1 - own)).amax(2)], 1))


def _labelled(example: Example) -> Labelled:
    """-1 stands for unknown."""
    fact = -1 if example.values is None else bool(example.values or example.kind)
    private = any(example.flags.get(flag) for flag in (*PRIVATE, "crisis"))
    wanted = (fact, private, example.flags.get("rule", -1), example.flags.get("foreign", -1))
    return Passage(example.text, example.context), list(map(float, wanted))


def _taught(data: Path) -> list[Labelled]:
    choose, passages = random.Random(0), []
    for name, count in _TAUGHT.items():
        texts = [row["text"] for number, row in enumerate(rows(data, name)) if not is_frozen(name, number)]
        for text in choose.sample(texts, count):
            for unit in units(text)[:2]:
                before = [
                    Turn(choose.random() < 0.5, last.text) for last in passages[-1:] if choose.random() < 0.4
                ]
                passages.append(Passage(unit, tuple(before)))
    return [
        (
            passage,
            [
                max([found.worth, *(value.odds for value in found.values)]),
                max(map(found.flag, PRIVATE)),
                found.flag("rule"),
                found.flag("foreign"),
            ],
        )
        for passage, found in zip(passages, encoder.annotate(passages), strict=True)
    ]


def _batches(labelled: list[Labelled], choose: random.Random) -> list[list[Tensor]]:
    by_length = defaultdict(list)
    for passage, wanted in choose.sample(labelled, len(labelled)):
        seen = input_of(passage, runtime.tokenizer("encoder"))
        by_length[len(seen.pieces)].append((seen.pieces, seen.roles, wanted))
    batches = [
        alike[start : start + 64] for alike in by_length.values() for start in range(0, len(alike), 64)
    ]
    choose.shuffle(batches)
    return [[torch.tensor(column) for column in zip(*batch, strict=True)] for batch in batches]


def build(data: Path, examples: list[Example], folder: Path) -> None:
    """Write prefilter.onnx. The encoder must be in place."""
    torch.manual_seed(0)
    choose, taught = random.Random(0), _taught(data)
    table = MINILM.weights()["embeddings.word_embeddings.weight"]
    model = Prefilter(table[rows_of(MINILM, runtime.tokenizer("encoder"))])
    optimiser = torch.optim.AdamW(model.parameters(), weight_decay=0.05)
    variations = Variations([example for example in examples if not example.is_held_out], choose)
    for epoch in range(EPOCHS):
        optimiser.param_groups[0]["lr"] = 3e-3 * (1 - epoch / EPOCHS)
        varied = [_labelled(example) for example in variations.epoch() if "health" in example.flags]
        for pieces, roles, wanted in _batches([*varied, *taught], choose):
            scores, known = model(pieces, roles), wanted >= 0
            loss = functional.binary_cross_entropy_with_logits(scores[known], wanted[known], reduction="sum")
            (loss / 64).backward()
            optimiser.step()
            optimiser.zero_grad()
    model.eval().table = model.project(model.pretrained).detach().half()
    torch.onnx.export(
        model,
        (pieces, roles),
        folder / "prefilter.onnx",
        input_names=["pieces", "roles"],
        output_names=["guesses"],
        dynamic_axes={
            "pieces": {0: "count", 1: "length"},
            "roles": {0: "count", 1: "length"},
            "guesses": {0: "count"},
        },
        opset_version=17,
        dynamo=False,
    )
