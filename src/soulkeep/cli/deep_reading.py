"""The terminal's side of `soul learn --deep`."""

from dataclasses import asdict

from soulkeep.cli.door import Door
from soulkeep.cli.progress_bar import ProgressBar
from soulkeep.errors import SoulError
from soulkeep.model import configured_model, restrict_if_remote
from soulkeep.study import packets, reading


def read_deeply(door: Door, most_tokens: int | None) -> None:
    cap = most_tokens or int(door.keep.config["model.runTokens"])
    model = configured_model(door.keep, cap=cap)
    if model is None:
        raise SoulError("study.no_model")
    restrict_if_remote(door.keep)
    left = packets.estimate(door.keep)
    if not left.packets:
        door.print(door.say("study.nothing_new"))
        return
    door.print(door.say("study.deep_estimate", tokens=left.tokens, cap=cap))
    door.confirm(door.say("study.go_on"), answered=not door.can_ask)
    bar = ProgressBar(lambda step: door.say("study.reading"))
    try:
        run = reading.read(door.keep, model, bar)
    finally:
        bar.clear()
    door.print(door.say("study.taken", **asdict(run)) + door.say("study.tokens_used", tokens=run.tokens))
    if run.unread:
        door.warn(door.say("study.unread", count=run.unread))
    if not run.finished:
        door.warn(door.say("study.capped"))
