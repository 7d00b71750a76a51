from collections.abc import Iterator
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING

import click

from soulkeep.cli.door import Door, with_door

if TYPE_CHECKING:
    from soulkeep.api.forge import Entry, Proposal, Reflection


_file_option = click.option("--file", type=click.Path(path_type=Path), help="Another file, such as USER.md.")


@click.group("forge", invoke_without_command=True)
@with_door
def command(door: Door) -> None:
    """Turn what you keep telling your agent into edits to its SOUL.md."""
    if click.get_current_context().invoked_subcommand is None:
        status = door.soul.forge.status()
        noticed = status.last_pass
        lines = [door.say("forge.shown.last_pass", day=noticed["time"][:10], **noticed)] if noticed else []
        lines.append(door.say("forge.shown.status", waiting=status.waiting))
        door.show(status, lambda: lines)


@command.command("reflect")
@with_door
def reflect_command(door: Door) -> None:
    """Show your patterns, and the lines of SOUL.md that they contradict."""

    found = door.soul.forge.reflect()
    door.show(found, lambda: _reflection_lines(door, found))


@command.command("propose")
@with_door
def propose_command(door: Door) -> None:
    """List proposed edits. Nothing is written."""

    found = door.soul.forge.propose()
    if door.as_json:
        door.print_json(found)
        return
    for proposal in found:
        show_proposal(door, proposal)
        door.print()
    door.print(door.say("forge.shown.to_decide" if found else "forge.shown.no_proposals"))


@command.command("review")
@with_door
def review_command(door: Door) -> None:
    """Accept, reject or edit each proposal in turn."""

    found, decided, flag = door.soul.forge.propose(), [], "soul forge accept ID"
    for proposal in found:
        show_proposal(door, proposal)
        answer = door.ask(door.say("forge.shown.question"), flag=flag, choices=tuple("aresq"), default="s")
        if answer == "q":
            break
        if answer == "r":
            decided.append(door.soul.forge.reject(proposal.id))
        elif answer != "s":
            question = door.say("forge.shown.new_text")
            text = door.ask(question, flag=flag, default=proposal.proposed) if answer == "e" else None
            decided.append(door.soul.forge.accept(proposal.id, text))
            door.print(door.say("forge.shown.accepted", path=proposal.file))
        door.print()
    door.show(decided, lambda: [] if found else [door.say("forge.shown.no_proposals")])


@command.command("accept")
@click.argument("item", metavar="ID")
@click.option("--text", help="Write this in place of the proposed line.")
@with_door
def accept_command(door: Door, item: str, text: str | None) -> None:
    """Write one proposal to its file."""

    proposal = door.soul.forge.accept(item, text)
    door.show(proposal, door.say("forge.shown.accepted", path=proposal.file))


@command.command("reject")
@click.argument("item", metavar="ID")
@with_door
def reject_command(door: Door, item: str) -> None:
    """Turn a proposal down."""

    door.show(door.soul.forge.reject(item), door.say("forge.shown.rejected"))


@command.command("undo")
@with_door
def undo_command(door: Door) -> None:
    """Take back the latest accept or restore."""

    version = door.soul.forge.undo()
    door.show(version, door.say("forge.shown.undone", path=version.file))


@command.command("restore")
@click.argument("when", nargs=-1, required=True)
@_file_option
@with_door
def restore_command(door: Door, when: tuple[str, ...], file: Path | None) -> None:
    """Go back to a version (v3, baseline) or a date (2026-03-01, last week)."""

    version = door.soul.forge.restore(" ".join(when), file)
    door.show(version, door.say("forge.shown.restored", path=version.file))


@command.command("diff")
@click.argument("when", nargs=-1)
@_file_option
@with_door
def diff_command(door: Door, when: tuple[str, ...], file: Path | None) -> None:
    """Show what has changed since a version or date; by default, since the baseline."""

    text = door.soul.forge.diff(" ".join(when), file)
    door.show({"diff": text}, text or door.say("forge.shown.no_difference"))


@command.command("timeline")
@_file_option
@with_door
def timeline_command(door: Door, file: Path | None) -> None:
    """List every version, and whether each change helped."""

    entries = door.soul.forge.timeline(file)
    door.show(entries, lambda: _timeline_lines(door, entries))


def show_proposal(door: Door, proposal: "Proposal", *, short_path: bool = False) -> None:
    door.print(f"{proposal.id}  {Path(proposal.file).name if short_path else proposal.file}", bold=True)
    if proposal.current is not None:
        door.print(f"  {door.say('forge.shown.current')} {proposal.current}", fg="red")
    door.print(f"  {door.say('forge.shown.proposed')} {proposal.proposed}", fg="green")
    door.print(f"  {door.say('forge.shown.reason')} {proposal.reason}")


def _reflection_lines(door: Door, found: "Reflection") -> Iterator[str]:
    if not found.insights:
        yield door.say("forge.shown.nothing_yet", count=found.messages)
        return
    for signal in dict.fromkeys(insight.signal for insight in found.insights):
        yield door.say(f"forge.signals.{signal}")
        yield from (f"  {item.text}  [{item.id}]" for item in found.insights if item.signal == signal)
    yield ""
    yield door.say("forge.shown.to_propose")


def _timeline_lines(door: Door, entries: "list[Entry]") -> Iterator[str]:
    if not entries:
        yield door.say("forge.shown.no_versions")
    for entry in entries:
        when = datetime.fromisoformat(entry.time).astimezone(door.soul.zone)
        undone = f" ({door.say('forge.shown.taken_back')})" if entry.undone else ""
        cause = door.say(f"forge.causes.{entry.cause}")
        yield f"{entry.version}  {when:%Y-%m-%d %H:%M}  {Path(entry.file).name}  {cause}{undone}"
        yield from (f"    − {line}" for line in entry.removed)
        yield from (f"    + {line}" for line in entry.added)
        if entry.reason:
            yield f"    {entry.reason}"
        if effect := entry.effect:
            verdict = door.say(f"forge.effects.{effect.verdict}")
            yield f"    {door.say('forge.effects.counts', **vars(effect))} {verdict}"
