import sys

import click

from soulkeep.cli.door import Door, with_door


@click.command("daily")
@click.option(
    "--background", is_flag=True, help="Nobody reads the output, so undeliverable messages keep waiting."
)
@with_door
def command(door: Door, background: bool) -> None:
    """The scheduled job: learn, score, observe, apply retention, and deliver what is due.

    It prints nothing when there is nothing to say.
    """

    done = door.soul.daily.run(heard=not background)
    door.show(done, lambda: ["\n\n".join(done.messages)] if done.messages else [])
    for failure in done.failures:
        door.warn(f"{failure.step}: {failure.reason}")
    if done.failures:
        sys.exit(1)
