from pathlib import Path

import click

from soulkeep.cli.door import Door, with_door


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
@with_door
def command(door: Door, target: Path, share: bool, opens: bool) -> None:
    """Write your portrait as one HTML file, which works offline and prints well."""
    from soulkeep.web.report import write_report

    path = target.expanduser().absolute()
    size = write_report(door.soul, path, share=share)
    door.show(
        {"path": path, "bytes": size, "share": share},
        door.say("web.written", path=path, kilobytes=size // 1000),
    )
    door.warn(door.say("web.plaintext_shared" if share else "web.plaintext"))
    if opens:
        import webbrowser

        webbrowser.open(path.as_uri())
