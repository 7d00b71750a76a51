"""How long the app's inbox takes to open at 100,000 messages.

    python benchmarks/inbox.py [KEEP_IN]

The home is learned by `soul learn` from the demo's conversations over and over, with a distinct disclosure as
3% of the messages. That takes over ten minutes, so name a folder to keep it in. Needs Chromium.
"""

import itertools
import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from datetime import datetime, timedelta
from pathlib import Path
from statistics import median

import psutil
from playwright.sync_api import sync_playwright

from soulkeep import words

MESSAGES, DAYS, ROUNDS = 100_000, 1095, 5
FIRST_DAY = datetime(2023, 1, 1)
DISCLOSURES = 0.03
AILMENTS = ("diabetes", "asthma", "depression", "anaemia", "epilepsy", "arthritis")


def write_history(path: Path) -> None:
    lines = [line for line in words.entry("en", "demo.history").splitlines() if " | " in line]
    usual = itertools.cycle(line.split(" | ") for line in lines)
    every = round(1 / DISCLOSURES / 2)
    with path.open("w", encoding="utf-8") as file:
        for number in range(MESSAGES // 2):
            day, place = divmod(number, MESSAGES // 2 // DAYS + 1)
            exchange = next(usual)
            if number % every == 0:
                exchange = [f"my doctor put me on {number} mg for my {AILMENTS[number % 6]}", "I see."]
            for turn, (speaker, text) in enumerate(zip(("user", "assistant"), exchange, strict=True)):
                moment = FIRST_DAY + timedelta(days=day, hours=19, minutes=2 * place + turn)
                message = {"speaker": speaker, "text": text, "time": moment.isoformat()}
                file.write(json.dumps({**message, "conversation": str(moment.date())}) + "\n")


def cpu_seconds(process: int) -> float:
    return sum(psutil.Process(process).cpu_times()[:2])


def measure(folder: Path) -> None:
    env = {"PATH": os.environ["PATH"], "HOME": str(folder), "SOUL_HOME": str(folder / "home")}

    def soul(*arguments: object) -> bytes:
        return subprocess.check_output([sys.executable, "-m", "soulkeep", *map(str, arguments)], env=env)

    if not (folder / "home").exists():
        (folder / "workspace").mkdir(parents=True)
        (folder / "workspace" / "SOUL.md").write_text(words.entry("en", "demo.soul"), encoding="utf-8")
        write_history(folder / "history.jsonl")
        soul("config", "workspace", folder / "workspace")
        soul("learn", folder / "history.jsonl")
    print(f"{len(json.loads(soul('review', '--list', '--json'))):,} claims wait")
    command = [sys.executable, "-m", "soulkeep", "ui", "--no-browser", "--json"]
    times: dict[str, list[tuple[float, float]]] = {"first visit": [], "while it looks": [], "later visit": []}
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        for _ in range(ROUNDS):
            with subprocess.Popen(command, env=env, stdout=subprocess.PIPE, text=True) as server:
                url = json.loads(server.stdout.readline())["url"]
                for name, found in times.items():
                    if name == "later visit":
                        page.wait_for_selector("body[data-settled]", timeout=300_000)
                    start, used = time.monotonic(), cpu_seconds(server.pid)
                    page.goto(url + "inbox")
                    found.append((time.monotonic() - start, cpu_seconds(server.pid) - used))
                    assert "more follow" in page.inner_text("main")
                server.terminate()
    for name, found in times.items():
        clock, cpu = zip(*found, strict=True)
        print(f"{name}: {median(clock):.2f} s, slowest {max(clock):.2f} s, {median(cpu):.2f} s of server CPU")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        measure(Path(sys.argv[1] if sys.argv[1:] else scratch))
