"""Installing into agent hosts, and the commands that those hosts run."""

from __future__ import annotations

import sys
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from typing import Any

import click

from soulkeep import api
from soulkeep.api.settings import HOSTS
from soulkeep.cli.context import CliContext, Command


@click.command(cls=Command)
@click.argument("hosts", nargs=-1, type=click.Choice(HOSTS))
@click.option("--auto-extract/--no-auto-extract", default=None, help="Learn facts after each conversation.")
@click.option("--schedule/--no-schedule", default=True, help="Run `soul daily` at night and twice by day.")
@click.option("--deliver-to", metavar="CHANNEL:ID", help="Where OpenClaw or Hermes sends you its messages.")
@click.option("--use-host-model", is_flag=True, help="Use OpenClaw's model where soulkeep needs one.")
@click.option("--preview", is_flag=True, help="Show what would change, and change nothing.")
@click.option("--yes", is_flag=True, help="Do not ask.")
def install(cli: CliContext, preview: bool, yes: bool, **given: Any) -> None:
    """Set soulkeep up inside your agents: skills, tone, MCP and the scheduled job.

    With no host named, every one that is found.
    """
    soul, options = cli.soul, api.hosts.InstallOptions(**given)
    plans = soul.hosts.plan(options)
    is_undecided = options.auto_extract is None and not soul.settings.is_set("auto_extract")
    if is_undecided and cli.can_ask and not (yes or preview):
        wanted = cli.agrees(cli.say("hosts.ask_extract"), flag="--auto-extract")
        plans = soul.hosts.plan(options := replace(options, auto_extract=wanted))
    if preview:
        cli.show(plans, _plan_lines(cli, plans))
        return
    cli.print_lines(_plan_lines(cli, plans))
    cli.confirm(cli.say("hosts.go_on"), answered=yes or not any(plan.changes for plan in plans))
    done = soul.hosts.install(options)
    keys = {one.host: one.installed_key for one in done if one.changes}
    cli.show(done, (cli.say(f"hosts.{key}", host=host) for host, key in keys.items()))
    for problem in dict.fromkeys(problem for one in done for problem in one.problems):
        cli.warn(problem)
    if keys and not soul.hosts.can_deliver():
        cli.print(cli.say("hosts.nobody_to_tell"))
    if (protection := soul.protection.status()).protected and not protection.keyring:
        cli.warn(cli.say("safety.nightly"))


def _plan_lines(cli: CliContext, plans: list[api.hosts.HostChanges]) -> Iterator[str]:
    for plan in plans:
        yield cli.say("hosts.will_change" if plan.changes else "hosts.up_to_date", host=plan.host)
        for change in plan.changes:
            purpose = cli.say(f"hosts.purposes.{change.purpose}")
            yield "  " + cli.say("archive.claim", label=purpose, value=change.shown())


@click.command(cls=Command)
@click.argument("hosts", nargs=-1, type=click.Choice(HOSTS))
@click.option("--yes", is_flag=True, hidden=True)  # it asks nothing, but scripts pass this to both commands
def uninstall(cli: CliContext, hosts: tuple[str, ...], yes: bool) -> None:
    """Take back all that `soul install` changed. Your data, and the edits that you accepted, stay."""
    done = cli.soul.hosts.uninstall(hosts)
    lines = [
        cli.say(
            "hosts.uninstalled_but" if one.left else "hosts.uninstalled",
            host=one.host,
            count=len(one.changes),
            home=cli.soul.settings.paths().home,
            left="; ".join(one.left),
        )
        for one in done
        if not one.problems
    ]
    cli.show(done, lines if done else cli.say("hosts.not_installed"))
    for problem in (problem for one in done for problem in one.problems):
        cli.warn(problem)
    if any(one.problems for one in done):
        sys.exit(1)


@click.command(hidden=True, cls=Command)
@click.argument("moment", type=click.Choice(["start", "end"]))
@click.argument("payload", nargs=-1)
def hook(cli: CliContext, moment: str, payload: tuple[str, ...]) -> None:
    """The hook that release 1.0 installed. It never fails, so that the host goes on."""
    with suppress(Exception):
        if payload:  # Codex's `notify` comes with every turn
            cli.soul.hooks.catch_up()
        elif text := cli.soul.hooks.run(moment):
            cli.print(text)


@click.command(cls=Command)
@click.option(
    "--background", is_flag=True, help="Nobody reads the output, so undeliverable messages keep waiting."
)
def daily(cli: CliContext, background: bool) -> None:
    """The scheduled job: learn, score, observe, apply retention, and deliver what is due.

    It prints nothing when there is nothing to say.
    """
    done = cli.soul.daily.run(heard=not background)
    cli.show(done, "\n\n".join(done.messages) or ())
    for failure in done.failures:
        cli.warn(f"{failure.step}: {failure.reason}")
    if done.failures:
        sys.exit(1)


@click.command(cls=Command)
def mcp(cli: CliContext) -> None:
    """Serve soulkeep's tools to an agent over standard input and output."""
    from soulkeep.mcp.server import build_server

    # A host starts this with each conversation, which is the moment to catch up on a missed night.
    api.Soul().hooks.catch_up()
    build_server(cli.access_key).run()
