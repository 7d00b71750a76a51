from functools import partial
from pathlib import Path

import click

from soulkeep.cli.context import CliContext, Command


@click.command("restore", cls=Command)
@click.argument("path", type=click.Path(path_type=Path))
@click.option("--yes", is_flag=True, help="Do not ask.")
def command(cli: CliContext, path: Path, yes: bool) -> None:
    """Replace the store with a backup or a JSON export. What you have forgotten since stays forgotten."""
    is_new = not cli.soul.settings.paths().store.exists()
    cli.confirm(cli.say("safety.replace", path=path), answered=yes or is_new)
    ask = partial(cli.ask_passphrase, "safety.its_passphrase") if cli.can_ask else None
    done = cli.soul.backups.restore(path.expanduser(), ask)
    keys = ["restored", *(name for name in ("left_out", "previous") if getattr(done, name))]
    cli.show(done, (cli.say(f"safety.{key}", **vars(done)) for key in keys))
