import sys
from collections.abc import Iterable

import click

from soulkeep.api import to_json_text
from soulkeep.api.history import Message
from soulkeep.cli.door import Door, with_door


@click.command("messages")
@click.option("--mine", is_flag=True, help="Only your own messages.")
@click.option("--last", type=click.IntRange(min=1), metavar="N", help="Only the newest N.")
@with_door
def command(door: Door, mine: bool, last: int | None) -> None:
    """List the messages that have been learned, in time order."""
    found = door.soul.history.messages(mine=mine, last=last)
    if door.as_json:
        _stream_json(found)
        return
    message = None
    for message in found:
        door.print(door.quote(message))
    if message is None:
        door.print(door.why_no_messages())


def _stream_json(found: Iterable[Message]) -> None:
    sys.stdout.write("[")
    for position, message in enumerate(found):
        sys.stdout.write((",\n" if position else "") + to_json_text(message))
    sys.stdout.write("]\n")
