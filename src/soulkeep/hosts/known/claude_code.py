"""Claude Code."""

import json
import os
import sys
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import TYPE_CHECKING

from soulkeep.hosts.known import HARMLESS_COMMANDS, Host

if TYPE_CHECKING:
    from soulkeep.hosts.changes import Change
    from soulkeep.hosts.plans import Setup

_OWN_RULES = ".claude/rules/soulkeep.md"
_EVENTS = {"start": "SessionStart", "tool": "PreToolUse", "end": "SessionEnd"}
_CHECKED_TOOLS = "Bash|PowerShell|Edit|MultiEdit|Write|NotebookEdit|apply_patch"
_ALLOWED_AS_TYPED = ("syncrate", "facts", "rules", "rules --all", "learn")


class ClaudeCode(Host):
    name = "claude-code"
    variables = ("CLAUDE_CONFIG_DIR",)
    instructions_name = "CLAUDE.md"
    limits: Mapping[str, int] = {"CLAUDE.md": 40_000}
    project_patterns = ("CLAUDE.md", "CLAUDE.local.md", ".claude/CLAUDE.md", ".claude/rules/*.md")
    shadowing = ("CLAUDE.md", "CLAUDE.local.md")

    def folder(self) -> Path:
        return Path(os.environ.get("CLAUDE_CONFIG_DIR") or Path.home() / ".claude").expanduser()

    def loaded_in(self, project: Path) -> list[Path]:
        has_its_own = any((project / name).is_file() for name in self.shadowing)
        return [project / ("CLAUDE.md" if has_its_own else "AGENTS.md"), project / _OWN_RULES]

    def rule_file(self, project: Path) -> Path:
        # It reads AGENTS.md only while there is no CLAUDE.md, so that is never created.
        read = self.loaded_in(project)[0]
        return read if read.is_file() else project / _OWN_RULES

    def skill_text(self, text: str, program: str) -> str:
        allowed = [f"Bash({program} {command} *)" for command in HARMLESS_COMMANDS]
        allowed += [f"Bash({program} {command})" for command in _ALLOWED_AS_TYPED]
        return text.replace(
            "\n---\n", f"\nallowed-tools: {json.dumps(allowed, ensure_ascii=False)}\n---\n", 1
        )

    def connect(self, setup: "Setup") -> Iterator["Change"]:
        servers = (self.folder() if os.environ.get("CLAUDE_CONFIG_DIR") else Path.home()) / ".claude.json"
        yield setup.setting("mcp", servers, {"type": "stdio", **setup.server}, ["mcpServers", setup.name])
        yield from hook_entries(setup, self.folder() / "settings.json", without_shell=sys.platform == "win32")


HOST = ClaudeCode()


def hook_entries(setup: "Setup", file: Path, *, without_shell: bool = False) -> Iterator["Change"]:
    """The hooks in Claude Code's format, which other hosts take too."""
    for moment, purpose in setup.moments.items():
        hook: dict[str, object] = {"type": "command", "command": setup.hook_line(moment)}
        if without_shell:
            program, *arguments = setup.hook(moment)
            hook |= {"command": program, "args": arguments}
        matcher = {"matcher": _CHECKED_TOOLS} if moment == "tool" else {}
        entry = {**matcher, "hooks": [hook | {"timeout": 3 if moment == "end" else 20}]}
        yield setup.list_entry(purpose, file, entry, ["hooks", _EVENTS[moment]])
