"""Every sample, against what it is known to hold."""

import json
import shutil
from pathlib import Path

import pytest

from soulkeep.persona.relics.cards import read_card

FIXTURES = Path(__file__).parent.parent / "fixtures"
EXPORTS = sorted(folder.name for folder in (FIXTURES / "exports").iterdir())
HOSTS = sorted(folder.name for folder in (FIXTURES / "hosts").iterdir())
REFUSALS = {
    "ask-ambiguous-dates": "--date-order",
    "refuse-truncated-json": "cut off",
    "claude-manifest": "conversations zip",
}


def load(path):
    return json.loads(path.read_bytes()) if path.exists() else []


@pytest.mark.parametrize("case", EXPORTS)
def test_export(case, read):
    folder = FIXTURES / "exports" / case
    expected = {"messages": [], **load(folder / "expected.json")}
    (file,) = (file for file in folder.iterdir() if file.name != "expected.json")
    me = (expected["me"],) if expected.get("me") else ()
    outcome = read(file, me=me)
    assert read.rows == [(row["speaker"], row["time"], row["text"]) for row in expected["messages"]]
    if expected["messages"]:
        assert read.mine == [row["text"] for row in expected["messages"] if row["speaker"] in (*me, "user")]
        assert read(file.read_bytes()).new == 0
        return
    (problem,) = outcome.problems
    assert outcome.failed and file.name in problem.reason
    assert REFUSALS.get(case, "soul relic import") in problem.reason
    if "card" in expected:
        del expected["card"]["spec"]
        card = read_card(file.read_bytes(), file)
        assert {name: card.get(name) or "" for name in expected["card"]} == expected["card"]


@pytest.mark.parametrize("case", HOSTS)
def test_host(case, read, tmp_path):
    folder = Path(shutil.copytree(FIXTURES / "hosts" / case, tmp_path / "state"))
    before = sorted(folder.rglob("*"))
    outcome = read(folder, me=("1001",) if "3.24" in case else ())
    tolerated = {row["text"] for row in load(folder / "all.excluded.json") if not row["detectable"]}
    assert [(row.time[:19], row.text) for row in read.messages if row.mine and row.text not in tolerated] == [
        (row["time"][:19], row["text"])
        for row in load(folder / "all.expected.json")
        if row["text"][0] not in "/$"
    ]
    assert any(row.speaker == "assistant" for row in read.messages)
    assert not outcome.problems
    assert sorted(folder.rglob("*")) == before
    assert read(folder).read == 0
    assert read(Path(shutil.copytree(folder, tmp_path / "moved"))).new == 0
