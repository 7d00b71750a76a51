from pathlib import Path

import click

from soulkeep.api.portrait import Recording
from soulkeep.cli.context import CliContext, Group


@click.group("voice", cls=Group)
def command(cli: CliContext) -> None:
    """List or add recordings of your voice. `soul forget ID` erases one."""
    found = cli.soul.portrait.recordings()
    cli.show(found, (_line(cli, item) for item in found), empty="archive.voice.none")


@command.command()
@click.argument("file", type=click.Path(path_type=Path))
def add(cli: CliContext, file: Path) -> None:
    """Measure pitch, pace and pauses from a WAV, FLAC, Ogg or MP3 file, and keep it in the store."""
    recording = cli.soul.portrait.add_recording(file.expanduser())
    cli.show(recording, _line(cli, recording))


def _line(cli: CliContext, recording: Recording) -> str:
    measures = cli.say("archive.voice.measures", **recording.measures) if recording.measures else ""
    return f"{recording.id}  {recording.name}  {measures}"
