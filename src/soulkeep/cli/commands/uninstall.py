import sys

import click

from soulkeep.api.hosts import HOSTS
from soulkeep.cli.door import Door, with_door


@click.command("uninstall")
@click.argument("hosts", nargs=-1, type=click.Choice(HOSTS))
@click.option("--yes", is_flag=True, hidden=True)  # it asks nothing, but scripts pass this to both commands
@with_door
def command(door: Door, hosts: tuple[str, ...], yes: bool) -> None:
    """Take back all that `soul install` changed. Your data, and the edits that you accepted, stay."""

    done = door.soul.hosts.uninstall(hosts)
    lines = [
        door.say(
            "hosts.uninstalled_but" if one.left else "hosts.uninstalled",
            host=one.host,
            count=len(one.changes),
            home=door.soul.settings.paths().home,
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
