"""Installing soulkeep into agent hosts, and taking it out again."""

import shutil
from collections.abc import Sequence

from soulkeep.api.opening import Part, operation
from soulkeep.errors import SoulError, UsageError
from soulkeep.home import Home
from soulkeep.hosts import installer, records
from soulkeep.hosts.installer import HostChanges
from soulkeep.hosts.plans import InstallOptions

__all__ = ["HostChanges", "InstallOptions"]


def plan(home: Home, options: InstallOptions) -> list[HostChanges]:
    """What `install` would change."""
    return [HostChanges(host, installer.to_do(home, host, options)) for host in _checked_hosts(options)]


def install(home: Home, options: InstallOptions) -> list[HostChanges]:
    hosts = _checked_hosts(options)
    if options.auto_extract is not None:
        home.config.set("auto_extract", options.auto_extract)
    if options.use_host_model:
        home.config.set("model.openclaw", shutil.which("openclaw"))
    return [installer.install(home, host, options) for host in hosts]


def uninstall(home: Home, hosts: Sequence[str] = ()) -> list[HostChanges]:
    """Undo what `install` changed in these hosts, or with none named, in all."""
    records.use_variables(home)
    done = [installer.uninstall(home, host) for host in records.load(home) if host in hosts or not hosts]
    if home.config["model.openclaw"] and any(one.host == "openclaw" for one in done):
        home.config.set("model.openclaw", None)
    return done


def found(home: Home) -> dict[str, bool]:
    """The hosts on this machine, each with whether soulkeep is installed in it."""
    installed = records.load(home)
    return {host: host in installed for host in (*installer.hosts_here(), *installed)}


def can_deliver(home: Home) -> bool:
    """Whether the scheduled job has a way to reach the person."""
    changes = (change for install in records.load(home).values() for change in install.changes)
    return bool(home.config["delivery_command"]) or any(
        change.purpose == "job" and change.value.get("deliver_to") for change in changes
    )


def _checked_hosts(options: InstallOptions) -> list[str]:
    if not (hosts := list(dict.fromkeys(options.hosts)) or installer.hosts_here()):
        raise SoulError("hosts.none_here")
    if options.deliver_to is not None and not all(options.deliver_to.partition(":")):
        raise UsageError("hosts.bad_recipient")
    if options.use_host_model and not shutil.which("openclaw"):
        raise SoulError("hosts.no_host_model")
    return hosts


class Hosts(Part):
    found = operation(found)
    plan = operation(plan)
    install = operation(install)
    uninstall = operation(uninstall, adopt=False)
    installed_with = operation(installer.hosts_with)
    can_deliver = operation(can_deliver)
    use_recorded_variables = operation(records.use_variables, adopt=False)
