import click

from soulkeep.cli.door import Door, with_door


@click.command("mcp")
@with_door
def command(door: Door) -> None:
    """Serve soulkeep's tools to an agent over standard input and output."""
    from soulkeep.hosts import background
    from soulkeep.keep import Keep
    from soulkeep.mcp.server import build_server

    # A host starts this with each conversation, which is the moment to catch up on a missed night.
    with Keep() as keep:
        background.catch_up_if_missed(str(keep.home))
    build_server(door.access_key).run()
