"""`soul relic memories`, `proposals`, and the snapshot commands."""

from datetime import datetime

import click

from soulkeep.cli import relic_questions as questions
from soulkeep.cli.context import CliContext, Command
from soulkeep.printable import one_line


@click.command(cls=Command)
@click.argument("relic", required=False)
@click.option("--pin", metavar="ID", help="Keep it in every prompt.")
@click.option("--unpin", metavar="ID")
@click.option("--correct", nargs=2, metavar="ID TEXT", help="Put it right.")
@click.option("--confirm", metavar="ID", help="Vouch for a story that you told: it joins memory.md.")
@click.option("--forget", metavar="ID", help="Erase it, and the turns that hold it.")
@click.option("--undo", metavar="ID", help="Take back a correction.")
def memories(
    cli: CliContext,
    relic: str | None,
    pin: str | None,
    unpin: str | None,
    correct: tuple[str, str] | None,
    confirm: str | None,
    forget: str | None,
    undo: str | None,
) -> None:
    """What a Relic, or with none your clone, remembers."""
    relics, persona = cli.soul.relics, questions.find(cli, relic)
    for item, pinned in ((pin, True), (unpin, False)):
        if item:
            relics.pin_memory(persona, item, pinned)
    if correct:
        relics.correct_memory(persona, *correct)
    if confirm:
        relics.confirm_memory(persona, confirm)
        persona = relics.find(persona.id)
    if forget:
        relics.forget_memory(persona, forget)
    if undo:
        relics.undo_correction(persona, undo)
    found = relics.memories(persona)
    edited = any((pin, unpin, correct, forget, undo))
    lines = [f"{m.id}  {m.when}  {one_line(m.text or m.quote, 120)}" for m in ([] if edited else found.own)]
    lines.append(cli.say("persona.told_heading" if found.told else "persona.nothing_told"))
    lines += [
        f"{m.id}  {m.layer}, {m.kind}, {'pinned' if m.pinned else m.status}  {one_line(m.content, 200)}"
        for m in found.told
    ]
    lines += [cli.say("persona.corrections_heading")] * bool(found.corrections)
    lines += [f"{c.id}  {c.trait}  {one_line(c.feedback, 200)}" for c in found.corrections]
    cli.show(found, lines)


@click.command(cls=Command)
@click.argument("relic")
@click.option("--accept", metavar="ID")
@click.option("--reject", metavar="ID")
def proposals(cli: CliContext, relic: str, accept: str | None, reject: str | None) -> None:
    """Changes to personality.md that your corrections call for."""
    persona = questions.find(cli, relic)
    if item := accept or reject:
        change = cli.soul.relics.decide_proposal(persona, item, accept=bool(accept))
        cli.show(change, cli.say("persona.accepted" if accept else "persona.rejected", file=change.file))
        return
    found = cli.soul.relics.proposals(persona)
    lines = [f"{c.id}  {c.file}\n  + {c.proposed}\n  {c.reason}" for c in found]
    cli.show(found, lines, empty="persona.no_proposals")


@click.command(cls=Command)
@click.argument("relic")
@click.option("--note", default="", help="What to remember it by.")
def snapshot(cli: CliContext, relic: str, note: str) -> None:
    """Keep a copy of a Relic as it is, and take its present voice as the stable one."""
    taken = cli.soul.relics.take_snapshot(questions.find(cli, relic), note)
    cli.show(taken, cli.say("persona.snapshot_taken", number=taken.number))


@click.command(cls=Command)
@click.argument("relic")
def snapshots(cli: CliContext, relic: str) -> None:
    """List a Relic's snapshots."""
    found = cli.soul.relics.snapshots(questions.find(cli, relic))
    zone = cli.soul.zone
    lines = [
        f"{s.number:>3}  {datetime.fromtimestamp(s.instant, zone):%Y-%m-%d %H:%M}  {s.reason}  {s.note}"
        for s in found
    ]
    cli.show(found, lines, empty="persona.no_snapshots")


@click.command(cls=Command)
@click.argument("relic")
@click.argument("number", type=click.IntRange(1, 10**9))
@click.argument("other", type=click.IntRange(1, 10**9), required=False)
def diff(cli: CliContext, relic: str, number: int, other: int | None) -> None:
    """What changed between a snapshot and another, or the present."""
    lines = cli.soul.relics.diff(questions.find(cli, relic), number, other)
    cli.show({"diff": lines}, lines, empty="persona.no_difference")


@click.command(cls=Command)
@click.argument("relic")
@click.argument("number", type=click.IntRange(1, 10**9))
def rollback(cli: CliContext, relic: str, number: int) -> None:
    """Put back a snapshot's files and corrections. The present is kept as a snapshot first."""
    before = cli.soul.relics.roll_back(questions.find(cli, relic), number)
    text = cli.say("persona.rolled_back", number=number, undo=before.number)
    cli.show({"restored": number, "undo": before.number}, text)


COMMANDS = (memories, proposals, snapshot, snapshots, diff, rollback)
