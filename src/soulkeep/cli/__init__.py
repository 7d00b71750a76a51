"""The `soul` command."""

import os
import sys
from importlib import import_module
from pathlib import Path

import click

from soulkeep import words
from soulkeep.api.settings import default_language
from soulkeep.cli.help import translated, write_overview

_COMMANDS = Path(__file__).with_name("commands")


class _Commands(click.Group):
    """Each module in `commands/` is one command, imported only when it is asked for."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return sorted(path.stem for path in _COMMANDS.glob("[a-z]*.py"))

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if not (cmd_name.isalpha() and (_COMMANDS / f"{cmd_name}.py").is_file()):
            return None
        command: click.Command = import_module(f"soulkeep.cli.commands.{cmd_name}").command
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
