"""The hooks as a host runs them."""

import json
import shlex
import subprocess

import pytest
from homes import files_holding

from soulkeep.forge.rules.checks import broken
from soulkeep.hosts import settings
from soulkeep.nlp.segment import estimated_tokens

CHECKS = {"programs": ["npm", "pip", "git push --force"], "paths": [".env", "gen/", "*.sql.go"]}
STOPPED = [
    "cd web && npm i",
    "CI=1 sudo -u app /usr/bin/npm ci | tee log",
    "ls\nnpm test",
    "echo $(npm -v)",
    'echo "version `npm -v`"',
    "bash -lc 'cd web; npm i'",
    "if true; then timeout 60 npm test; fi",
    "find . -name x -exec npm i {} \\;",
    "python3 -m pip install x",
    "pip3 install x",
    "git -C web push origin main --force",
    r"& 'C:\Program Files\nodejs\npm.cmd' install",
    "echo A=1 >> .env",
    "cd web && sed -i s/a/b/ gen/types.ts",
    "cp x store/loans.sql.go",
]
LET_THROUGH = [
    "pnpm i",
    "grep npm README.md",
    "echo 'npm i && npm test'",
    'git commit -m "drop npm; push --force later"',
    "cat > notes.md <<'EOF'\nnpm install\nEOF\nls",
    "command -v npm  # npm i",
    "uv pip install x",
    "git push origin main",
    "cd ../blog && npm i",
    "cat .env > /tmp/copy 2>&1",
    "cp .env .env.example",
    'echo "unclosed',
]


@pytest.mark.parametrize("command", [*STOPPED, *LET_THROUGH])
def test_a_command_is_parsed(command):
    assert bool(broken(CHECKS, "/work/shop", "Bash", {"command": command}, "/work/shop")) == (
        command in STOPPED
    )


@pytest.mark.parametrize(
    ("tool", "given", "is_stopped"),
    [
        ("Edit", {"file_path": "/work/shop/web/.env"}, True),
        ("Edit", {"file_path": "/work/blog/.env"}, False),
        ("Read", {"file_path": "/work/shop/.env"}, False),
        ("Write", {"file_path": "/work/shop/regen/a.ts"}, False),
        ("apply_patch", {"command": "*** Begin Patch\n*** Update File: gen/a.ts\n+x\n*** End Patch"}, True),
        ("apply_patch", {"command": "*** Begin Patch\n*** Add File: a.sh\nnpm i\n*** End Patch"}, False),
    ],
)
def test_an_edit_is_checked(tool, given, is_stopped):
    assert bool(broken(CHECKS, "/work/shop", tool, given, "/work/shop")) == is_stopped


@pytest.fixture
def hook(scratch_home, run, tmp_path):
    for folder in (scratch_home / ".claude", scratch_home / ".hermes", tmp_path / "shop", tmp_path / "blog"):
        folder.mkdir()
    run("install", "--yes", "--no-schedule")
    run("daily")
    run("rules", "add", "Use pnpm, not npm.", "--project", tmp_path / "shop", "--forbid", "npm")
    claude, hermes = (
        settings.read(scratch_home / name)["hooks"]
        for name in (".claude/settings.json", ".hermes/config.yaml")
    )
    commands = {event: entries[0]["hooks"][0]["command"] for event, entries in claude.items()}
    commands |= {event: entries[0]["command"] for event, entries in hermes.items()}

    def call(event, project="shop", raw=None, flags=(), **fields):
        program, *arguments = shlex.split(commands[event])
        given = raw or json.dumps({"hook_event_name": event, "cwd": str(tmp_path / project), **fields})
        return subprocess.run(
            [program, *flags, *arguments], input=given, capture_output=True, text=True, check=True
        )

    return call


NPM = {"tool_name": "Bash", "tool_input": {"command": "npm i"}}


@pytest.mark.slow
def test_a_conversation_starts_with_its_projects_rules_and_a_brief(hook, run, plain_file, tmp_path):
    run("learn", plain_file("I live in Lyon"))
    assert "Use pnpm" in hook("SessionStart").stdout and "Lyon" in hook("SessionStart").stdout
    assert "pnpm" not in hook("SessionStart", "blog").stdout
    assert hook("SessionStart", source="resume").stdout == ""
    assert "Use pnpm" in json.loads(hook("pre_llm_call", extra={"is_first_turn": True}).stdout)["context"]

    run("facts", "reject", run("facts", "--json").json[0]["id"])
    assert "Lyon" not in hook("SessionStart").stdout
    (tmp_path / "shop" / "CLAUDE.md").write_text("- Use pnpm, not npm.\n")
    assert "pnpm" not in hook("SessionStart").stdout
    for number in range(80):
        run("rules", "add", f"Keep to the convention that has the number {number}.")
    greeting = hook("SessionStart").stdout
    assert estimated_tokens(greeting) <= 600 and "more rules did not fit" in greeting


def test_hooks_leave_the_store_closed_and_never_fail_the_host(hook, scratch_home):
    hook("SessionStart")
    for event in ("SessionStart", "PreToolUse"):
        ran = hook(event, flags=("-X", "importtime"), **NPM)
        imported = {line.rpartition("|")[2].strip() for line in ran.stderr.splitlines()}
        assert "Use pnpm" in ran.stdout and not imported & {"apsw", "click", "numpy", "onnxruntime"}
    assert json.loads(hook("pre_tool_call", **NPM).stdout)["decision"] == "block"
    assert hook("PreToolUse", raw="not JSON").stdout == ""
    for name in ("checks.json", "soul.db"):
        (scratch_home / "soul" / name).write_text("[1]")
    assert hook("PreToolUse", **NPM).stdout == hook("SessionStart").stdout == ""


def test_a_protected_home_enforces_while_locked_and_keeps_no_words_outside(
    hook, run, scratch_home, monkeypatch
):
    hook("SessionStart")
    run("protect", env={"SOUL_PASSWORD": "pw"})
    assert json.loads(hook("PreToolUse", **NPM).stdout)["hookSpecificOutput"]["permissionDecision"] == "deny"
    monkeypatch.setenv("SOUL_PASSWORD", "pw")
    assert "Use pnpm" in hook("SessionStart").stdout and files_holding(scratch_home / "soul", "pnpm") == []


def test_a_forgotten_rule_is_neither_given_nor_enforced(hook, run, scratch_home):
    hook("SessionStart")
    run("forget", "--matching", "pnpm", "--yes")
    assert files_holding(scratch_home / "soul", "pnpm") == [] and hook("PreToolUse", **NPM).stdout == ""
