from contextlib import suppress

import click

from soulkeep.cli.door import Door, with_door


@click.command("hook", hidden=True)
@click.argument("moment", type=click.Choice(["start", "end"]))
@click.argument("payload", nargs=-1)
@with_door
def command(door: Door, moment: str, payload: tuple[str, ...]) -> None:
    """What an earlier install has a host call. It never fails the host."""
    from soulkeep.hosts import background, hook

    door.adopts = False
    with suppress(Exception):
        if payload:  # Codex's `notify` comes with every turn
            background.catch_up_if_missed(str(door.keep.home))
        elif text := hook.run(moment, "claude-code", None, {}):
            door.print(text)
