"""Train the classifier behind `soulkeep.archive.stated.lasting`: a logistic regression. It needs only numpy.

python training/lasting/train.py DATA_FOLDER

The lasting examples are model-labelled. The passing ones are too, and are joined by the first-person
sentences in the training splits of clinc150 (on GitHub: clinc/oos-eval), github_gold (soarsmu/SA4SE),
goemotions (google-research/google-research) and convabuse (amandacurry/convabuse).
Nearly all of those are passing.
"""

import json
import sys
from pathlib import Path

import numpy as np

from soulkeep.archive.stated.lasting import SLOTS, WEIGHTS, slots_of
from soulkeep.archive.stated.rules import could_describe
from soulkeep.language.embeddings import embed
from soulkeep.language.segment import folded, sentences

HERE = Path(__file__).parent
# Reddit comments do tell lasting things now and then, so they weigh least.
SETS = {"clinc150": 0.5, "github_gold": 0.5, "convabuse": 0.3, "goemotions": 0.06}
EMBEDDING_SCALE = 4.0
DECAY = 0.5
FALSE_ALARMS = 0.03  # the share of held-out passing sentences that the threshold lets through


def written(name: str) -> list[str]:
    return [line for line in (HERE / name).read_text().splitlines() if line and line[0] != "#"]


def public(path: Path) -> list[str]:
    texts = (json.loads(line)["text"] for line in path.read_text().splitlines())
    return sorted(
        {plain for text in texts for part in sentences(text) if could_describe(plain := folded(part))}
    )


def features(texts: list[str]) -> np.ndarray:
    hashed = np.zeros((len(texts), SLOTS), np.float32)
    for row, text in enumerate(texts):
        np.add.at(hashed[row], slots_of(text), 1)
    return np.hstack([hashed, embed(texts) * EMBEDDING_SCALE, np.ones((len(texts), 1), np.float32)])


def fit(inputs: np.ndarray, labels: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Adam, on the whole set at each step."""
    model, mean, spread = (np.zeros(inputs.shape[1], np.float32) for _ in range(3))
    for step in range(1, 101):
        slope = inputs.T @ (weights * (1 / (1 + np.exp(-inputs @ model)) - labels)) + DECAY * model
        mean, spread = 0.9 * mean + 0.1 * slope, 0.99 * spread + 0.01 * slope**2
        model -= 0.1 * mean / (1 - 0.9**step) / (np.sqrt(spread / (1 - 0.99**step)) + 1e-8)
    return model


def main(data: Path) -> None:
    groups = [(written("lasting.txt"), 1, 1.0), (written("passing.txt"), 0, 1.5)]
    groups += [(public(data / name / "train.jsonl"), 0, weight) for name, weight in SETS.items()]
    rows = [(text, label, weight) for texts, label, weight in groups for text in texts]
    inputs = features([row[0] for row in rows])
    labels, weights = (np.array([row[column] for row in rows], np.float32) for column in (1, 2))
    fold, scores = np.random.default_rng(0).integers(4, size=len(rows)), np.zeros(len(rows))
    for held in range(4):
        scores[fold == held] = inputs[fold == held] @ fit(inputs, labels, weights * (fold != held))
    threshold = np.quantile(scores[labels == 0], 1 - FALSE_ALARMS)
    print(f"{len(rows):,} sentences; {(scores[labels == 1] > threshold).mean():.2f} of held-out lasting pass")
    model = fit(inputs, labels, weights)
    model[SLOTS:-1] *= EMBEDDING_SCALE
    model[-1] -= threshold
    np.save(WEIGHTS, model.astype(np.float16))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
