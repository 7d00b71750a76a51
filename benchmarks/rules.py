"""How many standing rules are found in the practice histories, and how many are invented in real prompts.

    python benchmarks/rules.py [--data FOLDER] [--show]

FOLDER holds realhumaneval/dev.jsonl (github.com/clinicalml/realhumaneval) and swe_together/dev.jsonl
(github.com/Togetherbench/SWE-Together) as plain input. Neither has labelled rules, so all that is proposed
there is counted as false.
"""

import argparse
import json
import re
import shutil
from collections import Counter
from pathlib import Path
from tempfile import TemporaryDirectory

from soulkeep.api import analysis, rules
from soulkeep.api.learn import learn
from soulkeep.home import Home
from soulkeep.store import evidence

HISTORIES = Path(__file__).parent / "cases" / "histories"
SHOWN = 20
# No rule was tuned on these projects.
HELD_OUT = re.compile(
    "rudel|gemini-voyager|amytis|arr-monitor|lock_code_manager|unsloth|mlx|nunchaku|openclaw|light-protocol"
)

# Rules need only screening, so the other steps are left out for speed.
analysis.STEPS[:] = [step for step in analysis.STEPS if step.endswith("screening")]


def proposed(rows, instructions=None):
    """The first rules shown, each as its text and the ids of its messages."""
    with TemporaryDirectory() as folder, Home(Path(folder, "home"), workspace=Path(folder)) as home:
        if instructions:
            shutil.copy(instructions, Path(folder, "CLAUDE.md"))
        (file := Path(folder, "history.jsonl")).write_text("".join(json.dumps(row) + "\n" for row in rows))
        learn(home, [file])
        found = rules.listed(home, statuses=("proposed",))[:SHOWN]
        return [(rule.text, [m.source_id for m in evidence.messages_of(home.db, rule.id)]) for rule in found]


def read(path):
    return [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]


def practice(show):
    """A rule is on a label if most of its messages are. It is worded well if it has the label's keywords."""
    total = Counter()
    for folder in sorted(HISTORIES.iterdir()):
        labels = json.loads((folder / "expected.json").read_text(encoding="utf-8"))["rules"]
        wanted = [label for label in labels if not label.get("already_in_file")]
        found, by_evidence, by_wording = (
            proposed(read(folder / "history.jsonl"), folder / "instructions.md"),
            set(),
            set(),
        )
        counts = Counter(rules=len(wanted), shown=len(found))
        for text, cited in found:
            near = [
                n
                for n, label in enumerate(wanted)
                if 2 * len(set(cited) & set(label["messages"])) >= len(cited)
            ]
            worded = [
                n
                for n, label in enumerate(wanted)
                if all(re.search(k, text, re.I) for k in label["keywords"])
            ]
            counts["acceptable"] += bool(set(near) & set(worded) - by_wording)
            by_evidence.update(near)
            by_wording.update(set(near) & set(worded))
            if show:
                print(f"  {'+' if set(near) & set(worded) else '~' if near else ' '} {text} {cited}")
        counts.update(grouped=len(by_evidence), found=len(by_wording))
        report(folder.name, counts)
        total.update(counts)
    report("all", total)


def report(name, counts):
    found, wanted, good, shown = (counts[key] for key in ("found", "rules", "acceptable", "shown"))
    print(
        f"{name}: rules found {found} of {wanted} ({found / wanted:.2f}),"
        f" or {counts['grouped']} by their messages alone;"
        f" acceptable {good} of {shown} shown ({good / max(1, shown):.2f})"
    )


def false_rules(data, show, held_out):
    """Each set is one person's history, so prompts by different people can meet by chance."""
    for name in ("realhumaneval", "swe_together"):
        rows = [row for row in read(data / name / "dev.jsonl") if row["speaker"] in ("user", "assistant")]
        if name == "swe_together":
            rows = [row for row in rows if bool(HELD_OUT.fullmatch(row["project"])) == held_out]
        found, prompts = proposed(rows), sum(row["speaker"] == "user" for row in rows)
        print(f"{name}: {len(found)} rules in {prompts} prompts, {1000 * len(found) / prompts:.1f} per 1,000")
        if show and not held_out:
            print("".join(f"    {text} ({len(cited)})\n" for text, cited in found), end="")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--data", type=Path)
    parser.add_argument("--show", action="store_true", help="list what is proposed")
    parser.add_argument("--held-out", action="store_true", help="use the held-out projects of swe_together")
    arguments = parser.parse_args()
    practice(arguments.show)
    if arguments.data:
        false_rules(arguments.data, arguments.show, arguments.held_out)
