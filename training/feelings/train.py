"""Trains the feelings classifier.

    PYTHONPATH=src python training/feelings/train.py DATA --cache FOLDER [--tune]

Run tutor.py first, with the same cache.
Needs torch, transformers, scikit-learn, jieba and vaderSentiment. DATA holds one folder of JSON Lines a set,
published on GitHub: goemotions (google-research/google-research), github_gold (soarsmu/SA4SE), brighter_zh
(emotion-analysis-project/SemEval2025-Task11), clinc150 (clinc/oos-eval), convabuse (amandacurry/convabuse).
With --tune, a tenth of the rows is left out and scored, so that settings can be chosen on it.
"""

import argparse
import random
import time
from collections import Counter, defaultdict
from pathlib import Path

import numpy as np
import torch
from corpus import FINE_LABELS, Composer, Row, lexicon, public_rows, tutored, written_rows
from scipy import sparse
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import f1_score
from torch import nn
from torch.nn import functional
from vocabulary import choose_words, starting_features

from soulkeep.nlp.feelings import network
from soulkeep.nlp.feelings.feeling import EMOTIONS, SENTIMENTS
from soulkeep.nlp.feelings.tokens import UNKNOWN, Vocabulary, normalised
from soulkeep.nlp.lstm import packed

WIDTH = 64
STATE = 56
HIDDEN = 128
SHIPPED_OUTPUTS = network.EMOTION.start + len(EMOTIONS)
BATCH = 96
COMPOSED_AN_EPOCH = 8000  # for each language
# How many times an epoch sees each row.
EXPOSURE = {
    "goemotions": 1,
    "github": 2,
    "brighter": 1,
    "clinc": 0.35,
    "convabuse": 1,
    "en": 3,
    "zh": 3,
    "words": 1,
    "variants": 1,
}
TUTOR_SHARE = 0.6  # of a sentiment that people labelled too
LINEAR_SHARE = 0.2
UNLABELLED = -100


class Reader(nn.Module):
    def __init__(self, features: np.ndarray) -> None:
        super().__init__()
        self.features = torch.from_numpy(features)
        self.project = nn.Linear(features.shape[1], WIDTH)
        self.adjust = nn.Embedding(len(features), WIDTH, sparse=True)
        nn.init.zeros_(self.adjust.weight)
        self.lstm = nn.LSTM(WIDTH, STATE, batch_first=True, bidirectional=True)
        self.hidden = nn.Linear(2 * STATE, HIDDEN)
        self.output = nn.Linear(HIDDEN, SHIPPED_OUTPUTS + len(FINE_LABELS))

    def forward(self, rows: torch.Tensor) -> torch.Tensor:
        rows = rows.masked_fill(torch.rand(rows.shape) < 0.04, UNKNOWN)
        distinct, places = rows.unique(return_inverse=True)
        # Often hiding a word's own adjustment makes the model lean on the teacher, which covers unseen words.
        adjustments = self.adjust(distinct) * (torch.rand(len(distinct), 1) > 0.4)
        vectors = functional.embedding(places, self.project(self.features[distinct]) + adjustments)
        states, _ = self.lstm(vectors * (torch.rand(len(rows), 1, WIDTH) > 0.15) / 0.85)
        summary = functional.dropout(states.max(1).values, 0.2)
        return self.output(self.hidden(summary).relu())

    def exported(self) -> dict[str, np.ndarray]:
        with torch.no_grad():
            vectors = (self.project(self.features) + 0.6 * self.adjust.weight).numpy()
        saved = {name: value.numpy() for name, value in self.state_dict().items()}
        scales = np.abs(vectors).max(1, keepdims=True) / 127
        return {
            "vectors": np.round(vectors / scales).astype(np.int8),
            "vector_scales": scales,
            "gates": packed(saved),
            "hidden": saved["hidden.weight"].T.copy(),
            "hidden_bias": saved["hidden.bias"].copy(),
            "output": saved["output.weight"][:SHIPPED_OUTPUTS].T.copy(),
            "output_bias": saved["output.bias"][:SHIPPED_OUTPUTS].copy(),
        }


def _labels(row: Row) -> list[int]:
    return [
        UNLABELLED if row.request is None else row.request,
        UNLABELLED if row.hostile is None else row.hostile,
        EMOTIONS.index(row.emotion) if row.emotion else UNLABELLED,
        FINE_LABELS.index(row.fine_label) if row.fine_label else UNLABELLED,
    ]


def _emotion_weights(rows: list[Row]) -> torch.Tensor:
    """Without them, rare emotions such as pride and nostalgia are all called joy."""
    found = Counter(row.emotion for row in rows)
    counts = torch.tensor([float(found[emotion]) for emotion in EMOTIONS])
    return (counts.mean() / counts) ** 0.7


def _sentiment_odds(row: Row) -> list[float]:
    """The label, a little smoothed, blended with the tutor's odds. All zero if there is neither."""
    if not row.sentiment:
        return list(row.odds)
    share = TUTOR_SHARE if any(row.odds) else 0
    labelled = [0.98 if name == row.sentiment else 0.01 for name in SENTIMENTS]
    return [share * given + (1 - share) * own for given, own in zip(row.odds, labelled, strict=True)]


def _loss(
    scores: torch.Tensor, odds: torch.Tensor, labels: torch.Tensor, emotion_weights: torch.Tensor
) -> torch.Tensor:
    def yes_or_no(column: int) -> torch.Tensor:
        return functional.pad(scores[:, column, None], (1, 0))

    heads = (
        yes_or_no(network.REQUEST),
        yes_or_no(network.HOSTILE),
        scores[:, network.EMOTION.start : SHIPPED_OUTPUTS],
        scores[:, SHIPPED_OUTPUTS:],
    )
    losses = [
        share * functional.cross_entropy(head, wanted, weights, reduction="sum", label_smoothing=0.03)
        for head, wanted, share, weights in zip(
            heads, labels.T, (0.8, 0.6, 0.4, 0.5), (None, None, emotion_weights, None), strict=True
        )
    ]
    return (sum(losses) - (odds * scores[:, network.SENTIMENT].log_softmax(1)).sum()) / BATCH


def _epoch_rows(rows: list[Row], chance: random.Random) -> list[Row]:
    chosen = [row for row in rows for _ in range(int(EXPOSURE[row.source] + chance.random()))]
    for language in ("en", "zh"):
        chosen += Composer(language, rows, chance).rows(COMPOSED_AN_EPOCH)
    return chosen


def _batches(rows: list[Row], vocabulary: Vocabulary, chance: random.Random) -> list[list[tuple]]:
    """Messages of one length share a batch, so nothing is padded."""
    by_length = defaultdict(list)
    for row in chance.sample(rows, len(rows)):
        tokens = vocabulary.rows(normalised(row.text))
        if len(tokens) > 40:  # rare lengths are rounded down by dropping a few tokens
            for _ in range(len(tokens) % 10):
                del tokens[chance.randrange(1, len(tokens))]
        by_length[len(tokens)].append((tokens, _sentiment_odds(row), _labels(row)))
    batches = [
        alike[start : start + BATCH] for alike in by_length.values() for start in range(0, len(alike), BATCH)
    ]
    return chance.sample(batches, len(batches))


def fit_reader(rows: list[Row], vocabulary: Vocabulary, features: np.ndarray, epochs: int) -> Reader:
    chance = random.Random(1)
    reader = Reader(features)
    dense = [value for name, value in reader.named_parameters() if not name.startswith("adjust")]
    optimisers = [
        torch.optim.AdamW(dense, weight_decay=0.05, fused=True),
        torch.optim.SparseAdam([reader.adjust.weight]),
    ]
    for epoch in range(epochs):
        chosen = _epoch_rows(rows, chance)
        batches, emotion_weights = _batches(chosen, vocabulary, chance), _emotion_weights(chosen)
        for index, batch in enumerate(batches):
            remaining = 1 - (epoch + index / len(batches)) / epochs
            tokens, odds, labels = map(torch.tensor, zip(*batch, strict=True))
            _loss(reader(tokens), odds, labels, emotion_weights).backward()
            for optimiser, rate in zip(optimisers, (5e-3, 6e-3), strict=True):
                optimiser.param_groups[0]["lr"] = rate * remaining
                optimiser.step()
                optimiser.zero_grad()
        print(f"epoch {epoch + 1}: {time.process_time():.0f} CPU seconds", flush=True)
    return reader


def fit_linear(rows: list[Row], vocabulary: Vocabulary) -> tuple[np.ndarray, np.ndarray]:
    """Sentiment votes for each word, then each pair slot; and the bias."""
    rows = [row for row in _epoch_rows(rows, random.Random(2)) if row.sentiment]
    columns = []
    for row in rows:
        tokens = np.array(vocabulary.rows(normalised(row.text)))
        columns.append(np.concatenate([tokens, len(vocabulary.words) + network.pair_slots(tokens)]))
    sizes = np.array([len(found) for found in columns])
    counts = sparse.csr_matrix(
        (np.repeat((sizes / 2) ** -0.5, sizes), np.concatenate(columns), np.append(0, sizes.cumsum())),
        shape=(len(rows), len(vocabulary.words) + network.PAIR_SLOTS),
    )
    rarity = np.log(len(rows) / (5 + counts.getnnz(axis=0))).clip(0.5, 7) / 5
    rarity[len(vocabulary.words) :] *= 0.6
    model = LogisticRegression(C=3, max_iter=80, tol=3e-5)
    model.fit(counts @ sparse.diags(rarity), [SENTIMENTS.index(row.sentiment) for row in rows])
    return model.coef_.T * rarity[:, None], model.intercept_


def save(
    path: Path, words: list[str], reader: Reader, linear: tuple[np.ndarray, np.ndarray], share: float
) -> None:
    weights = reader.exported()
    votes, bias = linear
    weights["output"][:, network.SENTIMENT] *= 1 - share
    weights["output_bias"][network.SENTIMENT] *= 1 - share
    weights["output_bias"][network.SENTIMENT] += share * bias
    votes = (share * votes).astype(np.float16)
    np.savez_compressed(
        path,
        words=np.frombuffer("\n".join(words).encode(), np.uint8),
        word_votes=votes[: len(words)],
        pair_votes=votes[len(words) :],
        **weights,
    )


def report(path: Path, rows: list[Row]) -> str:
    trained = network.Network(path)
    figures = []
    for source in ("goemotions", "github", "brighter", "clinc", "en", "zh"):
        chosen = [row for row in rows if row.source == source and row.sentiment]
        scores = trained.scores([normalised(row.text) for row in chosen])[:, network.SENTIMENT]
        wanted = [SENTIMENTS.index(row.sentiment) for row in chosen]
        average = "micro" if source == "clinc" else "macro"
        figures.append(f"{source} {f1_score(wanted, scores.argmax(1), average=average):.3f}")
    return "  ".join(figures)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument(
        "--cache", type=Path, required=True, help="a folder for word vectors and the tutor's opinions"
    )
    parser.add_argument("--output", type=Path, default=network.WEIGHTS)
    parser.add_argument("--epochs", type=int, default=9)
    parser.add_argument("--tune", action="store_true")
    options = parser.parse_args()
    torch.manual_seed(1)
    options.cache.mkdir(parents=True, exist_ok=True)

    everything = [*public_rows(options.data), *written_rows("en"), *written_rows("zh"), *lexicon()]
    rows = [row for row in everything if not (options.tune and row.for_tuning)]
    vocabulary = Vocabulary(words := choose_words(rows))
    features = starting_features(words, options.cache / "vectors.npz")
    reader = fit_reader(tutored(rows, options.cache), vocabulary, features, options.epochs)
    linear = fit_linear(rows, vocabulary)
    if options.tune:
        for share in (0, 0.2, 0.3, 0.4, 1):
            save(options.output, words, reader, linear, share)
            print(
                f"linear share {share}:",
                report(options.output, [row for row in everything if row.for_tuning]),
            )
    save(options.output, words, reader, linear, LINEAR_SHARE)


if __name__ == "__main__":
    main()
