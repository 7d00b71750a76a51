"""Backing up, restoring and exporting."""

import os
from functools import partial
from pathlib import Path

import click

from soulkeep.cli.context import CliContext, Command
from soulkeep.errors import UsageError


@click.command(cls=Command)
@click.argument("path", required=False, type=click.Path(path_type=Path))
def backup(cli: CliContext, path: Path | None) -> None:
    """Write one file from which `soul restore` brings everything back.

    With no PATH it goes in the home's backups folder, where forgetting and protection reach it.
    """
    written = cli.soul.backups.create(path and path.expanduser())
    cli.show(written, cli.say("safety.backed_up", path=written.path))


@click.command(cls=Command)
@click.argument("path", type=click.Path(path_type=Path))
@click.option("--yes", is_flag=True, help="Do not ask.")
def restore(cli: CliContext, path: Path, yes: bool) -> None:
    """Replace the store with a backup or a JSON export. What you have forgotten since stays forgotten."""
    is_new = not cli.soul.settings.paths().store.exists()
    cli.confirm(cli.say("safety.replace", path=path), answered=yes or is_new)
    ask = partial(cli.ask_passphrase, "safety.its_passphrase") if cli.can_ask else None
    done = cli.soul.backups.restore(path.expanduser(), ask)
    keys = ["restored", *(name for name in ("left_out", "previous") if getattr(done, name))]
    cli.show(done, (cli.say(f"safety.{key}", **vars(done)) for key in keys))


@click.command(cls=Command)
@click.argument("path", type=click.Path(path_type=Path))
@click.option("--encrypt", is_flag=True, help="Seal the folder in soul-archive's AES-256-GCM format.")
def export(cli: CliContext, path: Path, encrypt: bool) -> None:
    """Write your data out.

    A PATH ending in .json gets everything, in a form that `soul restore` loads back. Any other PATH becomes
    a folder in soul-archive's layout.
    """
    path = path.expanduser()
    if path.suffix.lower() == ".json":
        if encrypt:
            raise UsageError("safety.json_is_plain")
        written = cli.soul.backups.export_json(path)
    else:
        given = cli.access_key or os.environ.get("SOUL_PASSWORD")
        passphrase = (given or cli.new_passphrase("SOUL_PASSWORD")) if encrypt else None
        written = cli.soul.backups.export_archive(path, passphrase)
    cli.show(written, cli.say("safety.exported", path=path))
    if not encrypt:
        cli.warn(cli.say("safety.export_is_plain"))
