import sys

import click

from soulkeep.cli.context import CliContext, Command


@click.command("daily", cls=Command)
@click.option(
    "--background", is_flag=True, help="Nobody reads the output, so undeliverable messages keep waiting."
)
def command(cli: CliContext, background: bool) -> None:
    """The scheduled job: learn, score, observe, apply retention, and deliver what is due.

    It prints nothing when there is nothing to say.
    """
    done = cli.soul.daily.run(heard=not background)
    cli.show(done, "\n\n".join(done.messages) or ())
    for failure in done.failures:
        cli.warn(f"{failure.step}: {failure.reason}")
    if done.failures:
        sys.exit(1)
