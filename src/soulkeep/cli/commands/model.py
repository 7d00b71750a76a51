from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import click

from soulkeep.cli.door import Door, with_door

if TYPE_CHECKING:
    from soulkeep.api.model import ModelStatus


@click.group("model", invoke_without_command=True)
@with_door
def command(door: Door) -> None:
    """Show which language model is in use, the tokens that it has used, and their caps."""
    if not click.get_current_context().invoked_subcommand:
        status = door.soul.model.status()
        door.show(status, lambda: _lines(door, status))


@command.command()
@click.option("--file", metavar="GGUF", help="A model that you already have.")
@click.option("--yes", is_flag=True, help="Download without asking.")
@with_door
def setup(door: Door, file: str | None, yes: bool) -> None:
    """Set up a model that runs on this computer."""

    if file is None:
        offer = door.soul.model.offer()
        door.print(door.say("model.offer", **offer._asdict(), gigabytes=offer.gigabytes))
        door.confirm(door.say("model.ask_download"), answered=yes)
    with door.progress("model.downloading") as bar:
        status = door.soul.model.set_up(None if file is None else Path(file).expanduser(), bar)
    if status.kind != "local":
        door.warn(door.say("model.outranked"))
    door.show(status, lambda: [*_lines(door, status), door.say("model.ready")])


def _lines(door: Door, status: "ModelStatus") -> Iterator[str]:
    yield door.say(f"model.kinds.{status.kind}", name=status.name)
    yield door.say("model.used", total=status.tokens_used, today=status.tokens_today, cap=status.run_cap)
    if status.study_tokens:
        yield door.say("model.studied", total=status.study_tokens)
    yield door.say(f"model.background_{'on' if status.background_cap else 'off'}", cap=status.background_cap)
