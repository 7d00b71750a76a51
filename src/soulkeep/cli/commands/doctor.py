import sys

import click

from soulkeep.cli.door import Door, with_door


@click.command("doctor")
@click.option("--rebuild", is_flag=True, help="First rebuild everything that is derived from the messages.")
@with_door
def command(door: Door, rebuild: bool) -> None:
    """Check the store, the settings and the links to your agents, and say how to mend what is wrong."""

    if rebuild:
        with door.progress("learn.steps.analysing") as bar:
            door.soul.health.rebuild(bar)
        door.print(door.say("doctor.rebuilt"))
    found = door.soul.health.checks()
    is_well = all(check.ok for check in found)
    door.show({"ok": is_well, "checks": found}, lambda: (f"{'✓' if c.ok else '✗'} {c.text}" for c in found))
    if not is_well:
        sys.exit(1)
