import click

from soulkeep.cli.context import CliContext, Command
from soulkeep.printable import one_line


@click.command("reply", cls=Command)
@click.argument("text")
def command(cli: CliContext, text: str) -> None:
    """Draft an answer to TEXT in your own style. Nothing is sent. With `-`, read it from standard input."""
    text = cli.text_argument(text, "persona.nothing_to_answer")
    found = cli.soul.relics.draft_reply(text)
    if not found.draft and not cli.soul.model.is_configured():
        cli.warn(cli.say("persona.reply_needs_model"))
    elif found.generator == "records":
        cli.warn(cli.say("persona.earlier_words" if found.draft else "persona.no_draft"))
    others = found.precedents[1:] if found.generator == "records" else []
    lines = (f"  {item.id}  {item.when}  {one_line(item.quote, 200)}" for item in others)
    cli.show(found, [found.draft, *lines] if found.draft else ())
