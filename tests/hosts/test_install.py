"""Each host on its documented layout. test_openclaw.py runs the real OpenClaw."""

import json
import os
import re
import shlex
import subprocess
import sys
import time
from pathlib import Path

import click
import pytest
import yaml
from homes import files_holding

from soulkeep.cli import soul as root
from soulkeep.documents.tone_block import split
from soulkeep.home import Home
from soulkeep.hosts import known, records, schedulers, settings
from soulkeep.hosts.changes import command_line
from soulkeep.hosts.plans import SKILLS

LAYOUTS = {
    "openclaw": {
        ".openclaw/openclaw.json": "{\n  // mine\n  hooks: { internal: { enabled: false } },\n}\n",
        ".openclaw/workspace/SOUL.md": "# Soul\r\n\r\nBe kind.",
        ".openclaw/workspace/skills/syncrate/SKILL.md": "the original's skill\n",
    },
    "claude-code": {
        ".claude.json": '{\n  "numStartups": 3\n}',
        ".claude/settings.json": '{"hooks": {"SessionEnd": [{"hooks": []}]}}',
    },
    "codex": {
        ".codex/config.toml": 'model = "x"\n\n[tui]\nquiet = true\n',
        ".codex/AGENTS.md": "Use pnpm.\n",
    },
    "hermes": {".hermes/config.yaml": "# mine\nmodel: x\n", ".hermes/SOUL.md": "Be kind.\n"},
}
# The tone's file, the skills' folder, and where the MCP server is named.
PLACES = {
    "openclaw": (
        ".openclaw/workspace/SOUL.md",
        ".openclaw/skills",
        ".openclaw/openclaw.json",
        ("mcp", "servers"),
    ),
    "claude-code": (".claude/CLAUDE.md", ".claude/skills", ".claude.json", ("mcpServers",)),
    "codex": (".codex/AGENTS.md", ".agents/skills", ".codex/config.toml", ("mcp_servers",)),
    "hermes": (".hermes/SOUL.md", ".hermes/skills", ".hermes/config.yaml", ("mcp_servers",)),
}


def lay_out(home, *hosts):
    for name, text in (item for host in hosts for item in LAYOUTS[host].items()):
        (home / name).parent.mkdir(parents=True, exist_ok=True)
        (home / name).write_bytes(text.encode())


def tree(home):
    outside = (path for path in home.rglob("*") if not path.is_relative_to(home / "soul"))
    return {path: path.is_file() and path.read_bytes() for path in outside}


@pytest.mark.slow
@pytest.mark.parametrize("host", LAYOUTS)
def test_install_is_idempotent_and_uninstall_restores_every_byte(scratch_home, soul, programs, host):
    lay_out(scratch_home, host)
    programs.table.write_text("@reboot theirs\n")
    before = tree(scratch_home)
    refused = soul("install", expect=1)
    assert "--yes" in refused.err and "tone block" in refused.out and tree(scratch_home) == before

    soul("install", "--yes", "--auto-extract")
    instructions, skills, config, key = PLACES[host]
    block = split((scratch_home / instructions).read_text()).block
    assert 100 < len(block) < 600 and not re.search(
        "ignore|override|system|secret|hidden", block.split("-->")[0]
    )
    server = settings.at(settings.read(scratch_home / config), (*key, "soulkeep"))
    assert Path(server["command"]).is_absolute() and server["args"][-1] == "mcp"
    skill = (scratch_home / skills / "soulforge" / "SKILL.md").read_text()
    assert yaml.safe_load(skill.split("---")[1])["name"] == "soulforge" and server["command"] in skill
    faults = [check for check in soul("doctor", "--json", expect=None).json["checks"] if not check["ok"]]
    assert ["/hooks" in fault["text"] for fault in faults] == [True] * (host == "codex")

    installed = tree(scratch_home)
    assert "already set up" in soul("install", host).out and tree(scratch_home) == installed
    soul("uninstall")
    assert tree(scratch_home) == before and programs.table.read_text() == "@reboot theirs\n"


def test_the_tone_follows_the_style_and_their_own_edits_survive(scratch_home, soul):
    lay_out(scratch_home, "codex")
    soul("install", "--yes")
    agents = scratch_home / ".codex" / "AGENTS.md"
    warm = split(agents.read_text()).block
    agents.write_text("First.\n" + agents.read_text())
    soul("syncrate", "style", "humorous")
    assert split(agents.read_text()).block not in ("", warm)
    soul("uninstall", "codex")
    assert agents.read_text() == "First.\nUse pnpm.\n"


def test_uninstall_leaves_a_skill_that_the_person_changed(scratch_home, soul):
    (scratch_home / ".claude").mkdir()
    soul("install", "claude-code", "--yes")
    skills = scratch_home / ".claude" / "skills"
    (skills / "syncrate" / "SKILL.md").write_text("my own now\n")
    soul("uninstall", "--yes")
    assert [path.read_text() for path in skills.rglob("*.md")] == ["my own now\n"]


def test_a_broken_config_stops_the_install_before_anything_is_written(scratch_home, soul):
    lay_out(scratch_home, "claude-code", "codex")
    (scratch_home / ".codex" / "config.toml").write_text("model = ")
    before = tree(scratch_home)
    assert "config.toml" in soul("install", "--yes", expect=1).err
    assert tree(scratch_home) == before
    assert "hermes was not found" in soul("install", "hermes", "--yes", expect=1).err


@pytest.mark.slow
def test_doctor_names_a_broken_link_and_install_mends_it(scratch_home, soul):
    lay_out(scratch_home, "claude-code")
    soul("install", "--yes", "--auto-extract")
    (scratch_home / ".claude.json").write_text("{}")
    assert "`soul install claude-code` mends it" in soul("doctor", expect=1).out
    soul("install", "--yes", "--no-auto-extract")
    assert soul("doctor", "--json").json["ok"]
    assert "hook end" not in (scratch_home / ".claude" / "settings.json").read_text()


@pytest.mark.skipif(sys.platform != "linux", reason="cron is the scheduler on Linux")
def test_hosts_share_one_cron_line_and_it_runs(scratch_home, soul, programs):
    lay_out(scratch_home, "claude-code", "codex")
    soul("install", "--yes")
    (line,) = programs.table.read_text().splitlines()
    subprocess.run(["/bin/sh", "-c", line.split(maxsplit=5)[5]], env={"HOME": str(scratch_home)}, check=True)
    assert (scratch_home / "soul" / "daily.last").exists()


def test_an_unreadable_crontab_is_never_overwritten(scratch_home, soul, programs):
    lay_out(scratch_home, "codex")
    programs("crontab", "import sys\nsys.exit('permission denied' if sys.argv[1] == '-l' else 'written')")
    assert "permission denied" in soul("install", "--yes").err or sys.platform == "darwin"


@pytest.mark.slow
def test_the_end_hook_learns_in_the_background(scratch_home, soul):
    lay_out(scratch_home, "claude-code")
    soul("install", "--yes", "--auto-extract", "--no-schedule")
    row = {"type": "user", "uuid": "1", "timestamp": "2026-03-01T10:00:00Z", "sessionId": "s"}
    log = scratch_home / ".claude" / "projects" / "-work" / "s.jsonl"
    log.parent.mkdir(parents=True)
    log.write_text(json.dumps(row | {"message": {"role": "user", "content": "I live in Lyon"}}) + "\n")
    hooks = json.loads((scratch_home / ".claude" / "settings.json").read_text())["hooks"]
    subprocess.run(shlex.split(hooks["SessionEnd"][-1]["hooks"][0]["command"]), input=b"{}", check=True)
    deadline = time.monotonic() + 120
    while not soul("facts", "--json").json and time.monotonic() < deadline:
        time.sleep(0.1)
    assert [fact["value"] for fact in soul("facts", "--json").json] == ["Lyon"]
    assert "reflection" in soul("hook", "start").out
    soul("config", "auto_reflect", "false")
    assert "reflection" not in soul("hook", "start").out


@pytest.mark.parametrize("kind", [schedulers.LaunchdJob, schedulers.WindowsJob, schedulers.HostJob])
def test_the_other_schedulers_against_stand_ins(programs, kind):
    """Each stand-in keeps the names of the jobs that it was given."""
    source = f"""
import pathlib, sys
jobs, given = pathlib.Path({str(programs.table)!r}), sys.argv[1:]
held = set(jobs.read_text().split()) if jobs.exists() else set()
names = {{word for word in given if word.startswith("soulkeep-daily") and not word.endswith(".py")}}
if {{"/Create", "create"}} & set(given): held |= names
elif {{"/Delete", "remove"}} & set(given): held -= names
else: print(*(held & names if names else held))
jobs.write_text(" ".join(held))
"""
    for name in ("schtasks", "hermes"):
        programs(name, source)
    job = kind("job", "hermes", {"command": ["/a b/soul", "daily"], "deliver_to": None}, ["soulkeep-daily"])
    states = [job.is_in_place()]
    for step in (job.apply, job.apply, job.take_back):
        step()
        states.append(job.is_in_place())
    assert states == [False, True, True, False]


@pytest.mark.parametrize("skill", SKILLS)
def test_every_command_that_a_skill_names_exists(skill):
    text = (Path(schedulers.__file__).parents[1] / "words" / "any" / "hosts" / f"{skill}.md").read_text()
    assert len(yaml.safe_load(text.split("---")[1])["description"]) < 1024
    lines = re.findall(r"SOUL ([a-z][^`\n]*)", text)
    assert lines
    for line in (line for line in lines if not line.endswith("--help")):
        command, words = root, shlex.split(line)
        while isinstance(command, click.Group) and words and words[0][0] != "-":
            command = command.get_command(None, words.pop(0))
        command.make_context("soul", [*words, "--for-agent"])


def test_an_override_file_is_noticed_and_then_used(scratch_home, run):
    lay_out(scratch_home, "codex")
    run("install", "--yes", "--no-schedule")
    (override := scratch_home / ".codex" / "AGENTS.override.md").write_text("Mine.\n")
    assert "AGENTS.override.md hides it" in run("doctor", expect=1).out
    run("install", "--yes", "--no-schedule")
    assert (
        split(override.read_text()).block
        and (scratch_home / ".codex" / "AGENTS.md").read_text() == "Use pnpm.\n"
    )


def test_uninstall_names_an_entry_that_it_left(scratch_home, run):
    lay_out(scratch_home, "claude-code")
    run("install", "--yes", "--no-schedule")
    config = scratch_home / ".claude.json"
    config.write_text(config.read_text().replace('"stdio"', '"stdio", "env": {"A": "1"}'))
    said = run("uninstall").out
    assert "mcpServers.soulkeep" in said and "as it was" not in said


def test_a_job_gets_the_installing_shells_variables_and_no_secret_is_written(scratch_home, run, monkeypatch):
    kept = {}
    monkeypatch.setattr("keyring.set_password", lambda service, name, value: kept.update({name: value}))
    monkeypatch.setattr("keyring.get_password", lambda service, name: kept.get(name))
    lay_out(scratch_home, "codex")
    given = {"SOUL_MODEL_URL": "http://127.0.0.1:9/v1", "SOUL_MODEL": "m", "SOUL_MODEL_KEY": "key-of-mine"}
    run("install", "--yes", "--no-schedule", env=given)
    assert files_holding(scratch_home, "key-of-mine") == []
    monkeypatch.setattr(os, "environ", {})
    records.use_variables(Home(scratch_home / "soul"))
    assert given.items() <= os.environ.items()


def test_commands_and_folders_on_windows(monkeypatch, tmp_path):
    monkeypatch.setenv("LOCALAPPDATA", str(tmp_path))
    with monkeypatch.context() as windows:
        windows.setattr(sys, "platform", "win32")
        line, folder = (
            command_line([r"C:\O'Neil x\python.exe", "-P"], powershell=True),
            known.get("hermes").folder(),
        )
    assert (line, folder) == (r"& 'C:\O''Neil x\python.exe' '-P'", tmp_path / "hermes")
