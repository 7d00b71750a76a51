import sys

import click

from soulkeep.api.hosts import HOSTS
from soulkeep.cli.context import CliContext, Command


@click.command("uninstall", cls=Command)
@click.argument("hosts", nargs=-1, type=click.Choice(HOSTS))
@click.option("--yes", is_flag=True, hidden=True)  # it asks nothing, but scripts pass this to both commands
def command(cli: CliContext, hosts: tuple[str, ...], yes: bool) -> None:
    """Take back all that `soul install` changed. Your data, and the edits that you accepted, stay."""
    done = cli.soul.hosts.uninstall(hosts)
    lines = [
        cli.say(
            "hosts.uninstalled_but" if one.left else "hosts.uninstalled",
            host=one.host,
            count=len(one.changes),
            home=cli.soul.settings.paths().home,
            left="; ".join(one.left),
        )
        for one in done
        if not one.problems
    ]
    cli.show(done, lines if done else cli.say("hosts.not_installed"))
    for problem in (problem for one in done for problem in one.problems):
        cli.warn(problem)
    if any(one.problems for one in done):
        sys.exit(1)
