import click

from soulkeep.cli.door import Door, with_door


@click.command("init", hidden=True)
@with_door
def command(door: Door) -> None:
    """Make the data folder. No command needs this; it is here for those who come from soul-archive."""
    home = door.soul.open()
    door.show({"home": str(home)}, door.say("core.ready", path=home))
