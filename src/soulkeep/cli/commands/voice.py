from pathlib import Path
from typing import TYPE_CHECKING

import click

from soulkeep.cli.context import CliContext, pass_cli

if TYPE_CHECKING:
    from soulkeep.api.portrait import Recording


@click.group("voice", invoke_without_command=True)
@pass_cli
def command(cli: CliContext) -> None:
    """List or add recordings of your voice. `soul forget ID` erases one."""
    if click.get_current_context().invoked_subcommand is None:
        found = cli.soul.portrait.recordings()
        cli.show(found, lambda: [_line(cli, item) for item in found] or [cli.say("archive.voice.none")])


@command.command()
@click.argument("file", type=click.Path(path_type=Path))
@pass_cli
def add(cli: CliContext, file: Path) -> None:
    """Measure pitch, pace and pauses from a WAV, FLAC, Ogg or MP3 file, and keep it in the store."""

    recording = cli.soul.portrait.add_recording(file.expanduser())
    cli.show(recording, _line(cli, recording))


def _line(cli: CliContext, recording: "Recording") -> str:
    measures = cli.say("archive.voice.measures", **recording.measures) if recording.measures else ""
    return f"{recording.id}  {recording.name}  {measures}"
