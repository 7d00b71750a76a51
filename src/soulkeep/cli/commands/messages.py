import sys
from collections.abc import Iterable

import click

from soulkeep.api import to_json_text
from soulkeep.api.history import Message
from soulkeep.cli.context import CliContext, Command


@click.command("messages", cls=Command)
@click.option("--mine", is_flag=True, help="Only your own messages.")
@click.option("--last", type=click.IntRange(min=1), metavar="N", help="Only the newest N.")
def command(cli: CliContext, mine: bool, last: int | None) -> None:
    """List the messages that have been learned, in time order."""
    found = cli.soul.history.messages(mine=mine, last=last)
    if cli.as_json:
        _stream_json(found)
    elif not cli.print_lines(map(cli.quote, found)):
        cli.print(cli.why_no_messages())


def _stream_json(found: Iterable[Message]) -> None:
    sys.stdout.write("[")
    for position, message in enumerate(found):
        sys.stdout.write((",\n" if position else "") + to_json_text(message))
    sys.stdout.write("]\n")
