import json
from typing import Any

import click

from soulkeep.cli.context import CliContext, Command


@click.command("config", cls=Command)
@click.argument("name", required=False)
@click.argument("value", required=False)
@click.option("--reset", is_flag=True, help="Put the setting back to its default.")
def command(cli: CliContext, name: str | None, value: str | None, reset: bool) -> None:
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
