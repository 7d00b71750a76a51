from pathlib import Path

import click

from soulkeep.cli.context import CliContext, Command


@click.command("backup", cls=Command)
@click.argument("path", required=False, type=click.Path(path_type=Path))
def command(cli: CliContext, path: Path | None) -> None:
    """Write one file from which `soul restore` brings everything back.

    With no PATH it goes in the home's backups folder, where forgetting and protection reach it.
    """
    written = cli.soul.backups.create(path and path.expanduser())
    cli.show(written, cli.say("safety.backed_up", path=written.path))
