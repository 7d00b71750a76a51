from collections.abc import Iterator

import click

from soulkeep.api.history import Explanation
from soulkeep.cli.claim_lines import described
from soulkeep.cli.context import CliContext, Command

_SHOWN = 20


@click.command("why", cls=Command)
@click.argument("item", metavar="ID")
def command(cli: CliContext, item: str) -> None:
    """Quote the messages behind a fact, a proposal, a change of rate or any other id."""
    found = cli.soul.history.why(item.strip())
    cli.show(found, _lines(cli, found))


def _lines(cli: CliContext, found: Explanation) -> Iterator[str]:
    if claim := found.claim:
        yield described(cli, claim)
        origin = cli.say(f"fields.origins.{claim.origin}")
        yield cli.say("archive.basis", origin=origin, confidence=claim.confidence)
        if cues := claim.detail.get("cues"):
            yield cli.say("archive.cues", **cues)
        elif {"count", "of"} <= claim.detail.keys() and claim.key != "examples":
            yield cli.say("archive.seen_in", count=claim.detail["count"], of=claim.detail["of"])
        yield ""
    for message in found.evidence[:_SHOWN]:
        yield cli.quote(message, 600)
    if len(found.evidence) > _SHOWN:
        yield cli.say("archive.more_quotes", count=len(found.evidence) - _SHOWN)
    if not found.evidence:
        yield cli.say("archive.no_quotes")
