"""The questions and output of `soul learn --deep`."""

from dataclasses import asdict

from soulkeep.cli.context import CliContext


def study_with_model(cli: CliContext, most_tokens: int | None) -> None:
    left = cli.soul.study.estimate(most_tokens)
    if not left.packets:
        cli.print(cli.say("study.nothing_new"))
        return
    cli.print(cli.say("study.deep_estimate", tokens=left.tokens, cap=left.cap))
    cli.confirm(cli.say("study.go_on"), answered=not cli.can_ask)
    with cli.progress("study.reading") as bar:
        run = cli.soul.study.run(most_tokens, bar)
    cli.print(cli.say("study.taken", **asdict(run)) + cli.say("study.tokens_used", tokens=run.tokens))
    if run.unread:
        cli.warn(cli.say("study.unread", count=run.unread))
    if not run.finished:
        cli.warn(cli.say("study.capped"))
