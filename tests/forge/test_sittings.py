import os
import subprocess
import sys

import pytest

from soulkeep.forge import passive
from soulkeep.forge.proposing import propose
from soulkeep.forge.reflecting import reflect
from soulkeep.store.progress import no_report

PNPM = ("Use pnpm, not npm.", "I told you, we use pnpm here.", "Why npm again? pnpm please.")


def texts(home):
    return " ".join(insight.text for insight in reflect(home).insights)


def test_conversations_that_turn_from_a_task_to_a_question(home, add, soul_file):
    for n in range(8):
        rows = (("user", f"Fix bug {n}."), ("assistant", "Done."), ("user", "Why do people do this?"))
        add(*rows, conversation=f"c{n}")
    assert "end with a question: 8 of 8" in texts(home)


def test_pushing_back_on_vague_answers(home, say):
    say("Too vague.", "Be specific.", "Give me an exact number.", "That's generic.", "Which exactly?")
    assert "you want precision" in texts(home)


@pytest.mark.parametrize(
    "chores",
    [
        [f"Remove the unused imports in {name}.py" for name in ("api", "cli", "db", "main")],
        ["The build failed again", "The build still fails", "Why is the build broken again?"],
    ],
)
def test_a_repeated_chore_is_no_order(home, say, chores):
    say(*chores)
    assert propose(home) == []


def test_soulforges_own_switch_turns_the_passive_pass_off(home, add, tmp_path, monkeypatch):
    config = tmp_path / "openclaw.json"
    monkeypatch.setenv("OPENCLAW_CONFIG_PATH", str(config))
    for n in range(10):
        add(("user", f"Hello {n}"), conversation=f"c{n}")
    for value, ran in (("false", False), ("true", True)):
        config.write_text(f"{{soulforge: {{observe: {value}}}}}")
        passive.update(home, no_report)
        assert bool(passive.last_pass(home)) == ran


@pytest.mark.slow
@pytest.mark.skipif(sys.platform == "win32", reason="needs a pseudo-terminal")
@pytest.mark.parametrize(
    ("typed", "written", "left"),
    [
        ("a\n", "detail", 0),
        ("e\n- I like it long.\n", "- I like it long.\r\n", 0),
        ("r\n", "brevity", 0),
        ("x\nq\n", "brevity", 1),
    ],
)
def test_review_on_a_terminal(home, brevity, soul_file, typed, written, left):
    import pty

    ours, theirs = pty.openpty()
    os.write(ours, typed.encode())
    command = [sys.executable, "-m", "soulkeep", "forge", "review"]
    subprocess.run(command, stdin=theirs, stderr=theirs, check=True, timeout=120)
    for end in (ours, theirs):
        os.close(end)
    assert written in soul_file.read_bytes().decode()
    assert len(propose(home)) == left
