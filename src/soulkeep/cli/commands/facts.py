from itertools import chain

import click

from soulkeep.api.portrait import Claim
from soulkeep.api.settings import DIMENSIONS
from soulkeep.cli.claim_lines import described, table
from soulkeep.cli.context import CliContext, Group
from soulkeep.errors import SoulError


@click.group("facts", cls=Group)
@click.option("--all", "everything", is_flag=True, help="Also pending, conflicting, past and rejected ones.")
@click.option("--dimension", type=click.Choice(DIMENSIONS), help="Only this part of the portrait.")
def command(cli: CliContext, everything: bool, dimension: str | None) -> None:
    """List what is known about you. Add, correct or reject a fact."""
    found = cli.soul.portrait.facts(everything=everything, dimension=dimension)
    closing = cli.say("archive.why_hint" if found else "archive.no_facts")
    cli.show(found, chain(table(cli, found), ["", closing] if found else [closing]))


@command.command()
@click.argument("key")
@click.argument("value")
def add(cli: CliContext, key: str, value: str) -> None:
    """Enter a fact, as in `soul facts add hometown Cork`. `soul facts keys` lists the keys."""
    _show(cli, "added", cli.soul.portrait.add(key, value))


@command.command()
@click.argument("claim_id", metavar="ID")
@click.argument("value")
def correct(cli: CliContext, claim_id: str, value: str) -> None:
    """Replace a wrong fact with the right value."""
    _show(cli, "added", cli.soul.portrait.decide(claim_id, "correct", value).after)


@command.command()
@click.argument("claim_id", metavar="ID")
def reject(cli: CliContext, claim_id: str) -> None:
    """Strike a fact out, so that it is never learned again. `soul forget` erases its messages too."""
    _show(cli, "rejected", cli.soul.portrait.decide(claim_id, "reject").after)


@command.command()
@click.argument("key")
@click.argument("value")
@click.option("--quote", required=True, help="The user's exact words that show it.")
def submit(cli: CliContext, key: str, value: str, quote: str) -> None:
    """For an agent: add a claim, which is kept only if its quote is in one of the user's messages."""
    outcome = cli.soul.portrait.submit([{"key": key, "value": value, "quote": quote}])
    if outcome.refused:
        raise SoulError("archive.not_kept", reason=outcome.refused[0].reason)
    cli.show(outcome, cli.say("archive.added", id=outcome.accepted[0], claim=""))


@command.command()
def keys(cli: CliContext) -> None:
    """List the fields that a fact can go in."""
    rows = cli.soul.portrait.fields()
    cli.show(rows, (f"{row.key:28}{row.dimension:20}{row.label}" for row in rows))


def _show(cli: CliContext, outcome: str, claim: Claim) -> None:
    cli.show(claim, cli.say(f"archive.{outcome}", id=claim.id, claim=described(cli, claim)))
