"""Help in the person's language: the grouped overview, and each command's own page."""

from copy import copy
from typing import TypeVar

import click

from soulkeep import words

AnyCommand = TypeVar("AnyCommand", bound=click.Command)


def write_overview(formatter: click.HelpFormatter, language: str) -> None:
    """The commands by purpose. None of them is imported."""
    groups = words.entry(language, "help.groups")
    width = max(len(name) for group in groups for name in group["commands"])
    for group in groups:
        with formatter.section(group["title"]):
            formatter.write_dl([(name.ljust(width), summary) for name, summary in group["commands"].items()])
    formatter.write_paragraph()
    formatter.write_text(words.say(language, "help.closing"))


def translated(command: AnyCommand, path: str, language: str) -> AnyCommand:
    """A copy of the command at `path`, such as "forge accept". What has no translation stays in English."""
    if language == "en":
        return command
    table = words.table(language, "help")
    own = table["commands"].get(path, {})
    texts = table["flags"] | own
    command = copy(command)
    command.help = own.get("about", command.help)
    if "about" in own:
        # Click shortens at a space, and Chinese has none.
        command.short_help = own["about"].partition("\n")[0]
    command.params = [copy(parameter) for parameter in command.params]
    for option in command.params:
        if isinstance(option, click.Option):
            option.help = next((texts[flag] for flag in option.opts if flag in texts), option.help)
    if isinstance(command, click.Group):
        command.commands = {
            name: translated(inner, f"{path} {name}", language) for name, inner in command.commands.items()
        }
    return command
