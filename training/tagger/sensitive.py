"""Trains the tagger of disclosures about health, money or intimate life, in about five CPU minutes.

    python training/tagger/sensitive.py DATA [--tune]

It needs what facts.py needs. With --tune, a fifth of the written messages is left out and scored.
"""

import random
import zlib

import numpy as np
import torch
from fact_examples import FactComposer
from model import Marked, Model, fit_gate, options_for
from notation import Composer, Example, Piece, chinese_words, english_words, plain_texts, text_of
from sklearn.linear_model import LogisticRegression
from torch.nn import functional

from soulkeep.archive.disclosures import WEIGHTS, scores_of
from soulkeep.archive.sensitive import topics_by_rule
from soulkeep.config import SENSITIVE_TOPICS
from soulkeep.language.embeddings import embed
from soulkeep.language.tagger.network import Tagger
from soulkeep.language.tagger.tokens import tokens_in
from soulkeep.language.word_kinds import Kind, kinds_of

LABELS = [*SENSITIVE_TOPICS, "none", "public"]
ROUND = 15_000  # examples for each language
GATE_PASSES = 0.15
WHOLE_WEIGHT = 2


class DisclosureComposer(Composer):
    def __init__(self, language: str, plain: list[str], chance: random.Random) -> None:
        super().__init__("sensitive", language, plain, chance)
        if language == "en":
            illnesses = [
                word for word in english_words() if word.endswith(("itis", "osis", "ia", "oma", "sy"))
            ]
            illnesses = [word for word in illnesses if Kind.DISEASE in kinds_of(word)]
        else:
            named = (word for word, count, _ in chinese_words() if count > 5 and len(word) > 2)
            illnesses = [word for word in named if word.endswith(("症", "炎", "瘤", "癌"))]
        self.fillers["illness"].append(illnesses)
        self.facts = FactComposer(language, plain, chance)

    def example(self) -> Example:
        chance = self.chance
        topic = chance.choice(["health", *SENSITIVE_TOPICS])
        return self.one_of({
            lambda: self._composed(topic): 16, lambda: self._composed("none"): 14,
            lambda: self._message(topic): 15, lambda: self._message("none"): 11,
            lambda: [Piece(chance.choice(self.plain), key="public")]: 35, self._harmless_fact: 12,
        })  # fmt: skip

    def _harmless_fact(self) -> Example:
        while topics_by_rule(text := text_of(fact := self.facts.example())) or "health" in {
            p.key for p in fact
        }:
            pass
        return [Piece(text, key="public")]

    def _composed(self, label: str) -> Example:
        return self.asserted([Piece(self.filled(self.wording(label)), key=label)])

    def _message(self, label: str) -> Example:
        message = [Piece(self.chance.choice(self.messages[label]), key=label)]
        return self.asserted(message) if self.chance.random() < 0.5 else message


def label_of(example: Example) -> str:
    return next(piece.key for piece in example if piece.key)


def marked(example: Example) -> Marked:
    label = LABELS.index(label_of(example))
    return [(token, label, 0) for token in tokens_in(text_of(example))[0]]


def loss(scores: torch.Tensor, labels: torch.Tensor, _: torch.Tensor) -> torch.Tensor:
    peaks, labels = scores.max(1).values, labels[:, 0]
    wanted = functional.one_hot(labels, len(LABELS))[:, : len(SENSITIVE_TOPICS)].float()
    losses = functional.binary_cross_entropy_with_logits(peaks, wanted, reduction="none").sum(1)
    # Some public texts are real disclosures, so one that looks very like one teaches nothing.
    return torch.where(labels == LABELS.index("public"), losses.clamp(max=3), losses).sum()


def fit_whole(examples: list[Example]) -> dict[str, np.ndarray]:
    """Whether a passage's embedding is that of a disclosure, of any topic."""
    discloses = [label_of(example) in SENSITIVE_TOPICS for example in examples]
    model = LogisticRegression(C=3).fit(embed(list(map(text_of, examples))), discloses)
    found = {"whole": model.coef_[0], "whole_bias": model.intercept_}
    return {name: (WHOLE_WEIGHT * values).astype(np.float32) for name, values in found.items()}


def main() -> None:
    options, chance = options_for(__doc__, WEIGHTS, rounds=8), random.Random(1)
    composers = [
        DisclosureComposer(
            name, plain_texts(options.data, name, lambda text: not topics_by_rule(text)), chance
        )
        for name in ("en", "zh")
    ]
    left_out = {}
    for composer in composers if options.tune else ():
        for label, texts in composer.messages.items():
            left_out[composer.language, label] = [
                text for text in texts if zlib.crc32(text.encode()) % 5 == 0
            ]
            texts[:] = [text for text in texts if text not in left_out[composer.language, label]]

    def examples() -> list[Example]:
        return [composer.example() for composer in composers for _ in range(ROUND)]

    model = Model(SENSITIVE_TOPICS, width=48, state=40)
    model.fit(lambda: list(map(marked, examples())), loss, options.rounds)
    more = examples() + examples()
    disclosing = [text_of(found) for found in more if label_of(found) in SENSITIVE_TOPICS]
    gate = fit_gate(disclosing, [text for composer in composers for text in composer.plain], GATE_PASSES)
    model.save(options.output, gate=gate, **fit_whole(more))
    for (language, label), texts in left_out.items():
        peaks = scores_of(texts, Tagger(options.output)).max(1)
        print(language, label, {least: round(float(np.mean(peaks > least)), 2) for least in (0, 2, 3, 4, 5)})


if __name__ == "__main__":
    main()
