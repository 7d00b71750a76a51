import click

from soulkeep.cli.context import CliContext, Command


@click.command("likeness", cls=Command)
@click.argument("text")
def command(cli: CliContext, text: str) -> None:
    """Score how much TEXT sounds like you, from 0 to 1. With -, read it from standard input."""
    text = cli.text_argument(text, "archive.empty_text")
    score = cli.soul.portrait.likeness(text)
    verdict = "high" if score > 0.6 else "middle" if score > 0.35 else "low"
    cli.show({"likeness": score}, cli.say(f"archive.likeness.{verdict}", score=score))
