"""What an install changes in a host: what all of them get, and what each asks for in `hosts/known`."""

import hashlib
import os
import shutil
import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from importlib import resources
from pathlib import Path

from soulkeep.home import Home
from soulkeep.hosts import known
from soulkeep.hosts.changes import Change, ListedSetting, OwnFile, Setting, ToneBlock, command_line
from soulkeep.hosts.known import SOUL, Host
from soulkeep.hosts.records import SESSION_VARIABLES
from soulkeep.hosts.schedulers import HostJob, Job, system_job
from soulkeep.rapport.notices import tone_guidance

# They take the originals' names, so that the commands people know still work and only one set answers.
SKILLS = ("syncrate", "soul-archive", "soulforge", "soul-engine")


@dataclass(frozen=True)
class InstallOptions:
    hosts: Sequence[str] = ()  # with none, every one that is found
    auto_extract: bool | None = None  # None leaves the setting as it is
    schedule: bool = True
    deliver_to: str | None = None  # "CHANNEL:ID"
    use_host_model: bool = False


def soul_command(home: Home) -> list[str]:
    """The command that runs `soul`, by absolute path, as a gateway's PATH is not the shell's."""
    script = shutil.which("soul", path=str(Path(sys.executable).parent))
    home_folder = ["--home", str(home.folder)] if home.is_named else []
    return [*([script] if script else [sys.executable, "-m", "soulkeep"]), *home_folder]


class Setup:
    """What a host's `connect` writes its changes with. A `purpose` is a key in `words/*/hosts.toml`."""

    name = "soulkeep"  # of our entries in the host's settings

    def __init__(self, home: Home, host: Host, *, learns: bool) -> None:
        self._host = host
        self._home = [str(home.folder)] if home.is_named else []
        self.soul = soul_command(home)
        self.server: dict[str, object] = {"command": self.soul[0], "args": [*self.soul[1:], "mcp"]}
        self.server_variables = [*SESSION_VARIABLES, "SOUL_PASSWORD", "SOUL_MODEL_KEY"]
        # The moments at which to run a hook, each with its purpose.
        self.moments = {"start": "rules", "tool": "checks"} | ({"end": "hook"} if learns else {})

    def hook(self, moment: str) -> list[str]:
        """The hook's command. It is not `soul`, whose start-up alone is more than a hook may take."""
        return [sys.executable, "-P", "-m", "soulkeep.hosts.hook", moment, self._host.name, *self._home]

    def hook_line(self, moment: str) -> str:
        return command_line(self.hook(moment), powershell=self._host.uses_powershell)

    def template(self, name: str) -> str:
        return resources.files("soulkeep.words").joinpath("any", "hosts", name).read_text(encoding="utf-8")

    def file(self, purpose: str, path: Path, text: str) -> Change:
        return OwnFile(purpose, str(path.absolute()), text)

    def setting(self, purpose: str, path: Path, value: object, key: list[str]) -> Change:
        """Set a key in a JSON, TOML or YAML file."""
        return Setting(purpose, str(path.absolute()), value, key)

    def list_entry(self, purpose: str, path: Path, value: object, key: list[str]) -> Change:
        """Add to the list at a key of such a file."""
        return ListedSetting(purpose, str(path.absolute()), value, key)


def plan(home: Home, name: str, options: InstallOptions) -> list[Change]:
    host = known.get(name)
    learns = home.config["auto_extract"] if options.auto_extract is None else options.auto_extract
    setup = Setup(home, host, learns=learns)
    named = home.workspace if os.environ.get("SOUL_WORKSPACE") and host.workspace() else None
    instructions = named / SOUL if named else host.instructions().absolute()
    return [
        *_skills(host, setup),
        ToneBlock("tone", str(instructions), tone_guidance(home)),
        *host.connect(setup),
    ]


def jobs(home: Home, name: str, options: InstallOptions) -> list[Job]:
    """The schedulers to try, best first."""
    host, job = known.get(name), f"{Setup.name}-daily"
    if home.is_named:
        job += "-" + hashlib.blake2b(os.fsencode(home.folder), digest_size=3).hexdigest()
    daily = [*soul_command(home), "daily"]
    fallback = system_job(job, [*daily, "--background"])
    if not host.has_scheduler or not shutil.which(name):
        return [fallback]
    recipient = options.deliver_to or host.owner()
    command = daily if recipient else [*daily, "--background"]
    value = {"command": command, "deliver_to": recipient, "zone": getattr(home.zone, "key", None)}
    return [HostJob("job", name, value, [job]), fallback]


def _skills(host: Host, setup: Setup) -> Iterator[Change]:
    program = command_line([*setup.soul, "--for-agent"], powershell=host.uses_powershell)
    for name in SKILLS:
        text = (setup.template(f"{name}.md") + "\n" + setup.template("rules.md")).replace("{soul}", program)
        yield setup.file("skill", host.skill_file(name), host.skill_text(text, program))
