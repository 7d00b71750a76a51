import click

from soulkeep.api import Soul
from soulkeep.cli.door import Door, with_door


@click.command("mcp")
@with_door
def command(door: Door) -> None:
    """Serve soulkeep's tools to an agent over standard input and output."""
    from soulkeep.mcp.server import build_server

    # A host starts this with each conversation, which is the moment to catch up on a missed night.
    Soul().hooks.catch_up()
    build_server(door.access_key).run()
