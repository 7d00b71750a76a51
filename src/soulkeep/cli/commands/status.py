from collections.abc import Iterator

import click

from soulkeep.cli.door import Door, with_door
from soulkeep.language.printable import padded

_GAPS_SHOWN = 4
_BAR = 20


@click.command("status")
@with_door
def command(door: Door) -> None:
    """Show how complete the portrait is, and what would fill its gaps."""

    found = door.soul.portrait.status()

    def lines() -> Iterator[str]:
        if found.messages:
            yield door.say("archive.status.read", messages=found.messages, conversations=found.extractions)
        else:
            yield door.say("archive.status.unread")
        yield door.say("archive.status.score", percent=100 * found.completeness)
        yield ""
        for name, coverage in found.coverage.items():
            filled = round(_BAR * coverage.filled / coverage.fields)
            count = door.say("archive.status.fields", filled=coverage.filled, count=coverage.fields)
            bar = "█" * filled + "░" * (_BAR - filled)
            yield f"  {padded(door.say(f'fields.dimensions.{name}'), 26)}{bar}  {count}"
        if found.gaps:
            yield ""
            yield door.say("archive.status.gaps")
            yield from (f"  {gap.question}" for gap in found.gaps[:_GAPS_SHOWN])
        if found.waiting:
            yield ""
            yield door.say("portrait.waiting", count=found.waiting)

    door.show(found, lines)
