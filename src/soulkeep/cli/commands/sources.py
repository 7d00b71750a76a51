import click

from soulkeep.api.sources import Source
from soulkeep.cli.door import Door, with_door
from soulkeep.language.printable import one_line

_WITH_AGENTS_SHOWN = 10


@click.group("sources", invoke_without_command=True)
@click.option(
    "--all", "everything", is_flag=True, help="Every conversation with an agent, not only the latest."
)
@with_door
def command(door: Door, everything: bool) -> None:
    """List the chats that were learned: who you are in each, and whether your agent can read it."""
    if click.get_current_context().invoked_subcommand:
        return
    found = door.soul.sources.list()
    with_agents = [source for source in found if not source.personal]
    left_out = 0 if everything else max(0, len(with_agents) - _WITH_AGENTS_SHOWN)
    shown = [*with_agents[left_out:], *(source for source in found if source.personal)]
    closing = [door.say("safety.sources.more", count=left_out)] if left_out else []
    closing += ["", door.say("safety.sources.hint")] if found else [door.why_no_messages()]
    door.show(found, lambda: [*(_line(door, source) for source in shown), *closing])


@command.command("set")
@click.argument("source_id", metavar="ID")
@click.option("--me", metavar="NAME", help="Your name or sender id in this chat. Empty if you are not in it.")
@click.option(
    "--date-order",
    type=click.Choice(["dmy", "mdy"], case_sensitive=False),
    help="How to read 03/04/24. The stored messages are dated again.",
)
@click.option("--share/--no-share", default=None, help="Whether your agent and remote models may read it.")
@with_door
def set_(door: Door, source_id: str, me: str | None, date_order: str | None, share: bool | None) -> None:
    """Correct a source, or share it with your agent."""

    changed = door.soul.sources.change(source_id, me=me, date_order=date_order, share=share)
    door.show(changed, _line(door, changed))


@command.command()
@click.argument("source_id", metavar="ID")
@with_door
def remove(door: Door, source_id: str) -> None:
    """Undo an import. It can be learned again."""

    gone = door.soul.sources.remove(source_id)
    count = door.say("safety.messages", count=gone.messages)
    door.show(gone, door.say("safety.sources.removed", title=one_line(gone.title), messages=count))


def _line(door: Door, source: Source) -> str:
    def say(key: str, **values: object) -> str:
        return door.say(f"safety.sources.{key}", **values)

    return say(
        "line",
        id=source.id,
        title=one_line(source.title, 60),
        format=source.format,
        messages=door.say("safety.messages", count=source.messages),
        days=say("days", first=source.first_day, last=source.last_day) if source.first_day else "",
        me=say("me", name=one_line(source.me, 40)) if source.me else say("no_me"),
        shared=say("shared" if source.shared else "private"),
    )
