import click

from soulkeep.api.sources import Source
from soulkeep.cli.context import CliContext, Group
from soulkeep.printable import one_line

_WITH_AGENTS_SHOWN = 10


@click.group("sources", cls=Group)
@click.option(
    "--all", "everything", is_flag=True, help="Every conversation with an agent, not only the latest."
)
def command(cli: CliContext, everything: bool) -> None:
    """List the chats that were learned: who you are in each, and whether your agent can read it."""
    found = cli.soul.sources.list()
    with_agents = [source for source in found if not source.personal]
    left_out = 0 if everything else max(0, len(with_agents) - _WITH_AGENTS_SHOWN)
    shown = [*with_agents[left_out:], *(source for source in found if source.personal)]
    closing = [cli.say("safety.sources.more", count=left_out)] if left_out else []
    closing += ["", cli.say("safety.sources.hint")] if found else [cli.why_no_messages()]
    cli.show(found, [*(_line(cli, source) for source in shown), *closing])


@command.command("set")
@click.argument("source_id", metavar="ID")
@click.option("--me", metavar="NAME", help="Your name or sender id in this chat. Empty if you are not in it.")
@click.option(
    "--date-order",
    type=click.Choice(["dmy", "mdy"], case_sensitive=False),
    help="How to read 03/04/24. The stored messages are dated again.",
)
@click.option("--share/--no-share", default=None, help="Whether your agent and remote models may read it.")
def set_(cli: CliContext, source_id: str, me: str | None, date_order: str | None, share: bool | None) -> None:
    """Correct a source, or share it with your agent."""
    changed = cli.soul.sources.change(source_id, me=me, date_order=date_order, share=share)
    cli.show(changed, _line(cli, changed))


@command.command()
@click.argument("source_id", metavar="ID")
def remove(cli: CliContext, source_id: str) -> None:
    """Undo an import. It can be learned again."""
    gone = cli.soul.sources.remove(source_id)
    count = cli.say("safety.messages", count=gone.messages)
    cli.show(gone, cli.say("safety.sources.removed", title=one_line(gone.title), messages=count))


def _line(cli: CliContext, source: Source) -> str:
    def say(key: str, **values: object) -> str:
        return cli.say(f"safety.sources.{key}", **values)

    return say(
        "line",
        id=source.id,
        title=one_line(source.title, 60),
        format=source.format,
        messages=cli.say("safety.messages", count=source.messages),
        days=say("days", first=source.first_day, last=source.last_day) if source.first_day else "",
        me=say("me", name=one_line(source.me, 40)) if source.me else say("no_me"),
        shared=say("shared" if source.shared else "private"),
    )
