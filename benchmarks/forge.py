"""How many planted gaps and standing orders the forge finds, and how many it invents.

    python benchmarks/forge.py [--cases FILE] [--misses] [--data FOLDER] [--speed]

Each case is planted in a generated history, which is learned like any other. `--data` also runs real text
that holds no orders: clinc150/dev.jsonl (github.com/clinc/oos-eval), github_gold/test.jsonl
(github.com/soarsmu/SA4SE), nus_sms/{en,zh}.jsonl (github.com/kite1988/nus-sms-corpus) and
smp2019_ecdt/train.jsonl (github.com/OnionWang/SMP2019-ECDT-NLU).
"""

import argparse
import json
import random
import time
import tomllib
from collections import Counter
from contextlib import contextmanager
from datetime import datetime, timedelta
from itertools import zip_longest
from pathlib import Path
from tempfile import TemporaryDirectory

from soulkeep.api import analysis
from soulkeep.api.learn import learn
from soulkeep.forge import passive
from soulkeep.forge.classifier.subjects import OPPOSITE
from soulkeep.forge.lessons.overview import lessons_for
from soulkeep.forge.proposing import propose
from soulkeep.forge.reflecting import reflect
from soulkeep.home import Home
from soulkeep.store import messages
from soulkeep.store.progress import no_report

CASES = Path(__file__).parent / "cases"
REAL = ("clinc150/dev", "github_gold/test", "nus_sms/en", "nus_sms/zh", "smp2019_ecdt/train")
HOUR = {"morning": 7, "night": 22}
WAIT = {"async": 3 * 3600, "immediate": 40}

# The forge reads only what screening and the portrait leave, so the other steps are left out for speed.
analysis.STEPS[:] = [step for step in analysis.STEPS if step.endswith("screening")]


def rows(texts, stance=None, first=0):
    for place, text in enumerate(texts, first):
        day, turn = divmod(place, 4)
        wait = WAIT.get(stance, 600)
        moment = datetime(2026, 1, 1, HOUR.get(stance, 13)) + timedelta(days=day, seconds=turn * (wait + 5))
        for speaker, said, delay in (("user", text, 0), ("assistant", "OK.", 5)):
            when = (moment + timedelta(seconds=delay)).isoformat()
            yield {"speaker": speaker, "text": said, "time": when, "conversation": f"c{day}"}


def learn_rows(home, given):
    file = home.folder / "history.jsonl"
    file.write_text("".join(json.dumps(row) + "\n" for row in given), encoding="utf-8")
    learn(home, [file])


@contextmanager
def learned(texts, stance=None):
    with TemporaryDirectory() as folder, Home(Path(folder) / "home", workspace=Path(folder)) as home:
        learn_rows(home, rows(texts, stance))
        yield home


def mixed(planted, filler, chance):
    texts = [*planted, *chance.sample(filler, min(24, len(filler)))]
    chance.shuffle(texts)
    return texts


def gaps_for(home, line):
    (home.workspace / "SOUL.md").write_text(f"# SOUL.md\n\n- {line}\n", encoding="utf-8")
    return reflect(home).gaps


def orders_in(home):
    found = [proposal for proposal in propose(home) if proposal.kind == "order"]
    return [(p.proposed, {m.text for m in messages.by_numbers(home.db, p.evidence)}) for p in found]


def trials(cases):
    """(what is counted, whether it happened, the case). A control behaves as its line claims."""
    chance = random.Random(1)
    filler = cases["filler"].split("|")
    for stance, lines in cases["lines"].items():
        said = cases["said"].get(stance)
        with learned(mixed(said.split("|") if said else [], filler, chance), stance) as home:
            for line in cases["lines"][OPPOSITE[stance]].split("|"):
                yield "gaps found", bool(gaps_for(home, line)), f"{line} [{stance}]"
            for line in [*lines.split("|"), *cases["idle"].split("|")]:
                yield "gaps on controls", bool(gaps_for(home, line)), f"{line} [{stance}]"
    for group, held in zip_longest(cases["orders"], cases.get("held", ())):
        planted = group.split("|")
        with learned(mixed(planted, filler, chance)) as home:
            found = orders_in(home)
            right = [text for text, cited in found if 2 * len(cited & set(planted)) > len(cited)]
            yield "orders found", len(right) == 1, f"{group} {found}"
            yield "orders on controls", len(found) > len(right), found
            if held:
                (home.workspace / "SOUL.md").write_text(f"- {held}\n", encoding="utf-8")
                yield "orders that the file holds", bool(again := orders_in(home)), f"{held} {again}"
    for group in cases["tasks"]:
        with learned(mixed(group.split("|"), filler, chance)) as home:
            yield "orders on controls", bool(found := orders_in(home)), found


def reach(file, show_misses):
    for language, cases in tomllib.loads(file.read_text(encoding="utf-8")).items():
        happened, total = Counter(), Counter()
        for name, did, case in trials(cases):
            happened[name] += did
            total[name] += 1
            if show_misses and did != name.endswith("found"):
                print(f"    {name}: {case}")
        print(language, "; ".join(f"{name} {happened[name]}/{count}" for name, count in total.items()))


def real_text(folder, show_misses):
    """Histories of 300 messages, against a file that takes one side of five traits and then the other."""
    souls = (
        "Keep it short.\nBe formal.\nBe blunt.\nAsk before acting.\nI am decisive.\n",
        "Be thorough.\nBe casual.\nBe gentle.\nJust do it.\nI am indecisive.\n",
    )
    for name in REAL:
        lines = (folder / f"{name}.jsonl").read_text(encoding="utf-8").split("\n")
        texts = [json.loads(line)["text"] for line in lines if line]
        starts = range(0, len(texts) - 299, max(300, len(texts) // 5))[:5]
        orders, gaps = [], []
        for start in starts:
            with learned(texts[start : start + 300]) as home:
                orders += orders_in(home)
                for soul in souls:
                    gaps += [(gap.claim.line, gap.observed) for gap in gaps_for(home, soul)]
        print(f"{name}: {len(orders)} orders and {len(gaps)} gaps in {len(starts)} histories")
        if show_misses:
            print("".join(f"    {str(item)[:300]}\n" for item in [*orders, *gaps]), end="")


def speed(file):
    filler = tomllib.loads(file.read_text(encoding="utf-8"))["en"]["filler"].split("|")
    texts = [f"{filler[n % len(filler)]} {n}" for n in range(50_050)]

    def timed(name, work):
        start = time.process_time()
        work()
        print(f"{name}: {time.process_time() - start:.2f} s of CPU")

    with learned(texts[:-50]) as home:
        timed("passive pass after 100,000 messages", lambda: passive.update(home, no_report))
        learn_rows(home, rows(texts[-50:], first=50_000))
        timed("passive pass after 100 more", lambda: passive.update(home, no_report))
        timed("first lessons for a task", lambda: lessons_for(home, "deploy"))
        timed("later lessons", lambda: lessons_for(home, "deploy"))
        timed("first propose", lambda: propose(home))
        timed("later propose", lambda: propose(home))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--cases", type=Path, default=CASES / "forge.toml")
    parser.add_argument("--misses", action="store_true")
    parser.add_argument("--data", type=Path)
    parser.add_argument("--speed", action="store_true")
    given = parser.parse_args()
    if given.speed:
        speed(given.cases)
    elif given.data:
        real_text(given.data, given.misses)
    else:
        reach(given.cases, given.misses)
