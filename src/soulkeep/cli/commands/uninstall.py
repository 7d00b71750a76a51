import sys

import click

from soulkeep.cli.door import Door, with_door
from soulkeep.forge.instruction_files import HOSTS


@click.command("uninstall")
@click.argument("hosts", nargs=-1, type=click.Choice(HOSTS))
@click.option("--yes", is_flag=True, hidden=True)  # it asks nothing, but scripts pass this to both commands
@with_door
def command(door: Door, hosts: tuple[str, ...], yes: bool) -> None:
    """Take back all that `soul install` changed. Your data, and the edits that you accepted, stay."""
    from soulkeep.hosts import installer, records

    door.adopts = False
    keep = door.keep
    installer.use_recorded_variables(keep)
    done = [installer.uninstall(keep, host) for host in records.load(keep.home) if host in hosts or not hosts]
    if keep.config["model.openclaw"] and any(one.host == "openclaw" for one in done):
        keep.config.set("model.openclaw", None)
    lines = [
        door.say(
            "hosts.uninstalled_but" if one.left else "hosts.uninstalled",
            host=one.host,
            count=len(one.changes),
            home=keep.home,
            left="; ".join(one.left),
        )
        for one in done
        if not one.problems
    ]
    door.show(done, lambda: lines if done else [door.say("hosts.not_installed")])
    for problem in (problem for one in done for problem in one.problems):
        door.warn(problem)
    if any(one.problems for one in done):
        sys.exit(1)
