"""Fine-tune the model in `soulkeep/persona/reading/`, and print its rates on a held-out twelfth.

    python training/persona/train.py DATA

Needs torch and transformers, and about 6 minutes on one core. It learns from examples/ and the benchmark's
tuning cases, all model-written and model-labelled. DATA holds `goemotions`, `clinc150` and `brighter_zh`, as
for `training/embeddings.py`.
"""

import json
import random
import sys
from collections import Counter
from pathlib import Path

import corpus
import numpy as np
import shrinking
import torch
from encoder import BASE, Encoder
from huggingface_hub import hf_hub_download
from transformers import AutoTokenizer

from soulkeep.language import embeddings
from soulkeep.language.usage import frequency
from soulkeep.persona.cues import plain
from soulkeep.persona.reading import network
from soulkeep.persona.reading.pieces import Pieces

LAYERS, FROZEN, NEURONS = 10, 3, 448
PIECES = 10500
EPOCHS, BATCH, RATE = 3, 32, 1.7e-4
LABELS = [f"{question}.{label}" for question, labels in corpus.LABELS.items() for label in labels]


def vocabulary(texts):
    """The base model's pieces that everyday English and Chinese need most, with their rows and scores."""
    tokenizer = AutoTokenizer.from_pretrained(BASE)
    known = json.loads(Path(hf_hub_download(BASE, "tokenizer.json")).read_bytes())["model"]["vocab"]
    common, need = embeddings._model().words, Counter()
    for word, rows in zip(common, tokenizer(common, add_special_tokens=False).input_ids, strict=True):
        for row in rows:
            need[row] += frequency(word)
            if not word.isascii():  # inside a sentence it has no word mark
                need[tokenizer.convert_tokens_to_ids(known[row][0].lstrip("▁") or "▁")] += frequency(word)
    need.update(row for rows in tokenizer(texts, add_special_tokens=False).input_ids for row in rows)
    need.update(row for row, (piece, _) in enumerate(known) if len(piece) == 1 and piece.isascii())
    marks = [tokenizer.cls_token_id, tokenizer.sep_token_id]
    rows = marks + [row for row, _ in need.most_common(PIECES) if row not in tokenizer.all_special_ids]
    return rows, [known[row][0] for row in rows], [known[row][1] for row in rows]


def loss_of(scores, batch):
    """Minus the log of the chance given to the right labels, slightly smoothed."""
    asked = torch.tensor([[label.startswith(e.question) for label in LABELS] for e in batch])
    right = torch.tensor(
        [[label in [f"{e.question}.{x}" for x in e.labels] for label in LABELS] for e in batch]
    )
    logs = scores.masked_fill(~asked, -1e4).log_softmax(1)
    smoothing = (logs * asked).sum(1) / asked.sum(1)
    return -(0.97 * logs.masked_fill(~right, -1e4).logsumexp(1) + 0.03 * smoothing).mean()


def train(model, pieces, examples):
    choose, steps = random.Random(0), EPOCHS * (len(examples) // BATCH + 1)
    model.train().layers[:FROZEN].requires_grad_(False)
    groups = [{"params": [p for p in model.layers.parameters() if p.requires_grad]}]
    optimiser = torch.optim.AdamW(
        [*groups, {"params": model.output.parameters(), "lr": 2e-3}], RATE, fused=True
    )
    schedule = torch.optim.lr_scheduler.LambdaLR(
        optimiser, lambda step: min((step + 1) / 40, 1 - step / steps)
    )
    for epoch in range(EPOCHS):
        cut = [(pieces.rows(plain(e.text)), e) for e in corpus.varied(examples, choose)]
        cut.sort(key=lambda pair: len(pair[0]) + 2 * choose.random())
        batches = [cut[start : start + BATCH] for start in range(0, len(cut), BATCH)]
        choose.shuffle(batches)
        for batch in batches:
            texts, labelled = zip(*batch, strict=True)
            loss_of(model(texts), labelled).backward()
            torch.nn.utils.clip_grad_norm_(model.parameters(), 1.0)
            optimiser.step()
            schedule.step()
            optimiser.zero_grad()
        print(f"epoch {epoch + 1}", flush=True)
    model.eval()


def report(held_out):
    """Through the shipped code, so that this also shows that it agrees with torch."""
    from soulkeep.persona.reading.meaning import chances

    for question, labels in corpus.LABELS.items():
        scored = [(e, chances(question, e.text)) for e in held_out if e.question == question]
        right = [max(odds, key=odds.get) in e.labels for e, odds in scored]
        print(f"{question}: {np.mean(right):.1%} of {len(right)} right")
        for group in [labels[1:]] if question != "messages" else [(label,) for label in labels[1:]]:
            yes = np.array([sum(map(o.get, group)) for e, o in scored if set(e.labels) <= set(group)])
            no = np.array([sum(map(o.get, group)) for e, o in scored if not set(e.labels) & set(group)])
            rates = (
                f"{x}: {np.mean(yes >= x):.0%}/{np.mean(no >= x):.1%}" for x in (0.1, 0.3, 0.5, 0.7, 0.9)
            )
            print(f"  {'+'.join(group)}, found of {len(yes)}/wrongly of {len(no)}, from", *rates)


def main():
    torch.manual_seed(0)
    examples = corpus.examples(Path(sys.argv[1]))
    learned = [e for e in examples if not e.is_held_out]
    rows, names, scores = vocabulary([plain(e.text) for e in examples])
    pieces, model = Pieces(names, scores), Encoder(rows, LAYERS, len(LABELS)).eval()
    model.table, model.words = model.words, shrinking.rounded(model.words)[2]
    sample = [pieces.rows(plain(e.text))[:30] for e in random.Random(0).sample(learned, 1300)]
    shrinking.prune(model, sample, NEURONS)
    train(model, pieces, learned)
    listed = np.frombuffer("\n".join(names).encode(), np.uint8)
    weights = shrinking.arrays(model, sample[:700])
    np.savez(network.WEIGHTS, labels=LABELS, pieces=listed, piece_scores=np.float16(scores), **weights)
    report([e for e in examples if e.is_held_out])


if __name__ == "__main__":
    main()
