import click

from soulkeep.cli.door import Door, with_door
from soulkeep.language.printable import one_line


@click.command("reply")
@click.argument("text")
@with_door
def command(door: Door, text: str) -> None:
    """Draft an answer to TEXT in your own style. Nothing is sent. With `-`, read it from standard input."""
    from soulkeep.api.relics import draft_reply
    from soulkeep.model import configured_model

    text = door.text_argument(text, "persona.nothing_to_answer")
    found = draft_reply(door.keep, text)
    if not found.draft and configured_model(door.keep) is None:
        door.warn(door.say("persona.reply_needs_model"))
    elif found.generator == "records":
        door.warn(door.say("persona.earlier_words" if found.draft else "persona.no_draft"))
    others = [f"  {item.id}  {item.when}  {one_line(item.quote, 200)}" for item in found.precedents[1:]]
    door.show(
        found, lambda: [found.draft, *(others if found.generator == "records" else ())] if found.draft else []
    )
