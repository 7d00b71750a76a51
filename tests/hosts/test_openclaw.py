"""The real OpenClaw, which .ci/openclaw.sh installs, with a scripted model on loopback."""

import json
import os
import signal
import socket
import subprocess
import time
from contextlib import contextmanager
from pathlib import Path

import pytest
from requirements import missing
from scripted_model import ScriptedModel

from soulkeep.hosts.plans import SKILLS

pytestmark = pytest.mark.slow

PROGRAMS = Path(__file__).parents[2] / ".tools" / "openclaw" / "bin"
CONFIG = """{
  // A comment that has to survive.
  update: { checkOnStart: false },
  discovery: { mdns: { mode: "off" } },
  logging: { file: "~/.openclaw/openclaw.log" },
  gateway: { mode: "local", bind: "loopback", port: PORT, auth: { mode: "token", token: "test-token" } },
  models: {
    catalogRefresh: { enabled: false },
    providers: {
      scripted: {
        baseUrl: "URL", apiKey: "none", api: "openai-completions",
        models: [{ id: "one", name: "one", contextWindow: 200000, maxTokens: 4096 }],
      },
    },
  },
  agents: { defaults: { model: { primary: "scripted/one" } } },
}
"""


def openclaw(*arguments):
    done = subprocess.run(["openclaw", *arguments], capture_output=True, text=True, timeout=240, check=False)
    assert done.returncode == 0, done.stdout + done.stderr
    return (
        json.JSONDecoder().raw_decode(done.stdout[done.stdout.find("{") :])[0]
        if "--json" in arguments
        else done.stdout
    )


def wait_for(condition, what):
    deadline = time.monotonic() + 240
    while not condition():
        assert time.monotonic() < deadline, what
        time.sleep(0.5)


@contextmanager
def gateway(port, log):
    def is_listening():
        assert process.poll() is None, log.read_text()
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", port)) == 0 and "ready" in log.read_text()

    with log.open("w") as output:
        process = subprocess.Popen(
            ["openclaw", "gateway", "run"], stdout=output, stderr=output, start_new_session=True
        )
    try:
        wait_for(is_listening, "the gateway did not start")
        yield
    finally:
        os.killpg(process.pid, signal.SIGKILL)
        process.wait()


def test_one_install_and_it_just_happens(scratch_home, soul, plain_file, tmp_path, monkeypatch):
    if not (PROGRAMS / "openclaw").exists():
        missing("OpenClaw (.ci/openclaw.sh)")
    quiet = {"OPENCLAW_NO_AUTO_UPDATE": "1", "OPENCLAW_DISABLE_BONJOUR": "1", "DO_NOT_TRACK": "1"}
    path = os.pathsep.join([os.environ["PATH"], str(PROGRAMS), "/usr/bin", "/bin"])
    for name in [name for name in os.environ if name not in ("HOME", "SOUL_HOME", "LANG", "TZ")]:
        monkeypatch.delenv(name)
    for name, value in {**quiet, "PATH": path, "TMPDIR": str(tmp_path)}.items():
        monkeypatch.setenv(name, value)
    with socket.socket() as free:
        free.bind(("127.0.0.1", 0))
        port = free.getsockname()[1]
    config, last_run = scratch_home / ".openclaw" / "openclaw.json", scratch_home / "soul" / "daily.last"
    config.parent.mkdir()

    with ScriptedModel("Sure, sounds good") as model:
        config.write_text(CONFIG.replace("PORT", str(port)).replace("URL", model.url))
        with gateway(port, tmp_path / "gateway.log"):
            openclaw("agent", "--agent", "main", "--message", "Morning! I live in Tampere.", "--json")
            soul_file = config.with_name("workspace") / "SOUL.md"
            before = config.read_text(), soul_file.read_text()

            installed = soul("install", "openclaw", "--yes", "--auto-extract", "--use-host-model", "--json")
            assert installed.json[0]["problems"] == []
            openclaw("config", "validate")
            skills = {skill["name"]: skill for skill in openclaw("skills", "list", "--json")["skills"]}
            assert all(skills[name]["eligible"] for name in SKILLS)
            assert "soulkeep__brief" in json.dumps(openclaw("mcp", "probe", "soulkeep", "--json"))
            wait_for(lambda: soul("facts", "--json").json, "starting the MCP server did not catch up")
            assert [fact["value"] for fact in soul("facts", "--json").json] == ["Tampere"]

            last_run.unlink()
            jobs = openclaw("cron", "list", "--all", "--json")["jobs"]
            (job,) = [job["id"] for job in jobs if job["name"].startswith("soulkeep-daily")]
            openclaw("cron", "run", job, "--wait")
            assert last_run.exists()

            orders = ["stop apologising", "please don't apologise", "no more apologies", "quit saying sorry"]
            soul("learn", plain_file(*({"text": text, "conversation": text} for text in orders)))
            (proposal,) = [
                found for found in soul("forge", "propose", "--json").json if found["file"] == str(soul_file)
            ]
            soul("forge", "accept", proposal["id"])
            soul("rules", "add", "Give times in Helsinki time.")
            model.requests.clear()
            openclaw("agent", "--agent", "main", "--message", "I play the cello.", "--json")
            prompt = json.dumps(model.requests, ensure_ascii=False)
            assert (
                "soulkeep:tone" in prompt
                and json.dumps(proposal["proposed"], ensure_ascii=False)[1:-1] in prompt
            )
            assert "record a reflection" in prompt and "Helsinki time" in prompt

            assert soul("reply", "Coffee tomorrow?", "--json").json["draft"] == "Sure, sounds good"
            soul("learn")
            said = [message["text"] for message in soul("messages", "--mine", "--json").json]
            assert sorted(said) == sorted([*orders, "Morning! I live in Tampere.", "I play the cello."])

            soul("forge", "undo")
            soul("uninstall")
            openclaw("config", "validate")
            assert (config.read_text(), soul_file.read_text()) == before
