"""What an install changes in each host."""

import hashlib
import json
import os
import shutil
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from importlib import resources
from pathlib import Path

from soulkeep import rapport
from soulkeep.forge.instruction_files import SOUL, host_files
from soulkeep.hosts import settings
from soulkeep.hosts.changes import Change, ListedSetting, OwnFile, Setting, ToneBlock, command_line
from soulkeep.hosts.records import SESSION_VARIABLES
from soulkeep.hosts.schedulers import HermesJob, Job, OpenClawJob, system_job
from soulkeep.keep import Keep, openclaw_folder
from soulkeep.workspace import hermes_folder, openclaw_config_path

NAME = "soulkeep"
# They take the originals' names, so that the commands people know still work and only one set answers.
SKILLS = ("syncrate", "soul-archive", "soulforge", "soul-engine")

# What a skill may run without asking. None of them decides, erases or writes outside the home.
_HARMLESS_COMMANDS = (
    *("brief", "recall", "why", "status", "facts submit", "facts keys", "reply", "study next"),
    *("study submit", "agent lessons", "agent reflect", "agent critique", "agent status", "agent patterns"),
    *("relic list", "forge reflect", "forge propose", "forge timeline", "rules report", "syncrate history"),
)
_HOOKS = (("rules", "start", "SessionStart"), ("checks", "tool", "PreToolUse"), ("hook", "end", "SessionEnd"))
_CHECKED_TOOLS = "Bash|PowerShell|Edit|MultiEdit|Write|NotebookEdit|apply_patch"
_PASSED_ON = [*SESSION_VARIABLES, "SOUL_PASSWORD", "SOUL_MODEL_KEY"]


@dataclass(frozen=True)
class Wishes:
    auto_extract: bool
    schedule: bool = True
    deliver_to: str | None = None  # "channel:recipient"


def folder_of(host: str) -> Path:
    return (openclaw_folder() if host == "openclaw" else host_files(host).instructions.parent).absolute()


def soul_command(keep: Keep) -> list[str]:
    """By absolute path, as a gateway's PATH is not the shell's."""
    script = shutil.which("soul", path=str(Path(sys.executable).parent))
    home = ["--home", str(keep.home)] if keep.home_is_named else []
    return [*([script] if script else [sys.executable, "-m", "soulkeep"]), *home]


def plan(keep: Keep, host: str, wishes: Wishes) -> list[Change]:
    soul = soul_command(keep)
    named = keep.workspace if os.environ.get("SOUL_WORKSPACE") and host in ("openclaw", "hermes") else None
    instructions = named / SOUL if named else host_files(host).instructions.absolute()
    links = {"openclaw": _openclaw, "claude-code": _claude_code, "codex": _codex, "hermes": _hermes}[host]
    return [
        *_skills(host, soul),
        ToneBlock("tone", str(instructions), rapport.tone_guidance(keep)),
        *links(keep, wishes.auto_extract),
    ]


def jobs(keep: Keep, host: str, wishes: Wishes) -> list[Job]:
    """The schedulers to try, best first."""
    name = f"{NAME}-daily"
    if keep.home_is_named:
        name += "-" + hashlib.blake2b(os.fsencode(keep.home), digest_size=3).hexdigest()
    daily = [*soul_command(keep), "daily"]
    fallback = system_job(name, [*daily, "--background"])
    kind = {"openclaw": OpenClawJob, "hermes": HermesJob}.get(host)
    if kind is None or not shutil.which(host):
        return [fallback]
    recipient = wishes.deliver_to or (_openclaw_owner() if host == "openclaw" else None)
    command = daily if recipient else [*daily, "--background"]
    value = {"command": command, "deliver_to": recipient, "zone": getattr(keep.zone, "key", None)}
    return [kind("job", host, value, [name]), fallback]


def _template(name: str) -> str:
    return resources.files("soulkeep.words").joinpath("any", "hosts", name).read_text(encoding="utf-8")


def _skills(host: str, soul: list[str]) -> Iterator[Change]:
    root = Path.home() / ".agents" / "skills" if host == "codex" else folder_of(host) / "skills"
    program = command_line([*soul, "--for-agent"], powershell=host == "codex")
    for name in SKILLS:
        # OpenClaw prefers a workspace's copy, which is where an original's skill would be.
        nearer = host_files(host).instructions.parent / "skills" / name / "SKILL.md"
        path = nearer if host == "openclaw" and nearer.is_file() else root / name / "SKILL.md"
        text = (_template(f"{name}.md") + "\n" + _template("rules.md")).replace("{soul}", program)
        if host == "claude-code":
            allowed = [f"Bash({program} {command} *)" for command in _HARMLESS_COMMANDS]
            allowed += [
                f"Bash({program} {command})"
                for command in ("syncrate", "facts", "rules", "rules --all", "learn")
            ]
            text = text.replace(
                "\n---\n", f"\nallowed-tools: {json.dumps(allowed, ensure_ascii=False)}\n---\n", 1
            )
        yield OwnFile("skill", str(path.absolute()), text)


def _server(soul: list[str]) -> dict[str, object]:
    return {"command": soul[0], "args": [*soul[1:], "mcp"]}


def _hook(keep: Keep, moment: str, host: str) -> list[str]:
    """Not through `soul`, whose start-up alone is more than a hook may take."""
    home = [str(keep.home)] if keep.home_is_named else []
    return [sys.executable, "-P", "-m", "soulkeep.hosts.hook", moment, host, *home]


def _hook_entries(keep: Keep, host: str, file: Path, learns: bool) -> Iterator[Change]:
    """Claude Code and Codex take the same entries."""
    for purpose, moment, event in _HOOKS[: 2 + learns]:
        program, *arguments = command = _hook(keep, moment, host)
        hook: dict[str, object] = {"type": "command", "command": command_line(command, powershell=True)}
        if host == "claude-code" and sys.platform == "win32":  # with `args` it uses no shell
            hook |= {"command": program, "args": arguments}
        matcher = {"matcher": _CHECKED_TOOLS} if moment == "tool" else {}
        timeout = {"timeout": 3} if moment == "end" else {"timeout": 20}
        yield ListedSetting(purpose, str(file), {**matcher, "hooks": [hook | timeout]}, ["hooks", event])


def _openclaw(keep: Keep, learns: bool) -> Iterator[Change]:
    config = str(openclaw_config_path(folder_of("openclaw")).absolute())
    yield Setting("mcp", config, _server(soul_command(keep)), ["mcp", "servers", NAME])
    folder = folder_of("openclaw") / "hooks" / NAME
    commands = json.dumps({moment: _hook(keep, moment, "openclaw") for moment in ("start", "end")})
    yield OwnFile("rules", str(folder / "HOOK.md"), _template("openclaw-hook.md"))
    yield OwnFile(
        "rules", str(folder / "handler.js"), _template("openclaw-hook.js").replace("COMMANDS", commands)
    )
    yield Setting("rules", config, True, ["hooks", "internal", "enabled"])
    yield Setting("rules", config, {"enabled": True}, ["hooks", "internal", "entries", NAME])


def _claude_code(keep: Keep, learns: bool) -> Iterator[Change]:
    folder = folder_of("claude-code")
    servers = (folder if os.environ.get("CLAUDE_CONFIG_DIR") else Path.home()) / ".claude.json"
    yield Setting("mcp", str(servers), {"type": "stdio", **_server(soul_command(keep))}, ["mcpServers", NAME])
    yield from _hook_entries(keep, "claude-code", folder / "settings.json", learns)


def _codex(keep: Keep, learns: bool) -> Iterator[Change]:
    folder, soul = folder_of("codex"), soul_command(keep)
    # Codex gives a server only the variables that are named here.
    yield Setting(
        "mcp", str(folder / "config.toml"), _server(soul) | {"env_vars": _PASSED_ON}, ["mcp_servers", NAME]
    )
    yield from _hook_entries(keep, "codex", folder / "hooks.json", learns)
    # Its sandbox cannot write to the home, so the skills' commands would fail inside it.
    patterns = (
        json.dumps([*soul, "--for-agent", *command.split()], ensure_ascii=False)
        for command in _HARMLESS_COMMANDS
    )
    allowed = "".join(f'prefix_rule(pattern={pattern}, decision="allow")\n' for pattern in patterns)
    yield OwnFile("sandbox", str(folder / "rules" / f"{NAME}.rules"), allowed)


def _hermes(keep: Keep, learns: bool) -> Iterator[Change]:
    config = str(hermes_folder().absolute() / "config.yaml")
    yield Setting("mcp", config, _server(soul_command(keep)), ["mcp_servers", NAME])
    events = {"start": "pre_llm_call", "tool": "pre_tool_call", "end": "on_session_finalize"}
    for purpose, moment, _ in _HOOKS[: 2 + learns]:
        matcher = {"matcher": "terminal|write_file|patch"} if moment == "tool" else {}
        entry = {**matcher, "command": command_line(_hook(keep, moment, "hermes"))}
        yield ListedSetting(purpose, config, entry, ["hooks", events[moment]])


def _openclaw_owner() -> str | None:
    owners = settings.at(
        settings.read(openclaw_config_path(openclaw_folder())), ("commands", "ownerAllowFrom")
    )
    named = (
        [owner for owner in owners if isinstance(owner, str) and ":" in owner]
        if isinstance(owners, list)
        else []
    )
    return named[0] if len(named) == 1 else None
