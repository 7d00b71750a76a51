import click

from soulkeep.cli.context import CliContext, Command


@click.command("init", hidden=True, cls=Command)
def command(cli: CliContext) -> None:
    """Make the data folder. No command needs this; it is here for those who come from soul-archive."""
    home = cli.soul.open()
    cli.show({"home": str(home)}, cli.say("core.ready", path=home))
