"""The terminal's side of `soul learn --deep`."""

from dataclasses import asdict

from soulkeep.archive import deep
from soulkeep.cli.door import Door
from soulkeep.cli.progress_bar import ProgressBar
from soulkeep.errors import SoulError
from soulkeep.model import configured_model, restrict_if_remote


def read_deeply(door: Door, most_tokens: int) -> None:
    model = configured_model(door.keep)
    if model is None:
        raise SoulError("archive.deep.no_model")
    restrict_if_remote(door.keep)
    tokens = deep.estimate(door.keep)
    if not tokens:
        door.print(door.say("archive.deep.nothing_new"))
        return
    door.print(door.say("archive.deep.estimate", tokens=tokens, most=most_tokens))
    door.confirm(door.say("archive.deep.go_on"), answered=not door.can_ask)
    bar = ProgressBar(lambda step: door.say("archive.deep.reading"))
    try:
        run = deep.read(door.keep, model, most_tokens, bar)
    finally:
        bar.clear()
    door.print(door.say("archive.deep.done", **asdict(run)))
    if run.malformed:
        door.warn(door.say("archive.deep.malformed", count=run.malformed))
    if not run.finished:
        door.warn(door.say("archive.deep.capped"))
