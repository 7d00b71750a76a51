"""The files in which each host keeps its agent's instructions, and how much of them it reads."""

import os
from pathlib import Path
from typing import NamedTuple

from soulkeep.keep import Keep, openclaw_folder
from soulkeep.workspace import hermes_folder, openclaw_workspace

HOSTS = ("openclaw", "hermes", "claude-code", "codex")
SOUL, USER = "SOUL.md", "USER.md"
PROJECT_FILES = {"claude-code": "CLAUDE.md", "codex": "AGENTS.md"}

_OVERRIDE, _OWN_RULES = "AGENTS.override.md", ".claude/rules/soulkeep.md"
SHADOWING = ("CLAUDE.md", "CLAUDE.local.md", _OVERRIDE)
_LIMITS = {_OVERRIDE: 20_000, SOUL: 20_000, USER: 4_000, "AGENTS.md": 20_000, "CLAUDE.md": 40_000}
_HERMES_USER_LIMIT = 1_375


class HostFiles(NamedTuple):
    instructions: Path
    user: Path | None  # facts about the person; the coding agents have no such file


def host_files(host: str) -> HostFiles:
    """The global files of one of `HOSTS`, whether or not they exist."""
    if host == "openclaw":
        workspace = openclaw_workspace(openclaw_folder())
        return HostFiles(workspace / SOUL, workspace / USER)
    if host == "hermes":
        return HostFiles(hermes_folder() / SOUL, hermes_folder() / "memories" / USER)
    variable, name = {"claude-code": ("CLAUDE_CONFIG_DIR", ".claude"), "codex": ("CODEX_HOME", ".codex")}[
        host
    ]
    folder = Path(os.environ.get(variable) or Path.home() / name).expanduser()
    return HostFiles(_unshadowed(folder / PROJECT_FILES[host]), None)


def _unshadowed(file: Path) -> Path:
    """Codex reads an `AGENTS.override.md` in place of the `AGENTS.md` beside it."""
    override = file.with_name(_OVERRIDE)
    return override if file.name == "AGENTS.md" and override.is_file() and override.stat().st_size else file


def is_shadowed(file: Path) -> bool:
    return _unshadowed(file) != file


def project_files(folder: Path) -> list[Path]:
    """The instruction files that a project has, for any host."""
    names = ("CLAUDE.md", "CLAUDE.local.md", ".claude/CLAUDE.md", "AGENTS.md", _OVERRIDE)
    found = [*(folder / name for name in names), *sorted(folder.glob(".claude/rules/*.md"))]
    return [file for file in found if file.is_file() and not is_shadowed(file)]


def loaded_by(keep: Keep, host: str, folder: Path) -> list[Path]:
    """The files that a host reads by itself when it starts in a folder, whether or not they exist yet."""
    if host not in PROJECT_FILES:
        return [keep.workspace / SOUL if keep.workspace else host_files(host).instructions]
    if host == "codex":
        return [host_files(host).instructions, _unshadowed(folder / "AGENTS.md")]
    has_its_own = any((folder / name).is_file() for name in ("CLAUDE.md", "CLAUDE.local.md"))
    return [
        host_files(host).instructions,
        folder / ("CLAUDE.md" if has_its_own else "AGENTS.md"),
        folder / _OWN_RULES,
    ]


def standing_files(keep: Keep) -> list[Path]:
    """The files that hold in every conversation. The first is where a new rule goes by default."""
    if workspace := keep.workspace:
        found = [workspace / name for name in (SOUL, *PROJECT_FILES.values()) if (workspace / name).is_file()]
        return found or [workspace / SOUL] * workspace.is_dir()  # a mistyped folder must not be made
    files = [host_files(host).instructions for host in PROJECT_FILES]
    return sorted((file for file in files if file.parent.is_dir()), key=lambda file: not file.is_file())


def user_file(keep: Keep) -> Path | None:
    if keep.workspace is None or not keep.workspace.is_dir():
        return None
    return (
        host_files("hermes").user if keep.workspace == hermes_folder().absolute() else keep.workspace / USER
    )


def project_file(folder: str, host: str) -> Path | None:
    """Where a project's rule goes, if the project is still there. Writing it turns no other file off."""
    project = Path(folder)
    if not project.is_absolute() or project == Path.home() or not project.is_dir():
        return None
    if host == "codex":
        return _unshadowed(project / "AGENTS.md")
    # Claude Code reads AGENTS.md only while there is no CLAUDE.md, so that is never created.
    if (project / "CLAUDE.md").is_file():
        return project / "CLAUDE.md"
    is_read = (project / "AGENTS.md").is_file() and not (project / "CLAUDE.local.md").is_file()
    return project / ("AGENTS.md" if is_read else _OWN_RULES)


def size_limit(file: Path) -> int | None:
    """The characters that a host reads of this file before it cuts the rest off."""
    return _HERMES_USER_LIMIT if file.parts[-2:] == ("memories", USER) else _LIMITS.get(file.name)
