"""The files in which agents keep their instructions, over all the hosts in `hosts/known`."""

from pathlib import Path

from soulkeep.home import Home
from soulkeep.hosts import known
from soulkeep.hosts.known import SOUL, USER

_DEFAULT_CODING_AGENT = "claude-code"  # for a project rule that was learned in some other chat


def is_shadowed(file: Path) -> bool:
    """Whether a host reads another file in place of this one."""
    return any(host.read_in_place_of(file) != file for host in known.every())


def project_files(folder: Path) -> list[Path]:
    """The instruction files that a project has, for any host. Those in folders of rules come last."""
    patterns = dict.fromkeys(pattern for host in known.every() for pattern in host.project_patterns)
    found = [folder / name for name in patterns if "*" not in name]
    found += sorted(file for pattern in patterns if "*" in pattern for file in folder.glob(pattern))
    return [file for file in found if file.is_file() and not is_shadowed(file)]


def loaded_by(home: Home, host: str, folder: Path) -> list[Path]:
    """The files that a host reads by itself when it starts in a folder, whether or not they exist yet."""
    if agent := known.coding_agents().get(host):
        return [agent.instructions(), *agent.loaded_in(folder)]
    return [home.workspace / SOUL if home.workspace else known.get(host).instructions()]


def standing_files(home: Home) -> list[Path]:
    """The files that hold in every conversation. The first is where a new rule goes by default."""
    agents = known.coding_agents().values()
    if workspace := home.workspace:
        names = dict.fromkeys([SOUL, *(agent.instructions_name for agent in agents)])
        found = [workspace / name for name in names if (workspace / name).is_file()]
        return found or [workspace / SOUL] * workspace.is_dir()  # a mistyped folder must not be made
    files = [agent.instructions() for agent in agents]
    return sorted((file for file in files if file.parent.is_dir()), key=lambda file: not file.is_file())


def user_file(home: Home) -> Path | None:
    """The workspace's file of facts about the person."""
    if home.workspace is None or not home.workspace.is_dir():
        return None
    for host in known.every():
        if host.user_name != USER and (folder := host.workspace()) and folder.absolute() == home.workspace:
            return folder / host.user_name
    return home.workspace / USER


def project_file(folder: str, host: str) -> Path | None:
    """Where a project's rule goes, if the project is still there."""
    project, agents = Path(folder), known.coding_agents()
    if not project.is_absolute() or project == Path.home() or not project.is_dir():
        return None
    return agents.get(host, agents[_DEFAULT_CODING_AGENT]).rule_file(project)


def size_limit(file: Path) -> int | None:
    """The characters that a host reads of this file before it cuts the rest off."""
    limits = {end: limit for host in known.every() for end, limit in host.limits.items()}
    return limits.get(f"{file.parent.name}/{file.name}") or limits.get(file.name)
