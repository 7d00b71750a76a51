import shlex
from pathlib import Path
from tempfile import TemporaryDirectory

import click

from soulkeep.api import Soul
from soulkeep.api.demo import make_demo
from soulkeep.cli import first_portrait
from soulkeep.cli.commands.forge import show_proposal
from soulkeep.cli.commands.ui import no_browser_option, run_app
from soulkeep.cli.context import CliContext, Command


@click.command("demo", cls=Command)
@click.option("--language", type=click.Choice(["en", "zh"]), help="By default, that of your locale.")
@click.option(
    "--keep",
    "kept",
    type=click.Path(path_type=Path, file_okay=False),
    metavar="FOLDER",
    help="Leave it there to explore.",
)
@click.option("--ui", is_flag=True, help="Open it in your browser.")
@no_browser_option
def command(cli: CliContext, language: str | None, kept: Path | None, ui: bool, no_browser: bool) -> None:
    """See soulkeep work on an invented history. Your own data is never touched."""
    with TemporaryDirectory(prefix="soul-demo-") as throwaway:
        home, workspace = make_demo(kept or Path(throwaway), language or cli.language)
        soul = Soul(home, workspace=workspace)
        with cli.using(soul):
            if ui:
                soul.forge.propose()
            elif cli.as_json:
                cli.print_json({"syncrate": soul.rapport.status(), "facts": soul.portrait.facts()})
            else:
                _tour(cli)
                cli.print()
                cli.print(cli.say("demo.kept" if kept else "demo.closing", home=shlex.quote(str(home))))
        if ui:
            run_app(cli, browse=not no_browser, home=home, workspace=workspace)


def _tour(cli: CliContext) -> None:

    def heading(key: str, **values: str) -> None:
        cli.print()
        cli.print(cli.say(f"demo.{key}", **values), bold=True)

    cli.print(cli.say("demo.opening"))
    first_portrait.show(cli, next_steps=False)
    for claim in cli.soul.portrait.by_key()["location"]:
        heading("evidence", id=claim.id)
        cli.print_lines(f"  {cli.quote(message)}" for message in cli.soul.history.quotes(claim.id))
    heading("forge")
    for proposal in cli.soul.forge.propose():
        if proposal.kind != "fact":
            show_proposal(cli, proposal, short_path=True)
    query = cli.say("demo.query")
    heading("recall", query=query)
    cli.print_lines(
        f"  {cli.quote(hit.message)}" for hit in cli.soul.search.messages(query, 2) if hit.relevant
    )
