from collections.abc import Iterator
from itertools import chain

import click

from soulkeep.api.portrait import Claim, Verdict
from soulkeep.cli.claim_lines import described, table
from soulkeep.cli.context import CliContext, Command

_QUOTES = 3
_VERDICTS: dict[str, Verdict] = {"y": "confirm", "b": "both", "n": "reject"}


@click.command("review", cls=Command)
@click.option("--confirm", multiple=True, metavar="ID", help="It is true. What it conflicts with is past.")
@click.option("--both", multiple=True, metavar="ID", help="It is true, and so is what it conflicts with.")
@click.option("--reject", multiple=True, metavar="ID", help="It is wrong, or stays private.")
@click.option("--list", "only_list", is_flag=True, help="Show what waits, and ask nothing.")
def command(cli: CliContext, only_list: bool, **given: tuple[str, ...]) -> None:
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


def _card(cli: CliContext, claim: Claim) -> Iterator[str]:
    for shown in (claim, *cli.soul.portrait.conflicts_with(claim)):
        lead = "" if shown is claim else cli.say("archive.review.against")
        yield f"{lead}{shown.id}  {described(cli, shown)}"
        quotes = cli.soul.history.quotes(shown.id, limit=_QUOTES)
        yield from (f"    {cli.quote(message, 200)}" for message in quotes)
    yield ""


def _step_through(cli: CliContext, waiting: list[Claim]) -> None:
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
