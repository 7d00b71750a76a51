"""Making, configuring and checking the home."""

import json
import sys
from typing import Any

import click

from soulkeep.cli.context import CliContext, Command


@click.command(hidden=True, cls=Command)
def init(cli: CliContext) -> None:
    """Make the data folder. No command needs this; it is here for those who come from soul-archive."""
    home = cli.soul.open()
    cli.show({"home": str(home)}, cli.say("core.ready", path=home))


@click.command(cls=Command)
@click.argument("name", required=False)
@click.argument("value", required=False)
@click.option("--reset", is_flag=True, help="Put the setting back to its default.")
def config(cli: CliContext, name: str | None, value: str | None, reset: bool) -> None:
    """Show all settings, show NAME, or set it to VALUE."""
    settings = cli.soul.settings
    group = {key: found for key, found in settings.values().items() if not name or key.startswith(f"{name}.")}
    if name is None or (group and value is None and not reset):
        rows = [f"{key:52}{_text(found)}" for key, found in group.items()]
        cli.show(group, [str(settings.paths().config), "", *rows])
        return
    if value is not None or reset:
        settings.update({name: None if value is None else settings.parse(name, value)})
    cli.show({name: settings.get(name)}, f"{name} = {_text(settings.get(name))}")


def _text(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False)


@click.command(cls=Command)
@click.option("--rebuild", is_flag=True, help="First rebuild everything that is derived from the messages.")
def doctor(cli: CliContext, rebuild: bool) -> None:
    """Check the store, the settings and the links to your agents, and say how to mend what is wrong."""
    if rebuild:
        with cli.progress("learn.steps.analysing") as bar:
            cli.soul.health.rebuild(bar)
        cli.print(cli.say("doctor.rebuilt"))
    found = cli.soul.health.checks()
    is_well = all(check.ok for check in found)
    cli.show({"ok": is_well, "checks": found}, (f"{'✓' if c.ok else '✗'} {c.text}" for c in found))
    if not is_well:
        sys.exit(1)
