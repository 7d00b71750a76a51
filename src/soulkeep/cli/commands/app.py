"""Opening the app, on the person's own home or on an invented one."""

import shlex
from pathlib import Path
from tempfile import TemporaryDirectory

import click

from soulkeep import api, words
from soulkeep.cli import first_portrait
from soulkeep.cli.commands.forge import show_proposal
from soulkeep.cli.context import CliContext, Command
from soulkeep.errors import UsageError

_no_browser_option = click.option("--no-browser", is_flag=True, help="Only print the address.")


@click.command(cls=Command)
@click.option("--port", type=click.IntRange(0, 65535), default=0, help="By default, any free one.")
@_no_browser_option
def ui(cli: CliContext, port: int, no_browser: bool) -> None:
    """Open the app in your browser: your portrait, imports, decisions, search and conversation."""
    if cli.for_agent:
        raise UsageError("web_app.not_for_agents")
    soul = api.Soul(passphrase=cli.access_key, warn=cli.warn)
    if not soul.protection.status().protected:  # else the page asks for the passphrase first
        soul.open()
    _run_app(cli, port=port, browse=not no_browser)


def _run_app(
    cli: CliContext, *, port: int = 0, browse: bool, home: Path | None = None, workspace: Path | None = None
) -> None:
    from soulkeep.web.app.server import serve
    from soulkeep.web.app.session import Session

    def announce(url: str) -> None:
        cli.show({"url": url}, words.say(session.language, "web_app.serving", url=url))

    if cli.access_key:
        cli.warn(words.say(cli.language, "core.access_key_warning"))
    session = Session(home, workspace=workspace, passphrase=cli.access_key)
    serve(session, port=port, browse=browse, announce=announce)


@click.command(cls=Command)
@click.option("--language", type=click.Choice(["en", "zh"]), help="By default, that of your locale.")
@click.option(
    "--keep",
    "kept",
    type=click.Path(path_type=Path, file_okay=False),
    metavar="FOLDER",
    help="Leave it there to explore.",
)
@click.option("--ui", "in_app", is_flag=True, help="Open it in your browser.")
@_no_browser_option
def demo(cli: CliContext, language: str | None, kept: Path | None, in_app: bool, no_browser: bool) -> None:
    """See soulkeep work on an invented history. Your own data is never touched."""
    from soulkeep.api.demo import make_demo

    with TemporaryDirectory(prefix="soul-demo-") as throwaway:
        home, workspace = make_demo(kept or Path(throwaway), language or cli.language)
        soul = api.Soul(home, workspace=workspace)
        with cli.using(soul):
            if in_app:
                soul.forge.propose()
            elif cli.as_json:
                cli.print_json({"syncrate": soul.rapport.status(), "facts": soul.portrait.facts()})
            else:
                _tour(cli)
                cli.print()
                cli.print(cli.say("demo.kept" if kept else "demo.closing", home=shlex.quote(str(home))))
        if in_app:
            _run_app(cli, browse=not no_browser, home=home, workspace=workspace)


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
