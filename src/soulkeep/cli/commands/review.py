from collections.abc import Iterator

import click

from soulkeep.api.portrait import Claim, Verdict
from soulkeep.cli.door import Door, with_door

_QUOTES = 3
_VERDICTS: dict[str, Verdict] = {"y": "confirm", "b": "both", "n": "reject"}


@click.command("review")
@click.option(
    "--confirm", "confirmed", multiple=True, metavar="ID", help="It is true. What it conflicts with is past."
)
@click.option("--both", multiple=True, metavar="ID", help="It is true, and so is what it conflicts with.")
@click.option("--reject", "rejected", multiple=True, metavar="ID", help="It is wrong, or stays private.")
@click.option("--list", "only_list", is_flag=True, help="Show what waits, and ask nothing.")
@with_door
def command(
    door: Door, confirmed: tuple[str, ...], both: tuple[str, ...], rejected: tuple[str, ...], only_list: bool
) -> None:
    """Decide on conflicts, and on claims about health, money and intimate life."""
    from soulkeep.cli.claim_lines import table

    if confirmed or both or rejected:
        given: dict[Verdict, tuple[str, ...]] = {"confirm": confirmed, "both": both, "reject": rejected}
        verdicts = [(claim, verdict, "") for verdict, ids in given.items() for claim in ids]
        decided = [decision.after for decision in door.soul.portrait.decide_all(verdicts)]
        door.show(decided, lambda: table(door, decided))
        return
    waiting = door.soul.portrait.waiting()
    if not waiting:
        door.show([], door.say("archive.review.nothing"))
    elif only_list or door.as_json or not door.can_ask:
        closing = door.say("archive.review.flags")
        door.show(waiting, lambda: [*(line for claim in waiting for line in _card(door, claim)), closing])
    else:
        _step_through(door, waiting)


def _card(door: Door, claim: Claim) -> Iterator[str]:
    from soulkeep.cli.claim_lines import described

    for shown in (claim, *door.soul.portrait.conflicts_with(claim)):
        lead = "" if shown is claim else door.say("archive.review.against")
        yield f"{lead}{shown.id}  {described(door, shown)}"
        quotes = door.soul.history.quotes(shown.id, limit=_QUOTES)
        yield from (f"    {door.quote(message, 200)}" for message in quotes)
    yield ""


def _step_through(door: Door, waiting: list[Claim]) -> None:

    for claim in waiting:
        for line in _card(door, claim):
            door.print(line)
        choices = ["y", "n", *(["b"] if claim.status == "conflict" else []), "s", "q"]
        topic = claim.sensitive and door.say(f"fields.sensitive.{claim.sensitive}")
        matter = "doubted" if claim.status == "pending" and not topic else claim.status
        question = door.say(f"archive.review.{matter}", topic=topic)
        answer = door.ask(question, flag="--confirm", choices=choices, default="s")
        if answer == "q":
            break
        if answer != "s":
            door.soul.portrait.decide(claim.id, _VERDICTS[answer])
        door.print()
    left = len(door.soul.portrait.waiting())
    door.print(door.say("archive.review.left", count=left) if left else door.say("archive.review.nothing"))
