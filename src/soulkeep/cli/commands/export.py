import os
from pathlib import Path

import click

from soulkeep.cli.door import Door, with_door
from soulkeep.errors import UsageError


@click.command("export")
@click.argument("path", type=click.Path(path_type=Path))
@click.option("--encrypt", is_flag=True, help="Seal the folder in soul-archive's AES-256-GCM format.")
@with_door
def command(door: Door, path: Path, encrypt: bool) -> None:
    """Write your data out.

    A PATH ending in .json gets everything, in a form that `soul restore` loads back. Any other PATH becomes
    a folder in soul-archive's layout.
    """
    from soulkeep.cli.passphrases import new_passphrase

    path = path.expanduser()
    if path.suffix.lower() == ".json":
        if encrypt:
            raise UsageError("safety.json_is_plain")
        written = door.soul.backups.export_json(path)
    else:
        given = door.access_key or os.environ.get("SOUL_PASSWORD")
        passphrase = (given or new_passphrase(door, "SOUL_PASSWORD")) if encrypt else None
        written = door.soul.backups.export_archive(path, passphrase)
    door.show(written, door.say("safety.exported", path=path))
    if not encrypt:
        door.warn(door.say("safety.export_is_plain"))
