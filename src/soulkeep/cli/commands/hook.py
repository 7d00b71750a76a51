from contextlib import suppress

import click

from soulkeep.cli.context import CliContext, Command


@click.command("hook", hidden=True, cls=Command)
@click.argument("moment", type=click.Choice(["start", "end"]))
@click.argument("payload", nargs=-1)
def command(cli: CliContext, moment: str, payload: tuple[str, ...]) -> None:
    """The hook that release 1.0 installed. It never fails, so that the host goes on."""
    with suppress(Exception):
        if payload:  # Codex's `notify` comes with every turn
            cli.soul.hooks.catch_up()
        elif text := cli.soul.hooks.run(moment):
            cli.print(text)
