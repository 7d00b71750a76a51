from pathlib import Path

import click

from soulkeep.cli.context import CliContext, pass_cli


@click.command("report")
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
@pass_cli
def command(cli: CliContext, target: Path, share: bool, opens: bool) -> None:
    """Write your portrait as one HTML file, which works offline and prints well."""
    from soulkeep.web.report import write_report

    path = target.expanduser().absolute()
    size = write_report(cli.soul, path, share=share)
    cli.show(
        {"path": path, "bytes": size, "share": share},
        cli.say("web.written", path=path, kilobytes=size // 1000),
    )
    cli.warn(cli.say("web.plaintext_shared" if share else "web.plaintext"))
    if opens:
        import webbrowser

        webbrowser.open(path.as_uri())
