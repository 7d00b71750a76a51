"""The command as a whole: start-up, settings, words and the demo."""

import json
import re
import string
import subprocess
import sys
from pathlib import Path

import pytest

import soulkeep
from soulkeep import words

WORDS = Path(words.__file__).parent
SOURCE = WORDS.parent
HEAVY = {
    "numpy",
    "rjieba",
    "opencc",
    "wordfreq",
    "httpx2",
    "starlette",
    "uvicorn",
    "mcp",
    "jinja2",
    "cryptography",
}

NO_SOCKETS = """
import sys
used = []
def refuse(event, arguments):
    if event.startswith("socket.") and event != "socket.gethostname":
        used.append(event)
        raise SystemExit(f"used the network: {event}")
sys.addaudithook(refuse)
from soulkeep.cli import main
main()
"""


@pytest.mark.parametrize("arguments", [["--help"], ["syncrate"]])
def test_quick_commands_load_no_model_or_server_library(arguments):
    done = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "soulkeep", *arguments],
        capture_output=True,
        text=True,
        check=True,
    )
    loaded = {line.rpartition("|")[2].strip().partition(".")[0] for line in done.stderr.splitlines()}
    assert "click" in loaded and not loaded & HEAVY


@pytest.mark.slow
@pytest.mark.parametrize(
    ("language", "expected"), [("en", ["“to be fair”", "Bath"]), ("zh", ["“问题不大”", "苏州"])]
)
def test_the_demo_needs_no_network_and_leaves_the_home_alone(scratch_home, language, expected):
    done = subprocess.run(
        [sys.executable, "-c", NO_SOCKETS, "demo", "--language", language],
        capture_output=True,
        encoding="utf-8",
        check=False,
    )
    assert done.returncode == 0, done.stderr
    assert all(text in done.stdout for text in expected)
    assert list(scratch_home.iterdir()) == []


EVERY_ANALYSIS = """
import json
for arguments in json.loads(sys.argv[1]):
    sys.argv = ["soul", *arguments]
    try:
        main()
    except SystemExit as end:
        assert not end.code, (arguments, end.code)
assert not used, used
"""


@pytest.mark.slow
def test_no_analysis_opens_a_socket(tmp_path, plain_file, monkeypatch):
    (tmp_path / "SOUL.md").write_text("# Soul\n\n- I never apologise.\n")
    monkeypatch.setenv("SOUL_WORKSPACE", str(tmp_path))
    said = ["I live in Lyon", "stop apologising", "thanks, I love it", "我住在苏州，很开心"]
    source = plain_file(*(("user", text, "2026-01-05T10:00:00Z") for text in said))
    relic = Path(__file__).parent / "fixtures" / "relics" / "grandpa-alden"
    commands = [
        ["learn", str(source)],
        *(line.split() for line in ("facts", "status", "syncrate", "feel 谢谢", "recall Lyon", "brief 苏州")),
        *(line.split() for line in ("forge reflect", "forge propose", "daily", "doctor --rebuild", "backup")),
        ["report", "-o", str(tmp_path / "report.html")],
        ["chat", "--say", "where do you live?"],
        ["chat", str(relic), "--adult", "--say", "tell me about the marrow"],
        ["forget", "--matching", "Lyon", "--yes"],
    ]
    script = NO_SOCKETS.removesuffix("main()\n") + EVERY_ANALYSIS
    done = subprocess.run(
        [sys.executable, "-c", script, json.dumps(commands)],
        capture_output=True,
        encoding="utf-8",
        check=False,
    )
    assert done.returncode == 0, done.stderr
    assert "Forgot 1 message" in done.stdout and (tmp_path / "report.html").exists()


def test_config_is_set_checked_and_keeps_unknown_fields(home, soul):
    home.config.path.write_text('\ufeff{"theirs": 1, // a note\n "dailyMaxIncrease": 99,}', encoding="utf-8")
    assert "reset to the default" in soul("config", "dailyMaxIncrease").err
    soul("config", "auto_extract", "True")
    soul("config", "require_confirmation_for", "health, finance")
    assert "slow | normal | fast" in soul("config", "levelUpSpeed", "warp", expect=2).err
    assert "soul protect" in soul("config", "encryption", "true", expect=2).err
    saved = json.loads(home.config.path.read_text())
    assert (saved["theirs"], saved["auto_extract"], saved["require_confirmation_for"]) == (
        1,
        True,
        ["health", "finance"],
    )


def test_every_text_that_the_code_asks_for_exists_in_both_languages():
    asked = re.compile(r"""(?:\.say|Error)\(\s*(?:[\w.]+,\s*)?"([a-z_]+\.[a-z_.]+)\"""")
    keys = {key for path in SOURCE.rglob("*.py") for key in asked.findall(path.read_text(encoding="utf-8"))}
    assert len(keys) > 200

    def blanks(language, key):
        entry = words.entry(language, key)
        text = entry["other"] if isinstance(entry, dict) else entry
        return {name for _, name, _, _ in string.Formatter().parse(text) if name}

    for key in keys:
        if not (WORDS / "any" / f"{key.partition('.')[0]}.toml").exists():
            assert blanks("zh", key) - {"count"} == blanks("en", key) - {"count"}, key


def test_the_python_api(tmp_path):
    assert soulkeep.__all__ == ["Soul", "SoulError"]
    soul = soulkeep.Soul(tmp_path / "home")
    turns = [
        {"speaker": "user", "text": text} for text in ("I live in Lyon", "I have asthma", "thanks so much!")
    ]
    assert soul.learn_messages(turns, conversation="one")["new"] == 3
    (fact,) = soul.facts()
    assert soul.why(fact["id"]) == soul.messages()[:1]
    assert (
        soul.recall("Lyon")[0]["text"] == "I live in Lyon"
        and soul.recall_facts("Lyon")[0]["id"] == fact["id"]
    )
    assert soul.feel("thanks so much!")["sentiment"] == "positive" and soul.syncrate()["syncRate"] == 0
    assert "Lyon" in soul.brief() and "Lyon" in soul.chat("where do you live?")["reply"]
    relic = Path(__file__).parent / "fixtures" / "relics" / "grandpa-alden"
    assert "marrow" in soul.recall_memories(str(relic), "the marrow at the show")[0]["text"]
    assert "asthma" not in json.dumps(soulkeep.Soul(tmp_path / "home", for_agent=True).facts(all=True))
    assert soul.learn(tmp_path / "absent")["problems"]
    assert soul.forget(matching="lyon")["messages"] == 1
    with pytest.raises(soulkeep.SoulError, match="Nothing has the id"):
        soul.why(fact["id"])
