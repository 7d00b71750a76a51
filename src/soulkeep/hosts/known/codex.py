"""Codex."""

import json
import os
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import TYPE_CHECKING

from soulkeep.hosts.known import HARMLESS_COMMANDS, Host
from soulkeep.hosts.known.claude_code import hook_entries

if TYPE_CHECKING:
    from soulkeep.hosts.changes import Change
    from soulkeep.hosts.plans import Setup

_OVERRIDE = "AGENTS.override.md"


class Codex(Host):
    name = "codex"
    variables = ("CODEX_HOME",)
    instructions_name = "AGENTS.md"
    limits: Mapping[str, int] = {"AGENTS.md": 20_000, _OVERRIDE: 20_000}
    project_patterns = ("AGENTS.md", _OVERRIDE)
    shadowing = (_OVERRIDE,)
    uses_powershell = True

    def folder(self) -> Path:
        return Path(os.environ.get("CODEX_HOME") or Path.home() / ".codex").expanduser()

    def read_in_place_of(self, file: Path) -> Path:
        override = file.with_name(_OVERRIDE)
        return (
            override if file.name == "AGENTS.md" and override.is_file() and override.stat().st_size else file
        )

    def skill_file(self, skill: str) -> Path:
        return Path.home() / ".agents" / "skills" / skill / "SKILL.md"

    def connect(self, setup: "Setup") -> Iterator["Change"]:
        folder = self.folder()
        # Codex gives a server only the variables that are named here.
        server = setup.server | {"env_vars": setup.server_variables}
        yield setup.setting("mcp", folder / "config.toml", server, ["mcp_servers", setup.name])
        yield from hook_entries(setup, folder / "hooks.json")
        # Its sandbox cannot write to the home, so the skills' commands would fail inside it.
        patterns = (
            json.dumps([*setup.soul, "--for-agent", *command.split()], ensure_ascii=False)
            for command in HARMLESS_COMMANDS
        )
        allowed = "".join(f'prefix_rule(pattern={pattern}, decision="allow")\n' for pattern in patterns)
        yield setup.file("sandbox", folder / "rules" / f"{setup.name}.rules", allowed)

    def skips_hooks(self) -> bool:
        """Codex skips a hook, without a word, until the person has trusted it there."""
        from soulkeep.hosts import settings

        trusted = settings.at(settings.read(self.folder() / "config.toml"), ("hooks", "state"))
        return not (isinstance(trusted, dict) and any("hooks.json:session_start" in name for name in trusted))


HOST = Codex()
