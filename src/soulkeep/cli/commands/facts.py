"""Listing facts, and deciding on them."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import chain

import click

from soulkeep import api
from soulkeep.api.settings import DIMENSIONS
from soulkeep.cli.claim_lines import described, table
from soulkeep.cli.context import CliContext, Command, Group
from soulkeep.errors import SoulError

_QUOTES = 3
_VERDICTS: dict[str, api.portrait.Verdict] = {"y": "confirm", "b": "both", "n": "reject"}


@click.group(cls=Group)
@click.option("--all", "everything", is_flag=True, help="Also pending, conflicting, past and rejected ones.")
@click.option("--dimension", type=click.Choice(DIMENSIONS), help="Only this part of the portrait.")
def facts(cli: CliContext, everything: bool, dimension: str | None) -> None:
    """List what is known about you. Add, correct or reject a fact."""
    found = cli.soul.portrait.facts(everything=everything, dimension=dimension)
    closing = cli.say("archive.why_hint" if found else "archive.no_facts")
    cli.show(found, chain(table(cli, found), ["", closing] if found else [closing]))


@facts.command()
@click.argument("key")
@click.argument("value")
def add(cli: CliContext, key: str, value: str) -> None:
    """Enter a fact, as in `soul facts add hometown Cork`. `soul facts keys` lists the keys."""
    _show(cli, "added", cli.soul.portrait.add(key, value))


@facts.command()
@click.argument("claim_id", metavar="ID")
@click.argument("value")
def correct(cli: CliContext, claim_id: str, value: str) -> None:
    """Replace a wrong fact with the right value."""
    _show(cli, "added", cli.soul.portrait.decide(claim_id, "correct", value).after)


@facts.command()
@click.argument("claim_id", metavar="ID")
def reject(cli: CliContext, claim_id: str) -> None:
    """Strike a fact out, so that it is never learned again. `soul forget` erases its messages too."""
    _show(cli, "rejected", cli.soul.portrait.decide(claim_id, "reject").after)


@facts.command()
@click.argument("key")
@click.argument("value")
@click.option("--quote", required=True, help="The user's exact words that show it.")
def submit(cli: CliContext, key: str, value: str, quote: str) -> None:
    """For an agent: add a claim, which is kept only if its quote is in one of the user's messages."""
    outcome = cli.soul.portrait.submit([{"key": key, "value": value, "quote": quote}])
    if outcome.refused:
        raise SoulError("archive.not_kept", reason=outcome.refused[0].reason)
    cli.show(outcome, cli.say("archive.added", id=outcome.accepted[0], claim=""))


@facts.command()
def keys(cli: CliContext) -> None:
    """List the fields that a fact can go in."""
    rows = cli.soul.portrait.fields()
    cli.show(rows, (f"{row.key:28}{row.dimension:20}{row.label}" for row in rows))


def _show(cli: CliContext, outcome: str, claim: api.portrait.Claim) -> None:
    cli.show(claim, cli.say(f"archive.{outcome}", id=claim.id, claim=described(cli, claim)))


@click.command(cls=Command)
@click.option("--confirm", multiple=True, metavar="ID", help="It is true. What it conflicts with is past.")
@click.option("--both", multiple=True, metavar="ID", help="It is true, and so is what it conflicts with.")
@click.option("--reject", multiple=True, metavar="ID", help="It is wrong, or stays private.")
@click.option("--list", "only_list", is_flag=True, help="Show what waits, and ask nothing.")
def review(cli: CliContext, only_list: bool, **given: tuple[str, ...]) -> None:
    """Decide on conflicts, and on claims about health, money and intimate life."""
    if verdicts := [(claim, verdict, "") for verdict in _VERDICTS.values() for claim in given[verdict]]:
        decided = [decision.after for decision in cli.soul.portrait.decide_all(verdicts)]
        cli.show(decided, table(cli, decided))
        return
    waiting = cli.soul.portrait.waiting()
    if not waiting:
        cli.show([], cli.say("archive.review.nothing"))
    elif only_list or cli.as_json or not cli.can_ask:
        closing = cli.say("archive.review.flags")
        cli.show(waiting, chain(*(_card(cli, claim) for claim in waiting), [closing]))
    else:
        _step_through(cli, waiting)


def _card(cli: CliContext, claim: api.portrait.Claim) -> Iterator[str]:
    for shown in (claim, *cli.soul.portrait.conflicts_with(claim)):
        lead = "" if shown is claim else cli.say("archive.review.against")
        yield f"{lead}{shown.id}  {described(cli, shown)}"
        quotes = cli.soul.history.quotes(shown.id, limit=_QUOTES)
        yield from (f"    {cli.quote(message, 200)}" for message in quotes)
    yield ""


def _step_through(cli: CliContext, waiting: list[api.portrait.Claim]) -> None:
    for claim in waiting:
        cli.print_lines(_card(cli, claim))
        choices = ["y", "n", *(["b"] if claim.status == "conflict" else []), "s", "q"]
        topic = claim.sensitive and cli.say(f"fields.sensitive.{claim.sensitive}")
        matter = "doubted" if claim.status == "pending" and not topic else claim.status
        question = cli.say(f"archive.review.{matter}", topic=topic)
        answer = cli.ask(question, flag="--confirm", choices=choices, default="s")
        if answer == "q":
            break
        if answer != "s":
            cli.soul.portrait.decide(claim.id, _VERDICTS[answer])
        cli.print()
    left = len(cli.soul.portrait.waiting())
    cli.print(cli.say("archive.review.left", count=left) if left else cli.say("archive.review.nothing"))
