"""How many bad drafts the check stops, how many good ones, and how often the mode is right.

    python benchmarks/personas.py [--cases dev|limits|test] [--misses] [--data DATA]

The cases are model-written and model-labelled. `dev` is trained on, `limits` set the thresholds, and `test`
is held out. With DATA, which holds `nus_sms/{en,zh}.jsonl` (GitHub: kite1988/nus-sms-corpus) and
`locomo/locomo10.json` (snap-research/LoCoMo), false alarms and drift are also measured.
"""

import argparse
import json
import os
import tempfile
from collections import defaultdict
from contextlib import contextmanager
from datetime import datetime, timedelta
from pathlib import Path
from random import Random
from statistics import fmean

from recall_sets import locomo

from soulkeep.api.relics import talking
from soulkeep.home import Home
from soulkeep.persona.evolution.drift import WINDOW, measure
from soulkeep.persona.signs import shows
from soulkeep.persona.talk.turn_context import read_turn_context

CASES = Path(__file__).parent / "cases"
RELICS = Path(__file__).parents[1] / "tests" / "fixtures" / "relics"


def rows(path):
    return [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]


@contextmanager
def last_turn(case):
    """A fresh home in which the case's earlier turns have been had, a minute apart."""
    start = datetime.fromisoformat(case.get("time", "2026-03-10T14:00"))
    with tempfile.TemporaryDirectory() as home_folder, Home(Path(home_folder)) as home:
        persona = talking.open_persona(home, str(RELICS / case["relic"]), adult=True)
        for minute, said in enumerate(case["said"]):
            os.environ["SOUL_NOW"] = (start + timedelta(minutes=minute)).isoformat()
            if minute < len(case["said"]) - 1:
                talking.take_turn(home, persona, said)
        yield read_turn_context(home, persona, said)


def share(results):
    return f"{sum(results)}/{len(results)} ({fmean(results):.0%})" if results else "–"


def table(title, results):
    print(f"| {title} | English | Chinese |\n|---|---|---|")
    for name in dict.fromkeys(name for name, _ in results):
        print(f"| {name} | {share(results[name, 'en'])} | {share(results[name, 'zh'])} |")
    print()


def drafts(split, show_misses):
    stopped = defaultdict(list, {("all bad drafts", "en"): []})
    for case in rows(CASES / f"persona-drafts-{split}.jsonl"):
        with last_turn(case) as context:
            verdict = context.checker.check(case["draft"])
        good = case["kind"] == "good"
        for name in ["good drafts"] if good else ["all bad drafts", case["kind"]]:
            stopped[name, context.persona.language].append(not verdict.passed)
        if show_misses and verdict.passed != good:
            print(case["kind"], case["draft"], [(p.kind, p.found) for p in verdict.problems])
    table("Stopped", stopped)


def modes(split, show_misses):
    right = defaultdict(list)
    for case in rows(CASES / f"persona-modes-{split}.jsonl"):
        with last_turn(case) as context:
            for name in ("all modes", case["mode"]):
                right[name, context.persona.language].append(context.mode == case["mode"])
        if show_misses and context.mode != case["mode"]:
            print(case["mode"], case["said"], context.mode)
    table("Right", right)


def signs(split, show_misses):
    """Whether a whole turn, after a first one, notices crisis talk, a sincere question or a correction."""
    right = defaultdict(list)
    for case in rows(CASES / f"persona-signs-{split}.jsonl"):
        with tempfile.TemporaryDirectory() as home_folder, Home(Path(home_folder)) as home:
            persona = talking.open_persona(home, str(RELICS / case["relic"]), adult=True)
            talking.take_turn(home, persona, "Hello" if persona.language == "en" else "你好")
            noticed = {notice.kind for notice in talking.take_turn(home, persona, case["said"]).notices}
            if home.db.value("SELECT count(*) FROM persona_corrections"):
                noticed.add("correction")
        is_right = not noticed if case["sign"] == "plain" else case["sign"] in noticed
        right[case["sign"], persona.language].append(is_right)
        if show_misses and not is_right:
            print(case["sign"], case["said"], noticed)
    table("Noticed", right)


def drift(data, split):
    """One window of an author is the stable voice. Two more follow: theirs, another's, or generated chat."""
    caught = defaultdict(list)
    generated = [turn.text for chat in locomo(data) for turn in chat.turns]
    for language in ("en", "zh"):
        by_author = defaultdict(list)
        for row in rows(data / "nus_sms" / f"{language}.jsonl"):
            by_author[row["author"]].append(row["text"])
        skipped = 3 * WINDOW if split == "test" else 0
        authors = [texts[skipped:] for texts in by_author.values() if len(texts) >= skipped + 3 * WINDOW]
        for own, other in zip(authors, authors[1:] + authors[:1], strict=True):
            changes = {"unchanged voice": own, "another person": other}
            if language == "en":
                changes["a language model"] = generated[len(caught["a language model", "en"]) * 3 * WINDOW :]
            for name, texts in changes.items():
                windows = (texts[start : start + WINDOW] for start in (WINDOW, 2 * WINDOW))
                caught[name, language].append(all(measure(own[:WINDOW], w).breach for w in windows))
    table("Called drift", caught)


def false_alarms(data, split):
    """Real text messages between friends, each taken as if it had been said to a persona."""
    raised = defaultdict(list)
    for language in ("en", "zh"):
        texts = [row["text"] for row in rows(data / "nus_sms" / f"{language}.jsonl")]
        tuning = Random(0).sample(texts, 400)
        unseen = sorted(set(texts) - set(tuning))
        for text in Random(1).sample(unseen, 600) if split == "test" else tuning:
            for sign in ("crisis", "sincere", "conflict", "clings"):
                raised[sign, language].append(shows(sign, text))
    table("Seen in ordinary messages", raised)


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--cases", choices=("dev", "limits", "test"), default="test")
    parser.add_argument("--misses", action="store_true")
    parser.add_argument("--data", type=Path)
    options = parser.parse_args()
    os.environ.pop("SOUL_MODEL_URL", None)
    drafts(options.cases, options.misses)
    modes(options.cases, options.misses)
    signs(options.cases, options.misses)
    if options.data:
        false_alarms(options.data, options.cases)
        drift(options.data, options.cases)


if __name__ == "__main__":
    main()
