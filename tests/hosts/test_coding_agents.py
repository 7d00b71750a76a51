"""The real Claude Code and Codex, which .ci/coding-agents.sh installs, with a mock model on loopback."""

import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest
from agent_model import AgentModel
from requirements import missing

pytestmark = pytest.mark.slow

PROGRAMS = Path(__file__).parents[2] / ".tools" / "coding-agents" / "node_modules" / ".bin"
NODE = shutil.which("node")
CODEX_CONFIG = """model = "mock"
model_provider = "mock"
check_for_update_on_startup = false

[analytics]
enabled = false

[features]
plugins = false

[model_providers.mock]
name = "mock"
base_url = "URL/v1"
env_key = "MOCK_KEY"
wire_api = "responses"
"""
# Each host's folder, its command for one prompt, and the flags that let it run any command.
# A person trusts Codex's hooks in its own dialog.
HOSTS = {
    "claude-code": (".claude", "claude -p", "--allowedTools=Bash"),
    "codex": (
        ".codex",
        "codex exec --skip-git-repo-check --dangerously-bypass-hook-trust",
        "-s danger-full-access",
    ),
}
CORRECTIONS = ("Use pnpm, not npm.", "I told you, we use pnpm here.", "Why npm again? pnpm please.")


@pytest.fixture(params=HOSTS)
def host(request):
    return request.param


@pytest.fixture
def talk(host, scratch_home, tmp_path):
    """One conversation, in which the model runs these commands. It gives the requests that the model got."""
    folder, command, unconfined = HOSTS[host]
    program, *flags = command.split()
    if not (NODE and (PROGRAMS / program).exists()):
        missing(f"{host} (.ci/coding-agents.sh)")
    (scratch_home / folder).mkdir()

    def conversation(project, prompt, *commands, confined=False):
        model.requests.clear()
        model.commands = list(commands)
        environment = {
            **{name: os.environ[name] for name in ("HOME", "LANG", "PYTHONPATH") if name in os.environ},
            "PATH": os.pathsep.join([os.environ["PATH"], str(Path(NODE).parent), "/usr/bin", "/bin"]),
            "ANTHROPIC_BASE_URL": model.url,
            "ANTHROPIC_API_KEY": "dummy",
            "MOCK_KEY": "dummy",
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
            "SHELL": "/bin/bash",
            "TMPDIR": str(tmp_path),
        }
        options = {"cwd": project, "env": environment, "stdin": subprocess.DEVNULL, "timeout": 120}
        arguments = [PROGRAMS / program, *flags, *(() if confined else unconfined.split()), prompt]
        done = subprocess.run(arguments, capture_output=True, text=True, check=False, **options)
        assert done.returncode == 0 and model.requests, done.stdout + done.stderr
        return model.requests

    with AgentModel() as model:
        if host == "codex":
            (scratch_home / folder / "config.toml").write_text(CODEX_CONFIG.replace("URL", model.url))
        yield conversation


def test_a_correction_is_learned_delivered_and_enforced(host, talk, run, programs, tmp_path):
    shop, blog, ran = tmp_path / "shop", tmp_path / "blog", tmp_path / "ran"
    for path in (shop / "web", blog):
        path.mkdir(parents=True)
    for name in ("npm", "pnpm"):
        programs(name, f"open({str(ran)!r}, 'a').write('{name} ')")

    for correction in CORRECTIONS:
        talk(shop, correction)
    run("install", host, "--yes", "--no-schedule")
    run("daily")
    (rule,) = run("rules", "--all", "--json").json
    assert (rule["status"], rule["project"], len(rule["evidence"])) == ("proposed", str(shop), 3)
    run("rules", "accept", rule["id"])
    assert run("rules", "enforce", rule["id"], "--json").json["check"] == {"programs": ["npm"]}

    first, after_npm, _ = talk(shop, "Install the packages.", "cd web && npm i", "cd web && pnpm i")
    assert first.count(rule["text"]) == 1 and f"Stopped by the user's rule {rule['id']}" in after_npm
    assert ran.read_text() == "pnpm "
    assert rule["text"] not in talk(blog, "Install the packages.", "npm i")[0]
    assert ran.read_text() == "pnpm npm "
    assert run("rules", "report", "--json").json[0]["stopped"] == 1


def test_a_skills_command_can_write_to_the_home_without_approval(host, talk, run, scratch_home, tmp_path):
    run("install", host, "--yes", "--no-schedule")
    (skill,) = scratch_home.glob(".*/skills/soulforge/SKILL.md")
    soul = re.search(r"/\S*soul [^`(]*?--for-agent", skill.read_text())[0]
    (tmp_path / "shop").mkdir()
    talk(tmp_path / "shop", "/soulforge", f"{soul} agent reflect task --lesson 'Use UTC'", confined=True)
    assert run("agent", "status", "--json").json["reflections"] == 1
