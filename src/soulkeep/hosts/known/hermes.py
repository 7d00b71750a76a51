"""Hermes."""

import json
import os
import sys
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import TYPE_CHECKING

from soulkeep.errors import SoulError
from soulkeep.files import write_atomically
from soulkeep.hosts.known import USER, Host

if TYPE_CHECKING:
    from soulkeep.hosts.changes import Change
    from soulkeep.hosts.plans import Setup
    from soulkeep.hosts.schedulers import HostJob

_EVENTS = {"start": "pre_llm_call", "tool": "pre_tool_call", "end": "on_session_finalize"}


class Hermes(Host):
    name = "hermes"
    variables = ("HERMES_HOME",)
    user_name = f"memories/{USER}"
    limits: Mapping[str, int] = {user_name: 1_375}
    has_scheduler = True

    def folder(self) -> Path:
        local = os.environ.get("LOCALAPPDATA") if sys.platform == "win32" else None
        usual = Path(local, "hermes") if local else Path.home() / ".hermes"
        return Path(os.environ.get("HERMES_HOME") or usual).expanduser()

    def workspace(self) -> Path:
        return self.folder()

    def connect(self, setup: "Setup") -> Iterator["Change"]:
        config = self.folder() / "config.yaml"
        yield setup.setting("mcp", config, setup.server, ["mcp_servers", setup.name])
        for moment, purpose in setup.moments.items():
            matcher = {"matcher": "terminal|write_file|patch"} if moment == "tool" else {}
            entry = {**matcher, "command": setup.hook_line(moment)}
            yield setup.list_entry(purpose, config, entry, ["hooks", _EVENTS[moment]])

    def greeting(self, text: str) -> str:
        return json.dumps({"context": text})

    def refusal(self, reason: str) -> dict[str, object]:
        return {"decision": "block", "reason": reason}

    def has_job(self, job: "HostJob") -> bool:
        return self._script(job).is_file() and _is_listed(job)

    def add_job(self, job: "HostJob") -> None:
        """Hermes runs only scripts in its own folder, and delivers what they print."""
        self.remove_job(job)
        script = self._script(job)
        write_atomically(
            script, f"import subprocess\n\nraise SystemExit(subprocess.call({job.value['command']!r}))\n"
        )
        options = ["--script", script.name, "--no-agent", f"--deliver={job.value['deliver_to'] or 'local'}"]
        try:
            job.run("cron", "create", job.cron_times, "--name", job.name, *options)
        except SoulError:
            script.unlink()
            raise

    def remove_job(self, job: "HostJob") -> None:
        if _is_listed(job):
            job.run("cron", "remove", job.name)
        self._script(job).unlink(missing_ok=True)

    def _script(self, job: "HostJob") -> Path:
        return self.folder() / "scripts" / f"{job.name}.py"


HOST = Hermes()


def _is_listed(job: "HostJob") -> bool:
    return job.name in job.run("cron", "list", "--all").split()
