from collections.abc import Iterator
from datetime import datetime

import click

from soulkeep.api.portrait import in_order
from soulkeep.cli.claim_lines import described
from soulkeep.cli.context import CliContext, Command
from soulkeep.printable import one_line

_SHOWN = 8


@click.command("changelog", cls=Command)
@click.option("--last", type=click.IntRange(min=1), default=10, metavar="N", help="How many runs to show.")
def command(cli: CliContext, last: int) -> None:
    """Show what each run changed in the portrait."""
    found = cli.soul.portrait.changelog(last)

    def lines() -> Iterator[str]:
        for entry in found:
            count, percent = len(entry.claims) + len(entry.notes), 100 * (entry.completeness or 0)
            yield cli.say("archive.run", time=_local(cli, entry.time), count=count, percent=percent)
            yield from (f"  {one_line(note, 200)}" for note in filter(None, [entry.summary, *entry.notes]))
            yield from (f"  {claim.id}  {described(cli, claim)}" for claim in in_order(entry.claims)[:_SHOWN])
            yield from ["  …"] if len(entry.claims) > _SHOWN else []

    cli.show(found, lines(), empty="archive.no_facts")


def _local(cli: CliContext, stamp: str) -> str:
    try:
        moment = datetime.fromisoformat(stamp)
        return f"{moment.astimezone(cli.soul.zone) if moment.tzinfo else moment:%Y-%m-%d %H:%M}"
    except (ValueError, OverflowError):  # an adopted archive may hold anything
        return one_line(stamp, 40)
