"""Scores the feelings classifier beside VADER, and times it.

    python benchmarks/feelings.py [DATA] [--weights FILE]

DATA holds one folder of JSON Lines a set, published on GitHub: goemotions (google-research/google-research),
github_gold (soarsmu/SA4SE), ewect_usual (smp2020ewect), clinc150 (clinc/oos-eval), smp2019_ecdt
(OnionWang/SMP2019-ECDT-NLU), convabuse (amandacurry/convabuse). Without DATA, only the messages in
cases/feelings.jsonl are scored. Nothing here is trained or tuned on.
"""

import argparse
import json
import time
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from vaderSentiment.vaderSentiment import SentimentIntensityAnalyzer

from soulkeep.nlp.feelings import feel, network
from soulkeep.nlp.feelings.feeling import SENTIMENTS
from soulkeep.nlp.own_words import own_words
from soulkeep.nlp.segment import has_chinese

CASES = Path(__file__).with_name("cases") / "feelings.jsonl"

Labelled = list[tuple[str, str]]
Measure = Callable[[Sequence[str], Sequence[str]], float]


def lines(path: Path) -> list[dict]:
    with path.open(encoding="utf-8") as file:
        return [json.loads(line) for line in file if line.strip()]


def labelled(path: Path) -> Labelled:
    pairs = [(line["text"], line.get("label") or line.get("sentiment")) for line in lines(path)]
    return [(text, label) for text, label in pairs if label in SENTIMENTS]


def macro_f1(wanted: Sequence[str], found: Sequence[str]) -> float:
    def f1(label: str) -> float:
        right = sum(one == other == label for one, other in zip(wanted, found, strict=True))
        return 2 * right / (wanted.count(label) + found.count(label))

    return sum(map(f1, SENTIMENTS)) / len(SENTIMENTS)


def share_right(wanted: Sequence[str], found: Sequence[str]) -> float:
    return sum(one == other for one, other in zip(wanted, found, strict=True)) / len(wanted)


def ours(texts: Sequence[str]) -> list[str]:
    """As `soul feel` reads them: code and quotations are removed first."""
    return [feeling.sentiment for feeling in feel([own_words(text) for text in texts])]


def vader(texts: Sequence[str]) -> list[str]:
    analyser = SentimentIntensityAnalyzer()
    scores = [analyser.polarity_scores(text)["compound"] for text in texts]
    return ["positive" if score >= 0.05 else "negative" if score <= -0.05 else "neutral" for score in scores]


def sets(data: Path | None) -> Iterator[tuple[str, Labelled, Measure, float | None]]:
    if data:
        yield "GoEmotions dev, macro-F1", labelled(data / "goemotions/dev.jsonl"), macro_f1, 0.74
        yield "GitHub gold test, macro-F1", labelled(data / "github_gold/test.jsonl"), macro_f1, 0.82
        yield "EWECT dev, macro-F1", labelled(data / "ewect_usual/dev.jsonl"), macro_f1, 0.68
        requests = [
            (line["text"], "neutral")
            for line in lines(data / "clinc150/dev.jsonl")
            if line["intent"] not in ("thank_you", "greeting", "goodbye")
        ]
        yield "CLINC150 dev, called neutral", requests, share_right, 0.94
        commands = [(line["text"], "neutral") for line in lines(data / "smp2019_ecdt/train.jsonl")]
        yield "SMP2019 commands, called neutral", commands, share_right, 0.94
        abuse = [line for line in lines(data / "convabuse/dev.jsonl") if max(line["ratings"]) < 0]
        yield (
            "ConvAbuse dev, called negative",
            [(line["text"], "negative") for line in abuse],
            share_right,
            None,
        )
    cases = labelled(CASES)
    yield "Messages to an agent, macro-F1", cases, macro_f1, 0.88
    yield "  English", [case for case in cases if not has_chinese(case[0])], macro_f1, None
    yield "  Chinese", [case for case in cases if has_chinese(case[0])], macro_f1, None


def messages_a_second(read: Callable[[Sequence[str]], list[str]], texts: list[str]) -> float:
    start = time.process_time()
    read(texts)
    return len(texts) / (time.process_time() - start)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path, nargs="?")
    parser.add_argument("--weights", type=Path, default=network.WEIGHTS)
    options = parser.parse_args()
    network.WEIGHTS = options.weights
    everything: list[str] = []
    print("| Measure | Messages | soulkeep | VADER | Target |\n|---|---|---|---|---|")
    for name, rows, measure, target in sets(options.data):
        texts, wanted = zip(*rows, strict=True)
        everything += texts
        figures = " | ".join(f"{measure(wanted, read(texts)):.3f}" for read in (ours, vader))
        print(f"| {name} | {len(rows):,} | {figures} | {target or ''} |")
    speeds = " | ".join(f"{messages_a_second(read, everything):,.0f}" for read in (ours, vader))
    print(f"| Messages a CPU second | {len(everything):,} | {speeds} | 5,000 |")


if __name__ == "__main__":
    main()
