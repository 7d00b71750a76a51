import click

from soulkeep.cli.door import Door, with_door


@click.command("interview")
@click.option(
    "--questions", "most", type=click.IntRange(min=1), default=8, metavar="N", help="How many to ask."
)
@with_door
def command(door: Door, most: int) -> None:
    """Answer a few questions about what the portrait lacks. With no terminal, list them."""

    wanted = door.soul.portrait.questions()[:most]
    if not wanted:
        door.show([], door.say("archive.interview.nothing"))
    elif door.as_json or not door.can_ask:
        door.show(
            wanted,
            lambda: [
                *(f"{key}: {question}" for key, question in wanted),
                door.say("archive.interview.flags"),
            ],
        )
    else:
        door.print(door.say("archive.interview.opening"))
        added = 0
        for key, question in wanted:
            answer = door.ask(question, flag="soul facts add", default="")
            added += len(door.soul.portrait.answer(key, answer))
        door.print(door.say("archive.interview.closing", count=added))
