"""`soul relic memories`, `proposals`, and the snapshot commands."""

from datetime import datetime

import click

from soulkeep.cli import relic_questions as questions
from soulkeep.cli.door import Door, with_door
from soulkeep.language.printable import one_line


@click.command()
@click.argument("relic", required=False)
@click.option("--pin", metavar="ID", help="Keep it in every prompt.")
@click.option("--unpin", metavar="ID")
@click.option("--correct", nargs=2, metavar="ID TEXT", help="Put it right.")
@click.option("--confirm", metavar="ID", help="Vouch for a story that you told: it joins memory.md.")
@click.option("--forget", metavar="ID", help="Erase it, and the turns that hold it.")
@click.option("--undo", metavar="ID", help="Take back a correction.")
@with_door
def memories(
    door: Door,
    relic: str | None,
    pin: str | None,
    unpin: str | None,
    correct: tuple[str, str] | None,
    confirm: str | None,
    forget: str | None,
    undo: str | None,
) -> None:
    """What a Relic, or with none your clone, remembers."""
    from soulkeep.api import relics
    from soulkeep.persona.memory import editing

    keep, persona = door.keep, questions.find(door, relic)
    for item, pinned in ((pin, True), (unpin, False)):
        if item:
            editing.pin(keep, persona, item, pinned)
    if correct:
        editing.correct(keep, persona, *correct)
    if confirm:
        relics.confirm_memory(keep, persona, confirm)
        persona = relics.find(keep, persona.id)
    if forget:
        relics.forget_memory(keep, persona, forget)
    if undo:
        relics.undo_correction(keep, persona, undo)
    found = relics.memories(keep, persona)
    edited = any((pin, unpin, correct, forget, undo))
    lines = [
        f"{m.id}  {m.when}  {one_line(m.text or m.quote, 120)}" for m in ([] if edited else found["own"])
    ]
    lines.append(door.say("persona.told_heading" if found["told"] else "persona.nothing_told"))
    lines += [
        f"{m.id}  {m.layer}, {m.kind}, {'pinned' if m.pinned else m.status}  {one_line(m.content, 200)}"
        for m in found["told"]
    ]
    lines += [door.say("persona.corrections_heading")] * bool(found["corrections"])
    lines += [f"{c.id}  {c.trait}  {one_line(c.feedback, 200)}" for c in found["corrections"]]
    door.show(found, lambda: lines)


@click.command()
@click.argument("relic")
@click.option("--accept", metavar="ID")
@click.option("--reject", metavar="ID")
@with_door
def proposals(door: Door, relic: str, accept: str | None, reject: str | None) -> None:
    """Changes to personality.md that your corrections call for."""
    from soulkeep.persona.evolution.proposals import decide, waiting

    persona = questions.find(door, relic)
    if item := accept or reject:
        change = decide(door.keep, persona, item, accept=bool(accept))
        door.show(change, door.say("persona.accepted" if accept else "persona.rejected", file=change.file))
        return
    found = waiting(door.keep, persona)
    lines = [f"{c.id}  {c.file}\n  + {c.proposed}\n  {c.reason}" for c in found]
    door.show(found, lambda: lines or [door.say("persona.no_proposals")])


@click.command()
@click.argument("relic")
@click.option("--note", default="", help="What to remember it by.")
@with_door
def snapshot(door: Door, relic: str, note: str) -> None:
    """Keep a copy of a Relic as it is, and take its present voice as the stable one."""
    from soulkeep.persona.evolution.growth import review

    taken = review(door.keep, questions.find(door, relic), note)
    door.show(taken, door.say("persona.snapshot_taken", number=taken.number))


@click.command()
@click.argument("relic")
@with_door
def snapshots(door: Door, relic: str) -> None:
    """List a Relic's snapshots."""
    from soulkeep.persona.evolution.snapshots import listed

    found = listed(door.keep.db, questions.find(door, relic).id)
    zone = door.keep.zone
    lines = [
        f"{s.number:>3}  {datetime.fromtimestamp(s.instant, zone):%Y-%m-%d %H:%M}  {s.reason}  {s.note}"
        for s in found
    ]
    door.show(found, lambda: lines or [door.say("persona.no_snapshots")])


@click.command()
@click.argument("relic")
@click.argument("number", type=click.IntRange(1, 10**9))
@click.argument("other", type=click.IntRange(1, 10**9), required=False)
@with_door
def diff(door: Door, relic: str, number: int, other: int | None) -> None:
    """What changed between a snapshot and another, or the present."""
    from soulkeep.persona.evolution.snapshots import diff

    lines = diff(door.keep, questions.find(door, relic), number, other)
    door.show({"diff": lines}, lambda: lines or [door.say("persona.no_difference")])


@click.command()
@click.argument("relic")
@click.argument("number", type=click.IntRange(1, 10**9))
@with_door
def rollback(door: Door, relic: str, number: int) -> None:
    """Put back a snapshot's files and corrections. The present is kept as a snapshot first."""
    from soulkeep.persona.evolution.snapshots import roll_back

    before = roll_back(door.keep, questions.find(door, relic), number)
    door.show(
        {"restored": number, "undo": before.number},
        door.say("persona.rolled_back", number=number, undo=before.number),
    )


COMMANDS = (memories, proposals, snapshot, snapshots, diff, rollback)
