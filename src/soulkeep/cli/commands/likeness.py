import click

from soulkeep.cli.door import Door, with_door


@click.command("likeness")
@click.argument("text")
@with_door
def command(door: Door, text: str) -> None:
    """Score how much TEXT sounds like you, from 0 to 1. With -, read it from standard input."""

    text = door.text_argument(text, "archive.empty_text")
    score = door.soul.portrait.likeness(text)
    verdict = "high" if score > 0.6 else "middle" if score > 0.35 else "low"
    door.show({"likeness": score}, door.say(f"archive.likeness.{verdict}", score=score))
