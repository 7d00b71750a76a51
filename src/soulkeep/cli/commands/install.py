from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import click

from soulkeep.api.hosts import HOSTS, HostChanges, InstallOptions
from soulkeep.cli.context import CliContext, Command


@click.command("install", cls=Command)
@click.argument("hosts", nargs=-1, type=click.Choice(HOSTS))
@click.option("--auto-extract/--no-auto-extract", default=None, help="Learn facts after each conversation.")
@click.option("--schedule/--no-schedule", default=True, help="Run `soul daily` at night and twice by day.")
@click.option("--deliver-to", metavar="CHANNEL:ID", help="Where OpenClaw or Hermes sends you its messages.")
@click.option("--use-host-model", is_flag=True, help="Use OpenClaw's model where soulkeep needs one.")
@click.option("--preview", is_flag=True, help="Show what would change, and change nothing.")
@click.option("--yes", is_flag=True, help="Do not ask.")
def command(cli: CliContext, preview: bool, yes: bool, **given: Any) -> None:
    """Set soulkeep up inside your agents: skills, tone, MCP and the scheduled job.

    With no host named, every one that is found.
    """
    soul, options = cli.soul, InstallOptions(**given)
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


def _plan_lines(cli: CliContext, plans: list[HostChanges]) -> Iterator[str]:
    for plan in plans:
        yield cli.say("hosts.will_change" if plan.changes else "hosts.up_to_date", host=plan.host)
        for change in plan.changes:
            purpose = cli.say(f"hosts.purposes.{change.purpose}")
            yield "  " + cli.say("archive.claim", label=purpose, value=change.shown())
