import shlex
from pathlib import Path

import click

from soulkeep.api import Soul
from soulkeep.cli.commands.ui import no_browser_option, run_app
from soulkeep.cli.door import Door, with_door


@click.command("demo")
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
@with_door
def command(door: Door, language: str | None, kept: Path | None, ui: bool, no_browser: bool) -> None:
    """See soulkeep work on an invented history. Your own data is never touched."""
    from tempfile import TemporaryDirectory

    from soulkeep.api.demo import make_demo

    with TemporaryDirectory(prefix="soul-demo-") as throwaway:
        home, workspace = make_demo(kept or Path(throwaway), language or door.language)
        soul = Soul(home, workspace=workspace)
        with door.using(soul):
            if ui:
                soul.forge.propose()
            elif door.as_json:
                door.print_json({"syncrate": soul.rapport.status(), "facts": soul.portrait.facts()})
            else:
                _tour(door)
                door.print()
                door.print(door.say("demo.kept" if kept else "demo.closing", home=shlex.quote(str(home))))
        if ui:
            run_app(door, browse=not no_browser, home=home, workspace=workspace)


def _tour(door: Door) -> None:
    from soulkeep.cli import first_portrait
    from soulkeep.cli.commands.forge import show_proposal

    def heading(key: str, **values: str) -> None:
        door.print()
        door.print(door.say(f"demo.{key}", **values), bold=True)

    door.print(door.say("demo.opening"))
    first_portrait.show(door, next_steps=False)
    for claim in door.soul.portrait.by_key()["location"]:
        heading("evidence", id=claim.id)
        for message in door.soul.history.quotes(claim.id):
            door.print(f"  {door.quote(message)}")
    heading("forge")
    for proposal in door.soul.forge.propose():
        if proposal.kind != "fact":
            show_proposal(door, proposal, short_path=True)
    query = door.say("demo.query")
    heading("recall", query=query)
    for hit in door.soul.search.messages(query, 2):
        if hit.relevant:
            door.print(f"  {door.quote(hit.message)}")
