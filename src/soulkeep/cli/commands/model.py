from collections.abc import Iterator
from pathlib import Path

import click

from soulkeep.api.model import ModelStatus
from soulkeep.cli.context import CliContext, Group


@click.group("model", cls=Group)
def command(cli: CliContext) -> None:
    """Show which language model is in use, the tokens that it has used, and their caps."""
    status = cli.soul.model.status()
    cli.show(status, _lines(cli, status))


@command.command()
@click.option("--file", metavar="GGUF", help="A model that you already have.")
@click.option("--yes", is_flag=True, help="Download without asking.")
def setup(cli: CliContext, file: str | None, yes: bool) -> None:
    """Set up a model that runs on this computer."""
    if file is None:
        offer = cli.soul.model.offer()
        cli.print(cli.say("model.offer", **offer._asdict(), gigabytes=offer.gigabytes))
        cli.confirm(cli.say("model.ask_download"), answered=yes)
    with cli.progress("model.downloading") as bar:
        status = cli.soul.model.set_up(None if file is None else Path(file).expanduser(), bar)
    if status.kind != "local":
        cli.warn(cli.say("model.outranked"))
    cli.show(status, [*_lines(cli, status), cli.say("model.ready")])


def _lines(cli: CliContext, status: ModelStatus) -> Iterator[str]:
    yield cli.say(f"model.kinds.{status.kind}", name=status.name)
    yield cli.say("model.used", total=status.tokens_used, today=status.tokens_today, cap=status.run_cap)
    if status.study_tokens:
        yield cli.say("model.studied", total=status.study_tokens)
    yield cli.say(f"model.background_{'on' if status.background_cap else 'off'}", cap=status.background_cap)
