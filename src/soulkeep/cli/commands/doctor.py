import sys

import click

from soulkeep.cli.context import CliContext, Command


@click.command("doctor", cls=Command)
@click.option("--rebuild", is_flag=True, help="First rebuild everything that is derived from the messages.")
def command(cli: CliContext, rebuild: bool) -> None:
    """Check the store, the settings and the links to your agents, and say how to mend what is wrong."""
    if rebuild:
        with cli.progress("learn.steps.analysing") as bar:
            cli.soul.health.rebuild(bar)
        cli.print(cli.say("doctor.rebuilt"))
    found = cli.soul.health.checks()
    is_well = all(check.ok for check in found)
    cli.show({"ok": is_well, "checks": found}, (f"{'✓' if c.ok else '✗'} {c.text}" for c in found))
    if not is_well:
        sys.exit(1)
