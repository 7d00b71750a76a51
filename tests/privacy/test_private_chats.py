"""A chat between people reaches no agent and no remote model until it is shared."""

import asyncio
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner
from scripted_model import ScriptedModel

from soulkeep.cli import soul as root
from soulkeep.llm import setup
from soulkeep.mcp.server import build_server

FIXTURES = Path(__file__).parents[1] / "fixtures"
CHAT = [
    ("14/03/2026, 10:00", "Perpetua", "My address is 4 Quillfeather Row and the door code is 7731"),
    ("14/03/2026, 10:01", "Ann", "I live in Lisbon. Quillfeather Row is so far"),
    ("14/03/2026, 10:02", "Ann", "I got married at Quillfeather Row yesterday"),
]


def leaks(text):
    return [word for word in ("quillfeather", "7731", "perpetua") if word in str(text).lower()]


@pytest.fixture
def chat(soul, whatsapp, plain_file):
    soul("learn", plain_file("which door code did I give you?", ("assistant", "None")))
    soul("learn", whatsapp("WhatsApp Chat with Perpetua.txt", *CHAT), "--me", "Ann")
    return soul("sources", "--json").json[-1]["id"]


@pytest.mark.slow
def test_sources_are_listed_and_only_the_owner_shares_one(chat, soul, texts):
    listed = [
        (s["title"], s["kind"], s["me"], s["shared"], s["messages"]) for s in soul("sources", "--json").json
    ]
    assert listed == [("chat", "agent", "user", True, 2), ("Perpetua", "personal", "Ann", False, 3)]
    assert len(texts("--for-agent")) == 2
    assert "--share" in soul("sources", "set", chat, "--share", "--for-agent", expect=1).err
    soul("sources", "set", chat, "--share")
    assert "7731" in soul("recall", "door code", "--for-agent", "--json").out
    for source in soul("sources", "--json").json:
        soul("sources", "set", source["id"], "--no-share")
    assert texts("--for-agent") == [] and len(texts()) == 5


@pytest.mark.slow
def test_no_command_shows_an_agent_a_private_chat(chat, soul, tmp_path, monkeypatch, plain_file):
    (tmp_path / "SOUL.md").write_text("# Soul\n")
    monkeypatch.setenv("SOUL_WORKSPACE", str(tmp_path))
    assert leaks(soul("forge", "propose").out)
    facts = soul("facts", "--json").json
    lisbon = next(fact["id"] for fact in facts if fact["value"] == "Lisbon")
    commands = [
        *(["learn", plain_file("I play the cello.", conversation="new")], ["doctor", "--rebuild"], ["daily"]),
        *(
            ["messages"],
            ["sources"],
            ["facts", "--all"],
            ["review"],
            ["status"],
            ["changelog"],
            ["why", lisbon],
        ),
        *(["recall", "address door code", "--context", "3"], ["recall", "married", "--claims"]),
        *(["brief", "address married Lisbon"], ["syncrate", "daily"], ["agent", "patterns"], ["backup"]),
        *(["forge", "propose"], ["forge", "reflect"], ["forge", "timeline"], ["relic", "memories"]),
        *(
            ["chat", "--say", "where did you get married?", "--prompt"],
            ["chat", "--say", "where do you live?"],
        ),
        *(["reply", "what is the door code?"], ["forget", "--matching", "row", "--preview"]),
        *(["facts", "add", "hometown", "Cork"], ["facts", "correct", lisbon, "Lisboa"]),
        ["facts", "submit", "hobbies", "music", "--quote", "I play the cello"],
        *(["report", "-o", tmp_path / "report.html"], ["export", tmp_path / "exported"]),
    ]
    for command in commands:
        ran = CliRunner().invoke(root, [*map(str, command), "--for-agent", "--json"], catch_exceptions=False)
        assert (ran.exit_code, leaks(ran.output)) == (0, []), (command, ran.output)
    written = [tmp_path / "report.html", *(tmp_path / "exported").rglob("*.json*")]
    assert leaks([path.read_text() for path in written]) == []
    soul("why", "m3", "--for-agent", expect=1)
    assert "Lisboa" in soul("brief", "--for-agent").out
    assert "7731" in soul("recall", "door code").out  # the agent's runs left the owner's index whole


@pytest.mark.slow
def test_mcp_recall_and_brief(chat):
    server = build_server()
    for tool, given in (("recall", {"query": "door code"}), ("brief", {"topic": "Lisbon"}), ("extract", {})):
        answer = asyncio.run(server.call_tool(tool, given))
        assert not answer.is_error and leaks(answer) == []
        assert ("did I give you" if tool == "recall" else "Lisbon") in str(answer)


@pytest.mark.slow
@pytest.mark.parametrize("is_local", [True, False])
def test_a_remote_model_reads_what_an_agent_may(chat, monkeypatch, is_local):
    monkeypatch.setattr(setup, "is_loopback", lambda host: is_local)
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    for command in (["chat", "--say", "where do you live?"], ["reply", "door code?"], ["learn", "--deep"]):
        with ScriptedModel('{"claims": []}' if "--deep" in command else "Hello") as model:
            model.configure(monkeypatch)
            assert CliRunner().invoke(root, command, catch_exceptions=False).exit_code == 0
        assert model.sent_text and bool(leaks(model.sent_text)) == is_local, command


@pytest.mark.slow
def test_a_relic_has_its_chat_and_the_agent_does_not(soul, whatsapp, texts):
    soul(
        "relic",
        "create",
        "Perpetua",
        "--from",
        whatsapp("chat.txt", *CHAT),
        "--consent",
        "full",
        "--for-agent",
    )
    asked = ["--adult", "--say", "what is your address?", "--prompt", "--for-agent"]
    assert "Quillfeather" in soul("chat", "Perpetua", *asked).out
    assert texts("--for-agent") == []


@pytest.mark.slow
def test_what_counts_as_a_chat_with_an_agent(soul, plain_file, tmp_path):
    (tmp_path / "journal.txt").write_text("A quiet day with the kettle.\n")
    soul("learn", tmp_path / "journal.txt", "--all-mine")
    soul(
        "learn",
        plain_file("hello", conversation="grows"),
        FIXTURES / "exports" / "chatgpt-branches" / "conversations.json",
    )
    soul("learn", plain_file("hello", ("Bo", "hi"), ("assistant", "hi both"), conversation="grows"))
    kinds = {(source["format"], source["kind"]) for source in soul("sources", "--json").json}
    assert {kind for reader, kind in kinds if reader == "chatgpt"} == {"agent"}
    assert {kind for reader, kind in kinds if reader != "chatgpt"} == {"personal"}


@pytest.mark.slow
def test_a_dimension_that_is_off_reaches_no_agent(soul, plain_file):
    soul("learn", plain_file("I live in Lisbon."))
    soul("facts", "add", "hometown", "Cork")
    soul("config", "extract_dimensions.identity", "false")
    for command in (["facts", "--all"], ["recall", "Lisbon Cork", "--claims"], ["changelog"], ["brief"]):
        shown = soul(*command, "--for-agent", "--json").out
        assert "Lisbon" not in shown and "Cork" not in shown


@pytest.mark.slow
@pytest.mark.skipif(os.name == "nt", reason="needs file modes")
@pytest.mark.parametrize("password", [None, "correct horse"])
def test_a_read_only_home_can_be_searched_and_copied(chat, soul, home, tmp_path, password, monkeypatch):
    # Root may write anywhere, unless it gives that right up.
    unprivileged = ["setpriv", "--bounding-set=-dac_override"] if os.geteuid() == 0 else []
    if unprivileged and not shutil.which("setpriv"):
        pytest.skip("needs setpriv")
    if password:
        monkeypatch.setenv("SOUL_PASSWORD", password)
        soul("protect")
    shutil.copytree(FIXTURES / "relics" / "cat-zhima", home.folder / "relics" / "cat-zhima")
    for path in (home.folder, *home.folder.rglob("*")):
        path.chmod(0o500 if path.is_dir() else 0o400)

    def run(*arguments):
        command = [*unprivileged, sys.executable, "-m", "soulkeep", *map(str, arguments)]
        return subprocess.run(command, capture_output=True, text=True, check=False)

    assert "7731" in run("recall", "door code").stdout
    assert "did I give you" in run("recall", "door code", "--for-agent").stdout
    for command in (
        ["export", tmp_path / "all.json"],
        ["export", tmp_path / "out"],
        ["backup", tmp_path / "b"],
    ):
        assert (ran := run(*command)).returncode == 0, ran.stderr
    refused = run("facts", "add", "hometown", "Cork")
    assert refused.returncode == 1 and "cannot be read or written" in refused.stderr
    assert len(json.loads((tmp_path / "all.json").read_text())["tables"]["messages"]) == 5
    soul("restore", tmp_path / "b", env={"SOUL_HOME": tmp_path / "new"})
    assert soul("relic", "show", "cat-zhima", "--file", "memory.md", env={"SOUL_HOME": tmp_path / "new"}).out
    assert (b"Quillfeather" in (tmp_path / "b").read_bytes()) == (not password)
