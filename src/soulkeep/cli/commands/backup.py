from pathlib import Path

import click

from soulkeep.cli.door import Door, with_door


@click.command("backup")
@click.argument("path", required=False, type=click.Path(path_type=Path))
@with_door
def command(door: Door, path: Path | None) -> None:
    """Write one file from which `soul restore` brings everything back.

    With no PATH it goes in the home's backups folder, where forgetting and protection reach it.
    """

    written = door.soul.backups.create(path and path.expanduser())
    door.show(written, door.say("safety.backed_up", path=written.path))
