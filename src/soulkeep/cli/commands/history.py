"""The learned messages, their sources, and the evidence behind an id."""

from __future__ import annotations

import sys
from collections.abc import Iterable, Iterator

import click

from soulkeep import api
from soulkeep.cli.claim_lines import described
from soulkeep.cli.context import CliContext, Command, Group
from soulkeep.printable import one_line

_QUOTES_SHOWN = 20
_WITH_AGENTS_SHOWN = 10


@click.command(cls=Command)
@click.option("--mine", is_flag=True, help="Only your own messages.")
@click.option("--last", type=click.IntRange(min=1), metavar="N", help="Only the newest N.")
def messages(cli: CliContext, mine: bool, last: int | None) -> None:
    """List the messages that have been learned, in time order."""
    found = cli.soul.history.messages(mine=mine, last=last)
    if cli.as_json:
        _stream_json(found)
    elif not cli.print_lines(map(cli.quote, found)):
        cli.print(cli.why_no_messages())


def _stream_json(found: Iterable[api.history.Message]) -> None:
    sys.stdout.write("[")
    for position, message in enumerate(found):
        sys.stdout.write((",\n" if position else "") + api.to_json_text(message))
    sys.stdout.write("]\n")


@click.command(cls=Command)
@click.argument("item", metavar="ID")
def why(cli: CliContext, item: str) -> None:
    """Quote the messages behind a fact, a proposal, a change of rate or any other id."""
    found = cli.soul.history.why(item.strip())
    cli.show(found, _explanation_lines(cli, found))


def _explanation_lines(cli: CliContext, found: api.history.Explanation) -> Iterator[str]:
    if claim := found.claim:
        yield described(cli, claim)
        origin = cli.say(f"fields.origins.{claim.origin}")
        yield cli.say("archive.basis", origin=origin, confidence=claim.confidence)
        if cues := claim.detail.get("cues"):
            yield cli.say("archive.cues", **cues)
        elif {"count", "of"} <= claim.detail.keys() and claim.key != "examples":
            yield cli.say("archive.seen_in", count=claim.detail["count"], of=claim.detail["of"])
        yield ""
    for message in found.evidence[:_QUOTES_SHOWN]:
        yield cli.quote(message, 600)
    if len(found.evidence) > _QUOTES_SHOWN:
        yield cli.say("archive.more_quotes", count=len(found.evidence) - _QUOTES_SHOWN)
    if not found.evidence:
        yield cli.say("archive.no_quotes")


@click.group(cls=Group)
@click.option(
    "--all", "everything", is_flag=True, help="Every conversation with an agent, not only the latest."
)
def sources(cli: CliContext, everything: bool) -> None:
    """List the chats that were learned: who you are in each, and whether your agent can read it."""
    found = cli.soul.sources.list()
    with_agents = [source for source in found if not source.personal]
    left_out = 0 if everything else max(0, len(with_agents) - _WITH_AGENTS_SHOWN)
    shown = [*with_agents[left_out:], *(source for source in found if source.personal)]
    closing = [cli.say("safety.sources.more", count=left_out)] if left_out else []
    closing += ["", cli.say("safety.sources.hint")] if found else [cli.why_no_messages()]
    cli.show(found, [*(_source_line(cli, source) for source in shown), *closing])


@sources.command("set")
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
    cli.show(changed, _source_line(cli, changed))


@sources.command()
@click.argument("source_id", metavar="ID")
def remove(cli: CliContext, source_id: str) -> None:
    """Undo an import. It can be learned again."""
    gone = cli.soul.sources.remove(source_id)
    count = cli.say("safety.messages", count=gone.messages)
    cli.show(gone, cli.say("safety.sources.removed", title=one_line(gone.title), messages=count))


def _source_line(cli: CliContext, source: api.sources.Source) -> str:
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
