import click

from soulkeep.api import Soul
from soulkeep.cli.context import CliContext, Command


@click.command("mcp", cls=Command)
def command(cli: CliContext) -> None:
    """Serve soulkeep's tools to an agent over standard input and output."""
    from soulkeep.mcp.server import build_server

    # A host starts this with each conversation, which is the moment to catch up on a missed night.
    Soul().hooks.catch_up()
    build_server(cli.access_key).run()
