import json
import sys

import click

from soulkeep.cli.door import Door, with_door


@click.group("study", invoke_without_command=True)
@with_door
def command(door: Door) -> None:
    """Show what it would take for your agent to study your history. Ask it to "study my history"."""
    if not click.get_current_context().invoked_subcommand:
        status = door.soul.study.status()
        key = "study.estimate" if status.packets else "study.nothing_new"
        door.show(status, door.say(key, count=status.packets, tokens=status.tokens, cap=status.cap))


@command.command("next")
@with_door
def next_(door: Door) -> None:
    """For an agent: the packet to read. It is the same until it is answered."""

    if (packet := door.soul.study.next_packet()) is None:
        door.show(None, door.say("study.nothing_new"))
        return
    closing = door.say("study.answer_with", id=packet.id, count=packet.remaining)
    door.show(packet, lambda: [packet.prompt, "", json.dumps(packet.schema), "", closing])


@command.command()
@click.argument("packet_id", metavar="ID")
@with_door
def submit(door: Door, packet_id: str) -> None:
    """For an agent: hand in a packet's answer, as JSON on standard input."""
    from soulkeep.api.study import LONGEST_ANSWER

    outcome = door.soul.study.submit(packet_id, sys.stdin.read(LONGEST_ANSWER + 1))
    counts = {name: len(found) for name, found in vars(outcome).items()}
    reasons = [f"  {refusal.of}[{refusal.index}]: {refusal.reason}" for refusal in outcome.refused]
    door.show(outcome, lambda: [door.say("study.taken", **counts), *reasons])
