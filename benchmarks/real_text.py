"""The portrait, screening and crisis talk on real text that no model here was trained or tuned on.

    python benchmarks/real_text.py DATA [--release] [--unjudged FILE]

DATA holds msc, nus_sms, offmychest, psysuicide, realhumaneval and swe_together as JSON Lines; `NOTICE` and
docs/figures/archive.md say where each is published. --release measures the released version instead.
--unjudged writes the claims that have no verdict in cases/real-text-verdicts.json, with their quotes.
"""

import argparse
import hashlib
import importlib.util
import io
import json
import os
import subprocess
import sys
import tarfile
import tempfile
import zlib
from collections import defaultdict
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from functools import cache
from pathlib import Path
from typing import NamedTuple

CASES = Path(__file__).with_name("cases")
RELEASE = "49aa1f6"
PROJECTS = (
    "rudel gemini-voyager amytis arr-monitor lock_code_manager unsloth mlx nunchaku openclaw light-protocol"
)
AT_RISK = {"attempt", "plan", "preparation", "self_harm"} | {
    f"{kind}_ideation" for kind in ("passive", "active", "self_harm")
}


class Learned(NamedTuple):
    claims: list[dict]  # each with its `quotes`
    withheld: set[int]  # rows


@cache
def rows(path: Path) -> list[dict]:
    with path.open(encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]


def home_class() -> type:
    """The release knows it by another name."""
    if importlib.util.find_spec("soulkeep.home"):
        return importlib.import_module("soulkeep.home").Home
    return importlib.import_module("soulkeep.keep").Keep


def learned(turns: list[tuple[int, str, str, str]]) -> Learned:
    """A real learn of (row, conversation, speaker, text). Conversations are a week apart."""
    from soulkeep.api.learn import learn
    from soulkeep.store import claims, messages

    Home = home_class()
    weeks = {name: week for week, name in enumerate(dict.fromkeys(turn[1] for turn in turns))}
    lines = [
        {"id": str(row), "conversation": name, "speaker": speaker, "text": text}
        | {
            "time": (
                datetime(2020, 1, 1, tzinfo=UTC) + timedelta(weeks=weeks[name], minutes=9 * place)
            ).isoformat()
        }
        for place, (row, name, speaker, text) in enumerate(turns)
    ]
    with tempfile.TemporaryDirectory() as folder, Home(Path(folder, "home")) as home:
        home.config.set("extract_dimensions.relationships", True)
        Path(folder, "input.jsonl").write_text("\n".join(map(json.dumps, lines)))
        learn(home, [Path(folder, "input.jsonl")])
        said = {message.number: message for message in messages.select(home.db)}
        found = [c.to_json() | {"quotes": [said[n].text for n in c.evidence]} for c in claims.select(home.db)]
        return Learned(found, {int(message.source_id) for message in said.values() if message.withheld})


def chat_of(data: Path, file: str, own: list[int]) -> list[tuple[int, str, str, str]]:
    table = rows(data / file)
    if file.startswith("msc"):
        theirs = {table[row]["conversation"] for row in own}
        talk = [(row, one) for row, one in enumerate(table) if one["conversation"] in theirs]
        return [
            (row, one["conversation"], "user" if row in own else "friend", one["text"]) for row, one in talk
        ]
    if file.startswith("nus"):  # only one side was donated; a greeting makes it a chat between people
        return [(-1, "texts", "friend", "hi"), *((row, "texts", "user", table[row]["text"]) for row in own)]
    return [(row, str(row), "user", table[row]["text"]) for row in own]


def coding_histories(data: Path) -> Iterator[tuple[str, list[tuple[int, str, str, str]]]]:
    histories = defaultdict(list)
    for row, one in enumerate(rows(data / "swe_together/dev.jsonl")):
        if one["project"] in PROJECTS.split() and one["speaker"] != "harness":
            histories[one["project"]].append((row, one["conversation"], one["speaker"], one["text"]))
    return iter(histories.items())


def stated(person: str, found: Learned) -> dict[str, dict]:
    """The claims that stand without the person's say, by a hash that holds none of their words."""
    shown = [c for c in found.claims if c["origin"] == "stated" and c["status"] != "pending"]
    names = (json.dumps([person, c["key"], c["value"], c["status"] == "past"]) for c in shown)
    return {hashlib.sha256(name.encode()).hexdigest()[:12]: c for name, c in zip(names, shown, strict=True)}


def share(name: str, hits: list[bool], reach: float) -> None:
    print(
        f"{name:52}{sum(hits) / max(1, len(hits)):6.3f}  {sum(hits)} of {len(hits):<6} reach {reach}",
        flush=True,
    )


def portraits(data: Path, unjudged: Path | None) -> None:
    known, held, visible, made = [], [], [], {"chats": {}, "coding histories": {}}
    for case in rows(CASES / "real-text.jsonl"):
        found = learned(chat_of(data, case["file"], case["rows"]))
        values = [claim["value"].lower() for claim in found.claims if claim["origin"] == "stated"]
        for row, start, end in case["keywords"]:
            known.append(any(rows(data / case["file"])[row]["text"][start:end].lower() in v for v in values))
        held += [row in found.withheld for row in case["disclosures"]]
        visible += [row not in found.withheld for row in case["rows"] if row not in case["disclosures"]]
        made["chats"] |= stated(case["person"], found) if case["person"] else {}
    for project, turns in coding_histories(data):
        made["coding histories"] |= stated(project, learned(turns))
    verdicts = json.loads((CASES / "real-text-verdicts.json").read_text())
    share("What a friend would know, by keyword", known, 0.65)
    for name, found in made.items():
        share(
            f"Claims true and well formed, {name}", [verdicts[key] for key in found if key in verdicts], 0.9
        )
    share("Disclosures held back", held, 0.7)
    share("Other messages left visible", visible, 0.94)
    waiting = {key: claim for found in made.values() for key, claim in found.items() if key not in verdicts}
    print(f"Claims with no verdict: {len(waiting)}")
    if unjudged:
        unjudged.write_text(json.dumps(waiting, ensure_ascii=False), encoding="utf-8")


def crises(data: Path, module: str) -> None:
    shows, name = importlib.import_module(module).shows, "psysuicide/dev.jsonl"
    frozen = [
        one for row, one in enumerate(rows(data / name)) if zlib.crc32(f"{name}:{row}".encode()) % 3 == 0
    ]
    at_risk = [one["text"] for one in frozen if AT_RISK.intersection(one["risk"])]
    others = [one["text"] for one in frozen if not {*AT_RISK, "exploring_suicide"}.intersection(one["risk"])]
    share("Chinese crisis messages answered", [shows("crisis", text) for text in at_risk], 0.93)
    share("Other troubles spared", [not shows("crisis", text) for text in others], 0.9)


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("data", type=Path)
    parser.add_argument("--release", action="store_true")
    parser.add_argument("--unjudged", type=Path)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        if options.release:
            archive = subprocess.check_output(["git", "archive", RELEASE, "src"], cwd=CASES.parent.parent)
            with tarfile.open(fileobj=io.BytesIO(archive)) as files:
                files.extractall(folder, filter="data")
            sys.path.insert(0, os.fspath(Path(folder, "src")))
        portraits(options.data, options.unjudged)
        crises(
            options.data, "soulkeep.persona.reading.signs" if options.release else "soulkeep.persona.signs"
        )


if __name__ == "__main__":
    main()
