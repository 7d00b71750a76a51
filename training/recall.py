"""Fit the weights in `soulkeep/recall/weights.json`.

    python training/recall.py DATA

DATA holds `locomo/locomo10.json` (GitHub: snap-research/LoCoMo). Only its first five chats and the "tune"
memory lists are read; `benchmarks/recall.py` reports on the others. LoCoMo sets seven ranking weights and the
two numbers of a calibration line. No text is kept.
"""

import argparse
import json
import sys
from datetime import date
from pathlib import Path

import numpy as np

from soulkeep.recall import messages, scoring, texts
from soulkeep.recall.corpus import corpus_of

sys.path.insert(0, str(Path(__file__).parents[1] / "benchmarks"))
import recall_sets

RANKING_PENALTY = 1.0
RELEVANCE_PENALTY = 0.05


def shortlists(chat, questions):
    """Each question's shortlist, and which of it is evidence."""
    with (
        recall_sets.stored(chat.turns) as home,
        messages.opened(home, messages.Filters()) as (corpus, allowed),
    ):
        for question in questions:
            found = messages.shortlist(home, question.text, corpus, allowed, 10)
            ids = [chat.turns[number - 1].id for number in corpus.layout.number[found.places]]
            yield (
                found,
                np.array([turn in question.evidence for turn in ids]) / max(len(question.evidence), 1),
            )


def matrix(signals):
    return np.column_stack(list(signals.values())).astype(np.float64)


def newton(size, penalty, slopes):
    weights = np.zeros(size)
    for _ in range(25):
        gradient, curvature = slopes(weights)
        step = np.linalg.solve(curvature + penalty * np.eye(size), gradient + penalty * weights)
        weights -= step / max(1, np.abs(step).max())
    return weights


def fit_ranking(examples):
    """A softmax over each shortlist that favours its evidence."""
    lists = [(matrix(found.ranking), wanted) for found, wanted in examples if wanted.any()]

    def slopes(weights):
        gradient, curvature = 0, 0
        for signals, wanted in lists:
            scores = signals @ weights
            chances = np.exp(scores - scores.max())
            chances /= chances.sum()
            centred = signals - chances @ signals
            gradient -= wanted @ centred
            curvature += wanted.sum() * (centred.T * chances) @ centred
        return gradient, curvature

    names = list(examples[0][0].ranking)
    return dict(zip(names, newton(len(names), RANKING_PENALTY, slopes).round(2).tolist(), strict=True))


def fit_relevance(groups, evidence):
    """Logistic regression in which each group of (signals, label) weighs the same.

    More evidence must never mean less relevance, so a signal that comes out negative is left out.
    """
    names = ["base", *evidence]
    rows = np.array([[signals[name] for name in names] for group in groups for signals, _ in group])
    labels = np.array([label for group in groups for _, label in group])
    shares = np.concatenate([np.full(len(group), 100 / len(group)) for group in groups])

    def slopes(weights):
        chances = 1 / (1 + np.exp(-rows @ weights))
        return (shares * (chances - labels)) @ rows, (rows.T * shares * chances * (1 - chances)) @ rows

    weights = dict(zip(names, newton(len(names), RELEVANCE_PENALTY, slopes).round(2).tolist(), strict=True))
    kept = [name for name in evidence if weights[name] > 0]
    return weights if kept == evidence else fit_relevance(groups, kept)


def likeliest(found, among, label):
    """The signals of the text that looks most relevant, as callers act on the best of their hits."""
    looks = found.relevance["related_words"] + found.relevance["meaning"]
    row = np.argmax(np.where(among, looks, -9))
    return {name: float(values[row]) for name, values in found.relevance.items()}, label


def memory_groups():
    answered, unanswered = [], []
    for row in recall_sets.memory_lists("tune"):
        memories = row["memories"]
        corpus = corpus_of([memory["text"] for memory in memories], [None] * len(memories))
        for place, memory in enumerate(memories):
            for query in memory["queries"]:
                found = texts.shortlist(query, corpus, 10, date.today())
                answered.append(likeliest(found, found.places == place, 1))
                unanswered.append(likeliest(found, found.places != place, 0))
        for query in row["unrelated"]:
            unanswered.append(likeliest(texts.shortlist(query, corpus, 10, date.today()), True, 0))
    return [answered, unanswered]


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("data", type=Path)
    chats = recall_sets.locomo(parser.parse_args().data)[recall_sets.TUNING]
    whole = [example for chat in chats for example in shortlists(chat, chat.questions)]
    bursts = [
        example for chat in map(recall_sets.in_bursts, chats) for example in shortlists(chat, chat.questions)
    ]
    answered = [likeliest(found, wanted > 0, 1) for found, wanted in whole + bursts if wanted.any()]
    # Another chat's questions, put to these speakers, are mostly about things that they never said.
    unanswered = [
        likeliest(found, True, 0)
        for chat, other in zip(chats, chats[1:] + chats[:1], strict=True)
        for found, _ in shortlists(chat, recall_sets.asked_of(chat, other))
    ]
    weights = {
        "ranking": fit_ranking(whole + bursts),
        "relevance_of_messages": fit_relevance([answered, unanswered], ["words_nearby"]),
        "relevance_of_texts": fit_relevance(
            memory_groups(), ["words", "related_words", "best_word", "meaning"]
        ),
    }
    scoring.WEIGHTS_PATH.write_text(json.dumps(weights, indent=2) + "\n", encoding="utf-8")
    for name, examples in (("whole turns", whole), ("bursts", bursts)):
        shares = [wanted[np.argsort(-scoring.scores_of(f))[:10]].sum() for f, wanted in examples]
        ceiling = np.mean([wanted.sum() for _, wanted in examples])
        print(f"{name}: {np.mean(shares):.3f} in the top 10, {ceiling:.3f} on the shortlist")


if __name__ == "__main__":
    main()
