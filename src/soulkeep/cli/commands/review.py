from collections.abc import Iterator

import click

from soulkeep.cli.door import Door, with_door
from soulkeep.store import evidence
from soulkeep.store.claims import Claim

_QUOTES = 3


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
    from soulkeep.archive import review
    from soulkeep.cli.claim_lines import table

    keep = door.keep
    if confirmed or both or rejected:
        with keep.db.transaction():
            decided = [review.confirm(keep, claim) for claim in confirmed]
            decided += [review.confirm(keep, claim, beside=True) for claim in both]
            decided += [review.reject(keep, claim) for claim in rejected]
        door.show(decided, lambda: table(door, decided))
        return
    waiting = review.waiting(keep)
    if not waiting:
        door.show([], door.say("archive.review.nothing"))
    elif only_list or door.as_json or not door.can_ask:
        closing = door.say("archive.review.flags")
        door.show(waiting, lambda: [*(line for claim in waiting for line in _card(door, claim)), closing])
    else:
        _step_through(door, waiting)


def _card(door: Door, claim: Claim) -> Iterator[str]:
    from soulkeep.archive.review import rivals
    from soulkeep.cli.claim_lines import described

    for shown in (claim, *rivals(door.keep, claim)):
        lead = "" if shown is claim else door.say("archive.review.against")
        yield f"{lead}{shown.id}  {described(door, shown)}"
        quotes = evidence.messages_of(door.keep.db, shown.id, limit=_QUOTES)
        yield from (f"    {door.quote(message, 200)}" for message in quotes)
    yield ""


def _step_through(door: Door, waiting: list[Claim]) -> None:
    from soulkeep.archive import review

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
        if answer == "n":
            review.reject(door.keep, claim.id)
        elif answer != "s":
            review.confirm(door.keep, claim.id, beside=answer == "b")
        door.print()
    left = len(review.waiting(door.keep))
    door.print(door.say("archive.review.left", count=left) if left else door.say("archive.review.nothing"))
