"""Train the network that reads instruction files and messages for the forge.

    python training/forge/train.py DATA [--hold-out]

Needs torch. DATA holds JSON Lines files with a `text` field, which serve as ordinary messages:
clinc150/train.jsonl (github.com/clinc/oos-eval), goemotions/train.jsonl
(github.com/google-research/google-research), github_gold/train.jsonl (github.com/soarsmu/SA4SE) and
brighter_zh/train.jsonl (github.com/emotion-analysis-project/SemEval2025-Task11).
`--hold-out` keeps a fifth of the written examples back, and prints how well they are read.
"""

import argparse
import random
from collections import defaultdict
from pathlib import Path

import numpy as np
import torch
from corpus import corpus
from network import Batcher, Network

from soulkeep.forge.classifier import network as shipped
from soulkeep.forge.classifier.features import features_of
from soulkeep.nlp.segment import language_of

EPOCHS, BATCH, RATE = 7, 64, 6e-3
UNKNOWN = -100
HEADS = (len(shipped.STANCES), 2, len(shipped.REGISTERS))


def labels_of(example):
    return [
        shipped.STANCES.index(example.stance) if example.stance else UNKNOWN,
        UNKNOWN if example.correction is None else int(example.correction),
        shipped.REGISTERS.index(example.register) if example.register else UNKNOWN,
    ]


def batches(found, chance):
    by_length = defaultdict(list)
    for place in chance.sample(range(len(found)), len(found)):
        by_length[len(found[place].words)].append(place)
    cut = [places[at : at + BATCH] for places in by_length.values() for at in range(0, len(places), BATCH)]
    return chance.sample(cut, len(cut))


def fit(examples, chance):
    found = [features_of(example.text, is_line=example.is_line) for example in examples]
    labels, tensors = torch.tensor(list(map(labels_of, examples))), Batcher(found)
    model = Network(sum(HEADS))
    tables = [model.pieces.weight, model.phrases.weight]
    others = [weights for weights in model.parameters() if all(weights is not table for table in tables)]
    optimisers = [torch.optim.SparseAdam(tables), torch.optim.AdamW(others, weight_decay=0.05)]
    steps = [batch for _ in range(EPOCHS) for batch in batches(found, chance)]
    for step, batch in enumerate(steps):
        loss = sum(
            torch.nn.functional.cross_entropy(
                scores, labels[batch, head], reduction="sum", label_smoothing=0.02
            )
            for judge in model(*tensors([found[place] for place in batch]))
            for head, scores in enumerate(judge.split(HEADS, 1))
        )
        (loss / BATCH).backward()
        for optimiser in optimisers:
            optimiser.param_groups[0]["lr"] = RATE * (1 - step / len(steps))
            optimiser.step()
            optimiser.zero_grad()
    return model.eval()


def save(model):
    """The two large tables are stored as bytes, with one scale each."""
    weights = {name: values.numpy() for name, values in model.state_dict().items()}
    stored = {name: values.astype(np.float16) for name, values in weights.items()}
    for name in ("pieces.weight", "phrases.weight"):
        stored[f"{name}.scale"] = scale = np.abs(weights[name]).max() / 63
        stored[name] = np.round(weights[name] / scale).astype(np.int8)
    np.savez_compressed(shipped.WEIGHTS, **stored)


def check(model, examples):
    """The numpy network must agree with the one that was trained."""
    found = [features_of(example.text, is_line=example.is_line) for example in examples]
    tensors = Batcher(found)
    with torch.no_grad():
        expected = np.vstack([sum(model(*tensors([item]))) / 2 for item in found])
    assert np.abs(shipped.scores(found) - expected).max() < 0.3


def report(examples):
    found = shipped.judge([features_of(example.text, is_line=example.is_line) for example in examples])
    right = defaultdict(list)
    for example, verdict in zip(examples, found, strict=True):
        kind = f"{language_of(example.text)} {'lines' if example.is_line else 'messages'}"
        if example.stance == "none":
            right[f"{kind} with no stance"].append(verdict.chance < 0.4)
        elif example.stance:
            right[f"{kind} with a stance"].append(verdict.stance == example.stance and verdict.chance >= 0.4)
    for name, marks in sorted(right.items()):
        print(f"{name}: {np.mean(marks):.2f} of {len(marks)}")


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("data", type=Path)
    parser.add_argument("--hold-out", action="store_true")
    options = parser.parse_args()
    torch.manual_seed(1)
    chance = random.Random(1)
    learned, kept = corpus(options.data, chance, options.hold_out)
    model = fit(learned, chance)
    save(model)
    check(model, learned[::500])
    report(kept)


if __name__ == "__main__":
    main()
