"""The speed of the whole product, each figure beside its baseline from the same run.

python benchmarks/speed.py DATA_FOLDER [--million] [--encrypted]

Times are those of real `soul` processes by the clock, so run it on an idle machine. --encrypted adds the
same work in a protected home.
"""

import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

import histories

BARE = """
import json, sys, apsw
db = apsw.Connection(sys.argv[2])
db.execute("CREATE VIRTUAL TABLE said USING fts5 (speaker, time, text)")
with db, open(sys.argv[1], encoding="utf-8") as file:
    rows = map(json.loads, file)
    db.executemany("INSERT INTO said VALUES (?, ?, ?)", ((r["speaker"], r["time"], r["text"]) for r in rows))
"""
UNLOCK = "from soulkeep.store import keys; keys.unseal(keys.derive_key('a', b'b'), bytes(40))"
CHECKED_TURN = "a turn that checks a draft"
QUESTION = "what did I say about my dog and the vet?"


class Cost(NamedTuple):
    seconds: float
    megabytes: float


def cost(folder: Path, *arguments: object, runs: int = 1, **variables: str) -> Cost:
    """The least of some runs of Python with these arguments."""
    environment = {"HOME": str(folder), "SOUL_NOW": "2026-06-02T12:00:00+00:00", "TZ": "UTC", **variables}
    costs = []
    for _ in range(runs):
        started = time.perf_counter()
        with subprocess.Popen(
            [sys.executable, *map(str, arguments)],
            env=environment,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
        ) as process:
            _, status, used = os.wait4(process.pid, 0)
        if status:
            raise SystemExit(f"failed: {arguments}")
        costs.append(Cost(time.perf_counter() - started, used.ru_maxrss / 1024))
    return min(costs)


def show(name: str, figure: str, reach: str, is_met: bool) -> None:
    print(f"{name:44}{figure:48}{reach}{'' if is_met else '  MISSED'}", flush=True)


def at_size(folder: Path, texts: list[list[str]], count: int, smaller: Cost) -> Cost:
    folder.mkdir()
    history = folder / "history.jsonl"
    histories.write(history, texts, count)

    def soul(*arguments: object, runs: int = 1, **variables: str) -> Cost:
        variables.setdefault("SOUL_HOME", str(folder / "home"))
        return cost(folder, "-m", "soulkeep", *arguments, runs=runs, **variables)

    bare, learn = cost(folder, "-c", BARE, history, folder / "bare.db"), soul("learn", history)
    print(f"\n{count:,} messages, {history.stat().st_size >> 20} MB")
    for base, name, most in ((bare, "bare FTS5", 40), (smaller, "a tenth as many", 12)):
        ratio = learn.seconds / base.seconds
        figure = f"{learn.seconds:.1f} s, {ratio:.1f}× {name} ({base.seconds:.2f} s)"
        show("soul learn", figure, f"{most}×", ratio <= most)
    show("  its memory", f"{learn.megabytes:.0f} MB", "1000 MB", learn.megabytes < 1000)

    def add_hundred(seed: int, **variables: str) -> Cost:
        histories.write(folder / "new.jsonl", texts, 100, seed=seed, days=0.5)
        return soul("learn", folder / "new.jsonl", **variables)

    commands = {
        "nothing new": ("learn", history),
        "soul brief": ("brief", QUESTION),
        "a turn with the clone, less the model": ("chat", "--say", QUESTION),
        CHECKED_TURN: ("chat", "--say", QUESTION, "--draft", "I took the dog to the vet last week."),
        "soul recall": ("recall", QUESTION),
    }
    report = soul("report", "-o", folder / "report.html", runs=3)
    size = (folder / "report.html").stat().st_size / 2**20
    show(
        "soul report", f"{report.seconds:.2f} s, {size:.2f} MB", "5 s, 3 MB", report.seconds < 5 and size < 3
    )
    more = min(add_hundred(seed) for seed in (1, 2, 3))
    show("100 new messages", f"{more.seconds:.2f} s", "2 s", more.seconds < 2)
    plain = {name: soul(*arguments, runs=3) for name, arguments in commands.items()}
    for name, spent in plain.items():
        most = 2 if "turn" in name else 1
        show(name, f"{spent.seconds:.2f} s", f"{most} s", spent.seconds < most)
    idle, rate = cost(folder, "-c", "pass", runs=9), soul("syncrate", runs=9)
    ratio = rate.seconds / idle.seconds
    show("soul syncrate", f"{rate.seconds:.3f} s, {ratio:.1f}× python -c pass", "10×", ratio <= 10)
    if count > 100_000 or "--encrypted" not in sys.argv:
        return learn

    key = {"SOUL_PASSWORD": "correct horse", "SOUL_HOME": str(folder / "sealed")}
    unlock = (
        cost(folder, "-c", UNLOCK, runs=3).seconds
        - cost(folder, "-c", "import soulkeep.store.keys", runs=3).seconds
    )
    shutil.copytree(folder / "home", folder / "sealed")
    soul("protect", **key)
    sealed = {}
    # Turn about, since the machine's speed drifts by more than the difference.
    for name, arguments in commands.items():
        pairs = [(soul(*arguments), soul(*arguments, **key)) for _ in range(5)]
        plain[name], sealed[name] = map(min, zip(*pairs, strict=True))
    pairs = [(add_hundred(seed), add_hundred(seed, **key)) for seed in (4, 5, 6)]
    plain["100 new messages"], sealed["100 new messages"] = map(min, zip(*pairs, strict=True))
    shutil.rmtree(folder / "sealed")
    soul("protect", **key)
    sealed["soul learn"], plain["soul learn"] = soul("learn", history, **key), learn
    print(f"\nEncrypted, less {unlock:.2f} s to unlock")
    for name, spent in sealed.items():
        ratio = (spent.seconds - unlock) / plain[name].seconds
        show(name, f"{ratio:.2f}× plain", "1.5×", ratio <= 1.5)
    return learn


if __name__ == "__main__":
    sentences = histories.pools(Path(sys.argv[1]))
    with tempfile.TemporaryDirectory() as scratch:
        histories.write(few := Path(scratch, "few.jsonl"), sentences, 10_000)
        tenth = cost(Path(scratch), "-m", "soulkeep", "learn", few)
        first = at_size(Path(scratch, "small"), sentences, 100_000, tenth)
        if "--million" in sys.argv:
            at_size(Path(scratch, "large"), sentences, 1_000_000, first)
