from pathlib import Path
from typing import TYPE_CHECKING

import click

from soulkeep.cli.door import Door, with_door

if TYPE_CHECKING:
    from soulkeep.api.portrait import Recording


@click.group("voice", invoke_without_command=True)
@with_door
def command(door: Door) -> None:
    """List or add recordings of your voice. `soul forget ID` erases one."""
    if click.get_current_context().invoked_subcommand is None:
        found = door.soul.portrait.recordings()
        door.show(found, lambda: [_line(door, item) for item in found] or [door.say("archive.voice.none")])


@command.command()
@click.argument("file", type=click.Path(path_type=Path))
@with_door
def add(door: Door, file: Path) -> None:
    """Measure pitch, pace and pauses from a WAV, FLAC, Ogg or MP3 file, and keep it in the store."""

    recording = door.soul.portrait.add_recording(file.expanduser())
    door.show(recording, _line(door, recording))


def _line(door: Door, recording: "Recording") -> str:
    measures = door.say("archive.voice.measures", **recording.measures) if recording.measures else ""
    return f"{recording.id}  {recording.name}  {measures}"
