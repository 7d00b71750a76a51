"""How long each hook takes, against `python -c pass`, in a home with a practice history and 20 rules.

python benchmarks/hooks.py
"""

import json
import os
import resource
import subprocess
import sys
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from soulkeep import Soul

HISTORY = Path(__file__).parent / "cases" / "histories" / "ilkka" / "history.jsonl"
RUNS = 15


def cpu_seconds(arguments, event=None, before=lambda: None):
    """The median of whole processes, and what the last one printed."""
    times = []
    for _ in range(RUNS):
        before()
        start = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
        done = subprocess.run(
            [sys.executable, *arguments], input=json.dumps(event), capture_output=True, text=True, check=True
        )
        times.append(sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - start)
    return median(times), done.stdout


with TemporaryDirectory() as folder:
    os.environ["HOME"], home = folder, Path(folder, "home")
    soul = Soul(home)
    soul.learn(HISTORY)
    for number in range(20):
        soul.rules.add(f"Do not use tool{number}.", folder, {"programs": [f"tool{number}"]})
    call = {"cwd": folder, "tool_name": "Bash", "tool_input": {"command": "cd web && pnpm i | tee log"}}
    forbidden = call | {"tool_input": {"command": "cd web && tool19 install"}}
    bare, _ = cpu_seconds(["-c", "pass"])
    print(f"python -c pass: {1000 * bare:.0f} ms")
    for name, moment, event, before, expected in (
        ("a call that passes", "tool", call, lambda: None, ""),
        ("a call that is stopped", "tool", forbidden, lambda: None, "deny"),
        ("the end", "end", call, lambda: None, ""),
        ("a start", "start", call, lambda: None, "tool7"),
        ("a start after the store has changed", "start", call, (home / "soul.db").touch, "tool7"),
    ):
        hook = ["-P", "-m", "soulkeep.hosts.hook", moment, "claude-code", str(home)]
        seconds, printed = cpu_seconds(hook, event, before)
        assert expected in printed and bool(printed) == bool(expected), printed
        print(f"{name}: {1000 * seconds:.0f} ms, {seconds / bare:.1f}x")
