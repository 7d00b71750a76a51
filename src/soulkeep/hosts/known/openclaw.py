"""OpenClaw."""

import json
import os
from collections.abc import Iterator, Mapping
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

from soulkeep.hosts.known import SOUL, USER, Host
from soulkeep.jsonable import value_at
from soulkeep.jsontext import lenient_json

if TYPE_CHECKING:
    from soulkeep.hosts.changes import Change
    from soulkeep.hosts.plans import Setup
    from soulkeep.hosts.schedulers import HostJob


_parsed = lru_cache(maxsize=4)(lenient_json)  # JSON5 is slow to parse


class OpenClaw(Host):
    name = "openclaw"
    variables = (
        "OPENCLAW_STATE_DIR",
        "OPENCLAW_HOME",
        "OPENCLAW_PROFILE",
        "OPENCLAW_CONFIG_PATH",
        "OPENCLAW_WORKSPACE_DIR",
    )
    limits: Mapping[str, int] = {SOUL: 20_000, USER: 4_000}
    has_scheduler = True

    def folder(self) -> Path:
        return openclaw_folder()

    def workspace(self) -> Path:
        state, agents = self.folder(), (("entries", "main"), ("defaults",))
        named = [openclaw_setting(state, "agents", *agent, "workspace") for agent in agents]
        for folder in (*named, os.environ.get("OPENCLAW_WORKSPACE_DIR")):
            if folder and isinstance(folder, str):
                return Path(folder).expanduser()
        return state / "workspace"

    def skill_file(self, skill: str) -> Path:
        # OpenClaw prefers a workspace's copy, which is where an original's skill would be.
        nearer = self.workspace() / "skills" / skill / "SKILL.md"
        return nearer if nearer.is_file() else super().skill_file(skill)

    def connect(self, setup: "Setup") -> Iterator["Change"]:
        config, hook = openclaw_config_path(self.folder()), self.folder() / "hooks" / setup.name
        commands = json.dumps({moment: setup.hook(moment) for moment in ("start", "end")})
        yield setup.setting("mcp", config, setup.server, ["mcp", "servers", setup.name])
        yield setup.file("rules", hook / "HOOK.md", setup.template("openclaw-hook.md"))
        yield setup.file(
            "rules", hook / "handler.js", setup.template("openclaw-hook.js").replace("COMMANDS", commands)
        )
        yield setup.setting("rules", config, True, ["hooks", "internal", "enabled"])
        yield setup.setting("rules", config, {"enabled": True}, ["hooks", "internal", "entries", setup.name])

    def owner(self) -> str | None:
        named = [owner for owner in openclaw_owners(self.folder()) if isinstance(owner, str) and ":" in owner]
        return named[0] if len(named) == 1 else None

    def has_job(self, job: "HostJob") -> bool:
        return bool(_job_ids(job))

    def add_job(self, job: "HostJob") -> None:
        """It needs the gateway to be running, and delivers what the command prints."""
        channel, _, recipient = (job.value["deliver_to"] or "").partition(":")
        delivery = (
            ["--announce", f"--channel={channel}", f"--to={recipient}"] if recipient else ["--no-deliver"]
        )
        zone = [f"--tz={job.value['zone']}"] if job.value["zone"] else []
        naming = ["--name", job.name, "--declaration-key", job.name, "--cron", job.cron_times, *zone]
        command = ["--command-argv", json.dumps(job.value["command"]), "--timeout-seconds", "3600"]
        job.run("cron", "add", *naming, *command, *delivery)

    def remove_job(self, job: "HostJob") -> None:
        for item in _job_ids(job):
            job.run("cron", "rm", item)


HOST = OpenClaw()


def openclaw_folder() -> Path:
    """OpenClaw's state folder, whether or not it exists."""
    return openclaw_state(Path.home(), os.environ)


def openclaw_state(home: Path, environment: Mapping[str, str]) -> Path:
    if named := environment.get("OPENCLAW_STATE_DIR"):
        return Path(named).expanduser()
    home = Path(environment.get("OPENCLAW_HOME") or home).expanduser()
    profile = environment.get("OPENCLAW_PROFILE", "default")
    return home / (".openclaw" if profile in ("", "default") else f".openclaw-{profile}")


def openclaw_config_path(state: Path) -> Path:
    return Path(os.environ.get("OPENCLAW_CONFIG_PATH") or state / "openclaw.json").expanduser()


def openclaw_setting(state: Path, *key: str) -> object:
    """A value in its config. None if that is not set, or cannot be read."""
    try:
        source = openclaw_config_path(state).read_text(encoding="utf-8-sig")
        return value_at(_parsed(source), key) if key[-1] in source else None
    except (OSError, ValueError, RecursionError):
        return None


def openclaw_owners(state: Path) -> list[object]:
    listed = openclaw_setting(state, "commands", "ownerAllowFrom")
    return listed if isinstance(listed, list) else []


def _job_ids(job: "HostJob") -> list[str]:
    from soulkeep.llm.protocol import json_in

    listed = job.run("cron", "list", "--all", "--json")
    jobs = (json_in(listed[listed.find("{") :]) or {}).get("jobs", [])
    return [found["id"] for found in jobs if found.get("name") == job.name]
