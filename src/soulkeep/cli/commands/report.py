import webbrowser
from pathlib import Path

import click

from soulkeep.cli.context import CliContext, Command
from soulkeep.web.report import write_report


@click.command("report", cls=Command)
@click.option(
    "-o",
    "--output",
    "target",
    type=click.Path(path_type=Path),
    default="soul-report.html",
    show_default=True,
    metavar="FILE",
    help="Where to write it: anywhere but the data folder.",
)
@click.option("--share", is_flag=True, help="Leave out quotes, other people and identifying facts.")
@click.option("--open", "opens", is_flag=True, help="Open it in your browser.")
def command(cli: CliContext, target: Path, share: bool, opens: bool) -> None:
    """Write your portrait as one HTML file, which works offline and prints well."""
    path = target.expanduser().absolute()
    size = write_report(cli.soul, path, share=share)
    written = cli.say("web.written", path=path, kilobytes=size // 1000)
    cli.show({"path": path, "bytes": size, "share": share}, written)
    cli.warn(cli.say("web.plaintext_shared" if share else "web.plaintext"))
    if opens:
        webbrowser.open(path.as_uri())
