"""The agent hosts that soulkeep installs into. Each is a module here, whose `HOST` says all about it.

The home, the readers and the Forge use these too, so they import only the lowest layers at the top.
"""

from collections.abc import Iterator, Mapping
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from soulkeep.hosts.changes import Change
    from soulkeep.hosts.plans import Setup
    from soulkeep.hosts.schedulers import HostJob

# The first that has a workspace on this machine gives the default one.
NAMES = ("openclaw", "hermes", "claude-code", "codex")
SOUL, USER = "SOUL.md", "USER.md"
# What a skill may run without asking. None of them decides, erases or writes outside the home.
HARMLESS_COMMANDS = (
    *("brief", "recall", "why", "status", "facts submit", "facts keys", "reply", "study next"),
    *("study submit", "agent lessons", "agent reflect", "agent critique", "agent status", "agent patterns"),
    *("relic list", "forge reflect", "forge propose", "forge timeline", "rules report", "syncrate history"),
)


class Host:
    """A subclass gives `name`, `folder` and `connect`, and overrides whatever else differs."""

    name: str  # as in `soul install NAME`, and the name of its reader
    variables: tuple[str, ...] = ()  # those of the environment that move its folders
    instructions_name = SOUL
    user_name = USER  # its file of facts about the person, within the workspace
    limits: Mapping[str, int] = {}  # the characters that it reads of a file, by the end of the file's path
    project_patterns: tuple[str, ...] = ()  # a coding agent's instruction files within a project
    shadowing: tuple[str, ...] = ()  # project files whose presence changes which others it reads
    uses_powershell = False  # on Windows; otherwise Git Bash
    has_scheduler = False  # its program, called `name`, can run the daily job

    def folder(self) -> Path:
        """Where it keeps its settings. If that exists, the host is taken to be on this machine."""
        raise NotImplementedError

    def workspace(self) -> Path | None:
        """The folder with its `SOUL.md`. A coding agent has none."""
        return None

    def instructions(self) -> Path:
        """The file that it reads in every conversation, whether or not it exists."""
        return self.read_in_place_of((self.workspace() or self.folder()) / self.instructions_name)

    def read_in_place_of(self, file: Path) -> Path:
        """The file that hides this one from the host, or else this one."""
        return file

    def loaded_in(self, project: Path) -> list[Path]:
        """The files that a coding agent reads when it starts in a project, whether or not they exist."""
        return [self.rule_file(project)]

    def rule_file(self, project: Path) -> Path:
        """Where a coding agent's rule for a project goes. Writing it must turn no other file off."""
        return self.read_in_place_of(project / self.instructions_name)

    def skill_file(self, skill: str) -> Path:
        return self.folder() / "skills" / skill / "SKILL.md"

    def skill_text(self, text: str, program: str) -> str:
        """A skill as this host needs it. `program` is the command line by which the skill runs `soul`."""
        return text

    def connect(self, setup: "Setup") -> Iterator["Change"]:
        """The changes to its settings that give it the MCP server and the hooks."""
        raise NotImplementedError

    def greeting(self, text: str) -> str:
        """What the "start" hook prints, to put the text before the agent."""
        return text

    def refusal(self, reason: str) -> dict[str, object]:
        """The JSON that the "tool" hook prints, to stop a call."""
        denial = {"permissionDecision": "deny", "permissionDecisionReason": reason}
        return {"hookSpecificOutput": {"hookEventName": "PreToolUse", **denial}}

    def skips_hooks(self) -> bool:
        """Whether it ignores our hooks until the person does what `hosts.untrusted.NAME` tells them."""
        return False

    def owner(self) -> str | None:
        """Where its scheduler delivers when no recipient is given, as "channel:recipient"."""
        return None

    def has_job(self, job: "HostJob") -> bool:
        raise NotImplementedError

    def add_job(self, job: "HostJob") -> None:
        raise NotImplementedError

    def remove_job(self, job: "HostJob") -> None:
        raise NotImplementedError


def get(name: str) -> Host:
    host: Host = import_module(f"{__name__}.{name.replace('-', '_')}").HOST
    return host


def every() -> Iterator[Host]:
    return map(get, NAMES)


def coding_agents() -> dict[str, Host]:
    return {host.name: host for host in every() if host.project_patterns}


def find_workspace() -> Path | None:
    return next((folder for host in every() if (folder := host.workspace()) and folder.is_dir()), None)
