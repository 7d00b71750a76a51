from __future__ import annotations

from collections.abc import Iterator
from datetime import datetime
from pathlib import Path

import click

from soulkeep import api
from soulkeep.cli.context import CliContext, Group

_file_option = click.option("--file", type=click.Path(path_type=Path), help="Another file, such as USER.md.")


@click.group(cls=Group)
def forge(cli: CliContext) -> None:
    """Turn what you keep telling your agent into edits to its SOUL.md."""
    status = cli.soul.forge.status()
    noticed = status.last_pass
    lines = [cli.say("forge.shown.last_pass", day=noticed["time"][:10], **noticed)] if noticed else []
    lines.append(cli.say("forge.shown.status", waiting=status.waiting))
    cli.show(status, lines)


@forge.command("reflect")
def reflect_command(cli: CliContext) -> None:
    """Show your patterns, and the lines of SOUL.md that they contradict."""
    found = cli.soul.forge.reflect()
    lines = []
    for signal in dict.fromkeys(insight.signal for insight in found.insights):
        lines.append(cli.say(f"forge.signals.{signal}"))
        lines += [f"  {item.text}  [{item.id}]" for item in found.insights if item.signal == signal]
    if lines:
        cli.show(found, [*lines, "", cli.say("forge.shown.to_propose")])
    else:
        cli.show(found, cli.say("forge.shown.nothing_yet", count=found.messages))


@forge.command("propose")
def propose_command(cli: CliContext) -> None:
    """List proposed edits. Nothing is written."""
    found = cli.soul.forge.propose()
    if cli.as_json:
        cli.print_json(found)
        return
    for proposal in found:
        show_proposal(cli, proposal)
        cli.print()
    cli.print(cli.say("forge.shown.to_decide" if found else "forge.shown.no_proposals"))


@forge.command("review")
def review_command(cli: CliContext) -> None:
    """Accept, reject or edit each proposal in turn."""
    found, decided, flag = cli.soul.forge.propose(), [], "soul forge accept ID"
    for proposal in found:
        show_proposal(cli, proposal)
        answer = cli.ask(cli.say("forge.shown.question"), flag=flag, choices=tuple("aresq"), default="s")
        if answer == "q":
            break
        if answer == "r":
            decided.append(cli.soul.forge.reject(proposal.id))
        elif answer != "s":
            question = cli.say("forge.shown.new_text")
            text = cli.ask(question, flag=flag, default=proposal.proposed) if answer == "e" else None
            decided.append(cli.soul.forge.accept(proposal.id, text))
            cli.print(cli.say("forge.shown.accepted", path=proposal.file))
        cli.print()
    cli.show(decided, () if found else cli.say("forge.shown.no_proposals"))


@forge.command("accept")
@click.argument("item", metavar="ID")
@click.option("--text", help="Write this in place of the proposed line.")
def accept_command(cli: CliContext, item: str, text: str | None) -> None:
    """Write one proposal to its file."""
    proposal = cli.soul.forge.accept(item, text)
    cli.show(proposal, cli.say("forge.shown.accepted", path=proposal.file))


@forge.command("reject")
@click.argument("item", metavar="ID")
def reject_command(cli: CliContext, item: str) -> None:
    """Turn a proposal down."""
    cli.show(cli.soul.forge.reject(item), cli.say("forge.shown.rejected"))


@forge.command("undo")
def undo_command(cli: CliContext) -> None:
    """Take back the latest accept or restore."""
    version = cli.soul.forge.undo()
    cli.show(version, cli.say("forge.shown.undone", path=version.file))


@forge.command("restore")
@click.argument("when", nargs=-1, required=True)
@_file_option
def restore_command(cli: CliContext, when: tuple[str, ...], file: Path | None) -> None:
    """Go back to a version (v3, baseline) or a date (2026-03-01, last week)."""
    version = cli.soul.forge.restore(" ".join(when), file)
    cli.show(version, cli.say("forge.shown.restored", path=version.file))


@forge.command("diff")
@click.argument("when", nargs=-1)
@_file_option
def diff_command(cli: CliContext, when: tuple[str, ...], file: Path | None) -> None:
    """Show what has changed since a version or date; by default, since the baseline."""
    text = cli.soul.forge.diff(" ".join(when), file)
    cli.show({"diff": text}, text or cli.say("forge.shown.no_difference"))


@forge.command("timeline")
@_file_option
def timeline_command(cli: CliContext, file: Path | None) -> None:
    """List every version, and whether each change helped."""
    entries = cli.soul.forge.timeline(file)
    cli.show(entries, _timeline_lines(cli, entries), empty="forge.shown.no_versions")


def show_proposal(cli: CliContext, proposal: api.forge.Proposal, *, short_path: bool = False) -> None:
    cli.print(f"{proposal.id}  {Path(proposal.file).name if short_path else proposal.file}", bold=True)
    if proposal.current is not None:
        cli.print(f"  {cli.say('forge.shown.current')} {proposal.current}", fg="red")
    cli.print(f"  {cli.say('forge.shown.proposed')} {proposal.proposed}", fg="green")
    cli.print(f"  {cli.say('forge.shown.reason')} {proposal.reason}")


def _timeline_lines(cli: CliContext, entries: list[api.forge.Entry]) -> Iterator[str]:
    for entry in entries:
        when = datetime.fromisoformat(entry.time).astimezone(cli.soul.zone)
        undone = f" ({cli.say('forge.shown.taken_back')})" if entry.undone else ""
        cause = cli.say(f"forge.causes.{entry.cause}")
        yield f"{entry.version}  {when:%Y-%m-%d %H:%M}  {Path(entry.file).name}  {cause}{undone}"
        yield from (f"    − {line}" for line in entry.removed)
        yield from (f"    + {line}" for line in entry.added)
        if entry.reason:
            yield f"    {entry.reason}"
        if effect := entry.effect:
            verdict = cli.say(f"forge.effects.{effect.verdict}")
            yield f"    {cli.say('forge.effects.counts', **vars(effect))} {verdict}"
