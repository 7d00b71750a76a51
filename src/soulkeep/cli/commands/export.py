import os
from pathlib import Path

import click

from soulkeep.cli.context import CliContext, Command
from soulkeep.errors import UsageError


@click.command("export", cls=Command)
@click.argument("path", type=click.Path(path_type=Path))
@click.option("--encrypt", is_flag=True, help="Seal the folder in soul-archive's AES-256-GCM format.")
def command(cli: CliContext, path: Path, encrypt: bool) -> None:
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
