from dataclasses import asdict
from functools import partial
from pathlib import Path

import click

from soulkeep.cli.door import Door, with_door


@click.command("restore")
@click.argument("path", type=click.Path(path_type=Path))
@click.option("--yes", is_flag=True, help="Do not ask.")
@with_door
def command(door: Door, path: Path, yes: bool) -> None:
    """Replace the store with a backup or a JSON export. What you have forgotten since stays forgotten."""

    is_new = not door.soul.settings.paths().store.exists()
    door.confirm(door.say("safety.replace", path=path), answered=yes or is_new)
    done = door.soul.backups.restore(
        path.expanduser(),
        partial(door.ask_passphrase, "safety.its_passphrase") if door.can_ask else None,
    )
    keys = ["restored", *(name for name in ("left_out", "previous") if getattr(done, name))]
    door.show(done, lambda: (door.say(f"safety.{key}", **asdict(done)) for key in keys))
