import click

from soulkeep.cli.context import CliContext, Command


@click.command("interview", cls=Command)
@click.option(
    "--questions", "most", type=click.IntRange(min=1), default=8, metavar="N", help="How many to ask."
)
def command(cli: CliContext, most: int) -> None:
    """Answer a few questions about what the portrait lacks. With no terminal, list them."""
    wanted = cli.soul.portrait.questions()[:most]
    if not wanted:
        cli.show([], cli.say("archive.interview.nothing"))
    elif cli.as_json or not cli.can_ask:
        lines = [f"{key}: {question}" for key, question in wanted]
        cli.show(wanted, [*lines, cli.say("archive.interview.flags")])
    else:
        cli.print(cli.say("archive.interview.opening"))
        added = 0
        for key, question in wanted:
            answer = cli.ask(question, flag="soul facts add", default="")
            added += len(cli.soul.portrait.answer(key, answer))
        cli.print(cli.say("archive.interview.closing", count=added))
