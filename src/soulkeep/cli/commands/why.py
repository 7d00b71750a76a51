from collections.abc import Iterator

import click

from soulkeep.api.history import Explanation
from soulkeep.cli.door import Door, with_door

_SHOWN = 20


@click.command("why")
@click.argument("item", metavar="ID")
@with_door
def command(door: Door, item: str) -> None:
    """Quote the messages behind a fact, a proposal, a change of rate or any other id."""
    found = door.soul.history.why(item.strip())
    door.show(found, lambda: _lines(door, found))


def _lines(door: Door, found: Explanation) -> Iterator[str]:
    from soulkeep.cli.claim_lines import described

    if claim := found.claim:
        yield described(door, claim)
        origin = door.say(f"fields.origins.{claim.origin}")
        yield door.say("archive.basis", origin=origin, confidence=claim.confidence)
        if cues := claim.detail.get("cues"):
            yield door.say("archive.cues", **cues)
        elif {"count", "of"} <= claim.detail.keys() and claim.key != "examples":
            yield door.say("archive.seen_in", count=claim.detail["count"], of=claim.detail["of"])
        yield ""
    for message in found.evidence[:_SHOWN]:
        yield door.quote(message, 600)
    if len(found.evidence) > _SHOWN:
        yield door.say("archive.more_quotes", count=len(found.evidence) - _SHOWN)
    if not found.evidence:
        yield door.say("archive.no_quotes")
