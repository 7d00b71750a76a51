from pathlib import Path

import click

from soulkeep import words
from soulkeep.api import Soul
from soulkeep.cli.context import CliContext, Command
from soulkeep.errors import UsageError

no_browser_option = click.option("--no-browser", is_flag=True, help="Only print the address.")


@click.command("ui", cls=Command)
@click.option("--port", type=click.IntRange(0, 65535), default=0, help="By default, any free one.")
@no_browser_option
def command(cli: CliContext, port: int, no_browser: bool) -> None:
    """Open the app in your browser: your portrait, imports, decisions, search and conversation."""
    if cli.for_agent:
        raise UsageError("web_app.not_for_agents")
    soul = Soul(passphrase=cli.access_key, warn=cli.warn)
    if not soul.protection.status().protected:  # else the page asks for the passphrase first
        soul.open()
    run_app(cli, port=port, browse=not no_browser)


def run_app(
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
