import click

from soulkeep.cli.door import Door, with_door
from soulkeep.language.printable import one_line
from soulkeep.store import chats
from soulkeep.store.chats import Source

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
    found = chats.sources(door.keep.db)
    with_agents = [source for source in found if not source.personal]
    left_out = 0 if everything else max(0, len(with_agents) - _WITH_AGENTS_SHOWN)
    shown = [*with_agents[left_out:], *(source for source in found if source.personal)]
    closing = [door.say("safety.sources.more", count=left_out)] if left_out else []
    closing += ["", door.say("safety.sources.hint")] if found else [door.say("core.no_messages")]
    door.show(found, lambda: [*(_line(door, source) for source in shown), *closing])


@command.command("set")
@click.argument("source_id", metavar="ID")
@click.option("--share/--no-share", default=None, help="Whether your agent and remote models may read it.")
@with_door
def set_(door: Door, source_id: str, share: bool | None) -> None:
    """Share a chat with your agent, or make it private."""
    from soulkeep.api import sources

    changed = sources.change(door.keep, source_id, share=share)
    door.show(changed, _line(door, changed))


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
