from collections.abc import Iterator

import click

from soulkeep.cli.context import CliContext, Command
from soulkeep.printable import padded

_GAPS_SHOWN = 4
_BAR = 20


@click.command("status", cls=Command)
def command(cli: CliContext) -> None:
    """Show how complete the portrait is, and what would fill its gaps."""
    found = cli.soul.portrait.status()

    def lines() -> Iterator[str]:
        if found.messages:
            yield cli.say("archive.status.read", messages=found.messages, conversations=found.extractions)
        else:
            yield cli.say("archive.status.unread")
        yield cli.say("archive.status.score", percent=100 * found.completeness)
        yield ""
        for name, coverage in found.coverage.items():
            filled = round(_BAR * coverage.filled / coverage.fields)
            count = cli.say("archive.status.fields", filled=coverage.filled, count=coverage.fields)
            bar = "█" * filled + "░" * (_BAR - filled)
            yield f"  {padded(cli.say(f'fields.dimensions.{name}'), 26)}{bar}  {count}"
        if found.gaps:
            yield ""
            yield cli.say("archive.status.gaps")
            yield from (f"  {gap.question}" for gap in found.gaps[:_GAPS_SHOWN])
        if found.waiting:
            yield ""
            yield cli.say("portrait.waiting", count=found.waiting)

    cli.show(found, lines())
