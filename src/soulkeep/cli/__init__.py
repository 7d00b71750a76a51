"""The `soul` command."""

import os
import sys
from importlib import import_module

import click

from soulkeep import words
from soulkeep.api.settings import default_language
from soulkeep.cli.help import translated, write_overview

# Each module in `commands/`, and the commands that it defines.
_MODULES = {
    "agent": "agent",
    "app": "ui demo",
    "backups": "backup restore export",
    "chat": "chat reply",
    "facts": "facts review",
    "feel": "feel",
    "forge": "forge",
    "forget": "forget",
    "garden": "garden",
    "history": "messages why sources",
    "hosts": "install uninstall hook daily mcp",
    "learn": "learn",
    "model": "model study",
    "portrait": "status changelog interview likeness voice brief report",
    "protect": "protect",
    "recall": "recall",
    "relic": "relic",
    "rules": "rules",
    "settings": "init config doctor",
    "syncrate": "syncrate",
}
_COMMANDS = {name: module for module, names in _MODULES.items() for name in names.split()}


class _Commands(click.Group):
    """A command's module is imported only when it is asked for."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return sorted(_COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _COMMANDS:
            return None
        module = import_module(f"soulkeep.cli.commands.{_COMMANDS[cmd_name]}")
        command: click.Command = getattr(module, cmd_name)
        return translated(command, cmd_name, default_language())

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        try:
            return super().resolve_command(ctx, args)
        except click.NoSuchCommand:
            if ours := words.entry("en", "help.other_names").get(args[0]):
                raise click.UsageError(
                    words.say(default_language(), "help.is_called", name=ours), ctx
                ) from None
            raise click.NoSuchCommand(args[0], possibilities=self.list_commands(ctx), ctx=ctx) from None

    def format_help(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        language = default_language()
        page = translated(self, "soul", language)
        page.format_usage(ctx, formatter)
        page.format_help_text(ctx, formatter)
        write_overview(formatter, language)
        click.Command.format_options(page, ctx, formatter)


@click.group(
    cls=_Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110}
)
@click.version_option(package_name="soulkeep")
@click.option("--home", type=click.Path(file_okay=False), help="The data folder, in place of SOUL_HOME.")
@click.option("--for-agent", is_flag=True, hidden=True)  # here it is part of what a host is told to allow
def soul(home: str | None, for_agent: bool) -> None:
    """Get to know yourself, and let your agent know you, from the conversations you already have."""
    if home:
        os.environ["SOUL_HOME"] = home


def main() -> None:
    # Many small products: a thread pool only costs start-up time and fights other processes.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    for stream in (sys.stdin, sys.stdout, sys.stderr):
        if reconfigure := getattr(stream, "reconfigure", None):
            reconfigure(encoding="utf-8", errors="replace")
    soul(prog_name="soul")
