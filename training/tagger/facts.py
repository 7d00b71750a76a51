"""Trains the tagger of facts, in about ten CPU minutes.

    python training/tagger/facts.py DATA [--tune]

Needs torch, scikit-learn and jieba. DATA holds the training splits of clinc150 (on GitHub: clinc/oos-eval),
goemotions (google-research/google-research), github_gold (soarsmu/SA4SE), convabuse (amandacurry/convabuse)
and brighter_zh (emotion-analysis-project/SemEval2025-Task11), which serve as text that states nothing.
With --tune, the benchmark's tuning cases are left out, so that settings can be chosen on them.
"""

import json
import random
from pathlib import Path

import torch
from fact_examples import KEYS, FactComposer, from_cases
from model import Marked, Model, fit_gate, options_for
from notation import Example, plain_texts, text_of
from torch.nn import functional

from soulkeep.archive.stated.rules import statements_by_rule
from soulkeep.archive.stated.spans import STANDINGS, WEIGHTS
from soulkeep.language.segment import has_chinese
from soulkeep.language.tagger.tokens import tokens_in

CASES = Path(__file__).parents[2] / "benchmarks/cases/facts-tuning.jsonl"
ROUND = 20_000  # composed examples for each language
CASE_REPEATS = 2  # in each round
GATE_PASSES = 0.2
UNLABELLED = -100
# Which of the four standings each label allows.
ALLOWED = {
    "nothing": (1, 0, 0, 0), "own": (0, 1, 0, 0), "past": (0, 0, 1, 0), "disowned": (0, 0, 0, 1),
    "not own": (1, 0, 1, 1), "unknown": (1, 1, 1, 1),
}  # fmt: skip


def marked(example: Example) -> Marked:
    marks = [piece for piece in example for _ in piece.text]
    tokens, spans = tokens_in(text_of(example))
    pieces = (max(marks[start:end], key=lambda piece: piece.standing != "nothing") for start, end in spans)
    return [
        (token, list(ALLOWED).index(piece.standing), KEYS.index(piece.key) if piece.key else UNLABELLED)
        for token, piece in zip(tokens, pieces, strict=True)
    ]


def loss(scores: torch.Tensor, standings: torch.Tensor, keys: torch.Tensor) -> torch.Tensor:
    allowed = torch.tensor(list(ALLOWED.values()), dtype=torch.float32)[standings]
    logs = scores[..., : len(STANDINGS)].log_softmax(2)
    standing = -(logs + allowed.clamp(1e-12).log()).logsumexp(2).sum() - 0.0005 * logs.sum()
    key_scores = scores[..., len(STANDINGS) :].flatten(0, 1)
    return standing + 0.5 * functional.cross_entropy(key_scores, keys.flatten(), reduction="sum")


def main() -> None:
    options, chance = options_for(__doc__, WEIGHTS, rounds=14), random.Random(1)
    english, chinese = composers = [
        FactComposer(name, plain_texts(options.data, name, lambda text: not statements_by_rule(text)), chance)
        for name in ("en", "zh")
    ]
    lines = [] if options.tune else CASES.read_text(encoding="utf-8").splitlines()
    cases = CASE_REPEATS * list(from_cases([json.loads(line) for line in lines]))

    def examples() -> list[Example]:
        found = [composer.example() for composer in composers for _ in range(ROUND)]
        return found + [
            (chinese if has_chinese(text_of(case)) else english).roughened(case) for case in cases
        ]

    model = Model([*STANDINGS, *KEYS], width=64, state=72)
    model.fit(lambda: list(map(marked, examples())), loss, options.rounds)
    stating = [text_of(found) for found in examples() if any(piece.standing == "own" for piece in found)]
    model.save(options.output, gate=fit_gate(stating, english.plain + chinese.plain, GATE_PASSES))


if __name__ == "__main__":
    main()
