from dataclasses import replace
from ipaddress import ip_network

import click

from soulkeep import words
from soulkeep.api import to_json_text
from soulkeep.api.settings import default_home
from soulkeep.cli.context import CliContext, Command
from soulkeep.errors import SoulError, UsageError

_database_option = click.option(
    "--db",
    metavar="URL",
    default=lambda: str(default_home() / "garden.db"),
    help="A SQLite file, or postgresql://USER@HOST/NAME. [default: garden.db in the data folder]",
)


@click.group()
def garden() -> None:
    """Join, leave or host a Signal Garden."""


garden.command_class = Command


@garden.command("join")
@click.argument("url")
@click.option("--yes", is_flag=True, help="Join without being asked.")
def join_command(cli: CliContext, url: str, yes: bool) -> None:
    """Show what your agent would send to the Garden at URL, and join it."""
    offer = cli.soul.garden.preview(url)
    shown = "\n".join(f"  {to_json_text(example)}" for example in offer.examples)
    cli.print(cli.say("signals.what_is_sent", address=offer.url, examples=shown))
    cli.confirm(cli.say("signals.join_question"), answered=yes)
    cli.soul.garden.join(url)
    cli.show(replace(offer, joined=True), cli.say("signals.joined"))


@garden.command("leave")
def leave_command(cli: CliContext) -> None:
    """Stop sending and receiving Signals."""
    cli.soul.garden.leave()
    cli.show({"joined": False, "url": None}, cli.say("signals.left"))


@garden.command("serve")
@click.option("--port", type=click.IntRange(0, 65535), default=3000, show_default=True, metavar="N")
@click.option("--host", default="127.0.0.1", show_default=True, help="The address to listen on.")
@_database_option
@click.option(
    "--rate-limit",
    type=click.IntRange(0, 10**9),
    default=60,
    show_default=True,
    metavar="N",
    help="Signals an hour from one client. 0 turns the limit off.",
)
@click.option(
    "--trusted-proxy",
    multiple=True,
    metavar="NETWORK",
    help="Believe X-Forwarded-For from this address or network. Can be repeated.",
)
def serve_command(
    cli: CliContext, port: int, host: str, db: str, rate_limit: int, trusted_proxy: tuple[str, ...]
) -> None:
    """Host a Garden: its page and its API. Your own archive is never opened."""
    from soulkeep.garden import server

    proxies = []
    for value in trusted_proxy:
        try:
            proxies.append(ip_network(value, strict=False))
        except ValueError:
            raise UsageError("garden.bad_proxy", value=value) from None

    def announce(url: str) -> None:
        cli.show({"url": url}, words.say(cli.language, "garden.serving", url=url))

    server.serve(db, host=host, port=port, rate_limit=rate_limit, proxies=proxies, announce=announce)


@garden.command("remove")
@click.argument("ids", nargs=-1, required=True, metavar="ID...")
@_database_option
def remove_command(cli: CliContext, ids: tuple[str, ...], db: str) -> None:
    """Remove Signals from a Garden that you host, while it runs."""
    from soulkeep.garden import server

    removed = server.remove(db, [signal_id for signal_id in ids if signal_id.isascii()])
    cli.show({"removed": removed}, (words.say(cli.language, "garden.removed", id=item) for item in removed))
    if missing := [signal_id for signal_id in ids if signal_id not in removed]:
        raise SoulError("garden.not_there", ids=", ".join(missing))
