from contextlib import suppress

import click

from soulkeep.cli.door import Door, with_door


@click.command("hook", hidden=True)
@click.argument("moment", type=click.Choice(["start", "end"]))
@click.argument("payload", nargs=-1)
@with_door
def command(door: Door, moment: str, payload: tuple[str, ...]) -> None:
    """The hook that release 1.0 installed. It never fails, so that the host goes on."""

    with suppress(Exception):
        if payload:  # Codex's `notify` comes with every turn
            door.soul.hooks.catch_up()
        elif text := door.soul.hooks.run(moment):
            door.print(text)
