import click

from soulkeep.cli.context import CliContext, pass_cli
from soulkeep.printable import one_line


@click.command("reply")
@click.argument("text")
@pass_cli
def command(cli: CliContext, text: str) -> None:
    """Draft an answer to TEXT in your own style. Nothing is sent. With `-`, read it from standard input."""

    text = cli.text_argument(text, "persona.nothing_to_answer")
    found = cli.soul.relics.draft_reply(text)
    if not found.draft and not cli.soul.model.is_configured():
        cli.warn(cli.say("persona.reply_needs_model"))
    elif found.generator == "records":
        cli.warn(cli.say("persona.earlier_words" if found.draft else "persona.no_draft"))
    others = [f"  {item.id}  {item.when}  {one_line(item.quote, 200)}" for item in found.precedents[1:]]
    cli.show(
        found, lambda: [found.draft, *(others if found.generator == "records" else ())] if found.draft else []
    )
