"""Claims as lines on a terminal."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import groupby

from soulkeep import api, words
from soulkeep.cli.context import CliContext
from soulkeep.printable import display_width, one_line, padded


def described(cli: CliContext, claim: api.portrait.Claim) -> str:
    return cli.say(
        "archive.claim", label=api.portrait.label(claim.key, cli.language), value=_value(cli, claim)
    )


def table(cli: CliContext, found: list[api.portrait.Claim]) -> Iterator[str]:
    """Under each dimension, a line for each claim: id, field, value."""
    ordered = api.portrait.in_order(found)
    width = max((display_width(api.portrait.label(claim.key, cli.language)) for claim in ordered), default=0)
    for position, (dimension, group) in enumerate(groupby(ordered, lambda claim: claim.dimension)):
        yield from [""] if position else []
        yield str(words.entry(cli.language, "fields.dimensions").get(dimension, dimension))
        for key, same in groupby(group, lambda claim: claim.key):
            claims = sorted(same, key=lambda claim: (claim.key == "episodes" and claim.since) or "")
            for index, claim in enumerate(claims):
                name = "" if index else api.portrait.label(key, cli.language)
                yield f"  {claim.id}  {padded(name, width)}  {_value(cli, claim)}"


def _value(cli: CliContext, claim: api.portrait.Claim) -> str:
    notes = []
    if claim.key == "episodes" and claim.since:
        notes.append(
            cli.say("archive.by_day", day=claim.since) if claim.detail.get("undated") else claim.since
        )
    if claim.key in ("catchphrases", "topics") and claim.detail.get("count"):
        notes.append(f"×{claim.detail['count']}")
    if claim.origin in ("imported", "entered", "model"):
        notes.append(cli.say(f"fields.origins.{claim.origin}"))
    if claim.status != "active":
        notes.append(cli.say(f"fields.statuses.{claim.status}"))
    return one_line(api.portrait.wording(claim, cli.language), 90) + (
        f"  [{'; '.join(notes)}]" if notes else ""
    )
