"""The questions and output of `soul learn --deep`."""

from dataclasses import asdict

from soulkeep.cli.door import Door


def read_deeply(door: Door, most_tokens: int | None) -> None:
    left = door.soul.study.estimate(most_tokens)
    if not left.packets:
        door.print(door.say("study.nothing_new"))
        return
    door.print(door.say("study.deep_estimate", tokens=left.tokens, cap=left.cap))
    door.confirm(door.say("study.go_on"), answered=not door.can_ask)
    with door.progress("study.reading") as bar:
        run = door.soul.study.run(most_tokens, bar)
    door.print(door.say("study.taken", **asdict(run)) + door.say("study.tokens_used", tokens=run.tokens))
    if run.unread:
        door.warn(door.say("study.unread", count=run.unread))
    if not run.finished:
        door.warn(door.say("study.capped"))
