"""A transformer fine-tuned on the English rows, whose opinions the small network learns to copy.

    PYTHONPATH=src python training/feelings/tutor.py DATA --cache FOLDER

It never sees the tenth of the rows that is kept for tuning. It takes about 45 minutes of one core.
"""

import argparse
import json
import random
import time
from pathlib import Path

import torch
from corpus import FINE_LABELS, OPINIONS, Row, public_rows, written_rows
from sklearn.metrics import f1_score
from torch import nn
from torch.nn import functional
from transformers import AutoModel, AutoTokenizer

from soulkeep.nlp.feelings.feeling import SENTIMENTS

TUTOR = "sentence-transformers/all-MiniLM-L6-v2"
EPOCHS = 2
BATCH = 32
MOST_TOKENS = 48
VARIANTS = 3  # of each text


class Tutor(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.tokenizer = AutoTokenizer.from_pretrained(TUTOR)
        self.encoder = AutoModel.from_pretrained(TUTOR, attention_probs_dropout_prob=0.0)
        self.encoder.embeddings.requires_grad_(False)
        self.output = nn.Linear(self.encoder.config.hidden_size, len(SENTIMENTS) + len(FINE_LABELS))

    def forward(self, tokens: torch.Tensor) -> torch.Tensor:
        return self.output(self.encoder(tokens).last_hidden_state.mean(1))

    def batches(self, texts: list[str], chance: random.Random) -> list[tuple[list[int], torch.Tensor]]:
        """Texts of one length share a batch, so nothing is padded."""
        tokens = self.tokenizer(texts, truncation=True, max_length=MOST_TOKENS)["input_ids"]
        by_length: dict[int, list[int]] = {}
        for place in chance.sample(range(len(texts)), len(texts)):
            by_length.setdefault(len(tokens[place]), []).append(place)
        groups = [
            alike[at : at + BATCH] for alike in by_length.values() for at in range(0, len(alike), BATCH)
        ]
        chance.shuffle(groups)
        return [(group, torch.tensor([tokens[place] for place in group])) for group in groups]

    @torch.inference_mode()
    def opinions(self, texts: list[str]) -> torch.Tensor:
        self.eval()
        found = torch.zeros(len(texts), len(SENTIMENTS))
        for places, tokens in self.batches(texts, random.Random(0)):
            found[places] = self(tokens)[:, : len(SENTIMENTS)].softmax(1)
        return found


def fit(rows: list[Row], chance: random.Random) -> Tutor:
    tutor = Tutor().train()
    sentiments = torch.tensor([SENTIMENTS.index(row.sentiment) if row.sentiment else -100 for row in rows])
    fine = torch.tensor([FINE_LABELS.index(row.fine_label) if row.fine_label else -100 for row in rows])
    optimiser = torch.optim.AdamW([value for value in tutor.parameters() if value.requires_grad], fused=True)
    batches = [batch for _ in range(EPOCHS) for batch in tutor.batches([row.text for row in rows], chance)]
    for step, (places, tokens) in enumerate(batches):
        scores = tutor(tokens)
        loss = functional.cross_entropy(scores[:, : len(SENTIMENTS)], sentiments[places], reduction="sum")
        loss += 0.5 * functional.cross_entropy(scores[:, len(SENTIMENTS) :], fine[places], reduction="sum")
        (loss / BATCH).backward()
        nn.utils.clip_grad_norm_(tutor.parameters(), 1)
        optimiser.param_groups[0]["lr"] = 1.2e-4 * min(step / 100, 1 - step / len(batches))
        optimiser.step()
        optimiser.zero_grad()
        if step % 200 == 0:
            print(f"step {step} of {len(batches)}: {time.process_time():.0f} CPU seconds", flush=True)
    return tutor


def variant(text: str, texts: list[str], chance: random.Random) -> str:
    """A text that nobody labelled: part of one, two spliced, or one with some words swapped."""
    words, other = text.split(), chance.choice(texts).split()
    cut, way = chance.randrange(len(words)), chance.random()
    if way < 0.3:
        return " ".join(words[cut:] if cut < len(words) / 2 else words[: cut + 1])
    if way < 0.6:
        return " ".join(words[: cut + 1] + other[chance.randrange(len(other)) :])
    return " ".join(
        chance.choice(chance.choice(texts).split()) if chance.random() < 0.25 else word for word in words
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--cache", type=Path, required=True)
    options = parser.parse_args()
    torch.manual_seed(1)
    chance = random.Random(1)
    public = [row for row in public_rows(options.data) if row.source in ("goemotions", "github")]
    rows = [row for row in public if not row.for_tuning and row.text.strip()]
    tutor = fit([*rows, *(row for row in written_rows("en") if not row.for_tuning)], chance)
    torch.save(tutor.state_dict(), options.cache / "tutor.pt")
    for source in ("goemotions", "github"):
        kept = [row for row in public if row.for_tuning and row.sentiment and row.source == source]
        wanted = [SENTIMENTS.index(row.sentiment) for row in kept]
        given = tutor.opinions([row.text for row in kept]).argmax(1)
        print(f"{source}, tuning tenth: {f1_score(wanted, given, average='macro'):.3f}", flush=True)
    texts = [row.text for row in rows]
    with (options.cache / OPINIONS).open("w", encoding="utf-8") as file:
        for round_ in range(1 + VARIANTS):
            shown = [variant(text, texts, chance) for text in texts] if round_ else texts
            for text, odds in zip(shown, tutor.opinions(shown).tolist(), strict=True):
                print(json.dumps({"text": text, "odds": odds}), file=file, flush=True)


if __name__ == "__main__":
    main()
