import click

from soulkeep.api.portrait import Claim
from soulkeep.api.settings import DIMENSIONS
from soulkeep.cli.door import Door, with_door
from soulkeep.errors import SoulError


@click.group("facts", invoke_without_command=True)
@click.option("--all", "everything", is_flag=True, help="Also pending, conflicting, past and rejected ones.")
@click.option("--dimension", type=click.Choice(DIMENSIONS), help="Only this part of the portrait.")
@with_door
def command(door: Door, everything: bool, dimension: str | None) -> None:
    """List what is known about you. Add, correct or reject a fact."""
    if click.get_current_context().invoked_subcommand:
        return
    from soulkeep.cli.claim_lines import table

    found = door.soul.portrait.facts(everything=everything, dimension=dimension)
    closing = door.say("archive.why_hint" if found else "archive.no_facts")
    door.show(found, lambda: [*table(door, found), *([""] if found else []), closing])


@command.command()
@click.argument("key")
@click.argument("value")
@with_door
def add(door: Door, key: str, value: str) -> None:
    """Enter a fact, as in `soul facts add hometown Cork`. `soul facts keys` lists the keys."""

    _show(door, "added", door.soul.portrait.add(key, value))


@command.command()
@click.argument("claim_id", metavar="ID")
@click.argument("value")
@with_door
def correct(door: Door, claim_id: str, value: str) -> None:
    """Replace a wrong fact with the right value."""

    _show(door, "added", door.soul.portrait.decide(claim_id, "correct", value).after)


@command.command()
@click.argument("claim_id", metavar="ID")
@with_door
def reject(door: Door, claim_id: str) -> None:
    """Strike a fact out, so that it is never learned again. `soul forget` erases its messages too."""

    _show(door, "rejected", door.soul.portrait.decide(claim_id, "reject").after)


@command.command()
@click.argument("key")
@click.argument("value")
@click.option("--quote", required=True, help="The user's exact words that show it.")
@with_door
def submit(door: Door, key: str, value: str, quote: str) -> None:
    """For an agent: add a claim, which is kept only if its quote is in one of the user's messages."""

    outcome = door.soul.portrait.submit([{"key": key, "value": value, "quote": quote}])
    if outcome.refused:
        raise SoulError("archive.not_kept", reason=outcome.refused[0].reason)
    door.show(outcome, door.say("archive.added", id=outcome.accepted[0], claim=""))


@command.command()
@with_door
def keys(door: Door) -> None:
    """List the fields that a fact can go in."""

    rows = door.soul.portrait.fields()
    door.show(rows, lambda: (f"{row.key:28}{row.dimension:20}{row.label}" for row in rows))


def _show(door: Door, outcome: str, claim: Claim) -> None:
    from soulkeep.cli.claim_lines import described

    door.show(claim, door.say(f"archive.{outcome}", id=claim.id, claim=described(door, claim)))
