import json
import sys

import click

from soulkeep.api.study import LONGEST_ANSWER
from soulkeep.cli.context import CliContext, Group


@click.group("study", cls=Group)
def command(cli: CliContext) -> None:
    """Show what it would take for your agent to study your history. Ask it to "study my history"."""
    status = cli.soul.study.status()
    key = "study.estimate" if status.packets else "study.nothing_new"
    cli.show(status, cli.say(key, count=status.packets, tokens=status.tokens, cap=status.cap))


@command.command("next")
def next_(cli: CliContext) -> None:
    """For an agent: the packet to read. It is the same until it is answered."""
    if (packet := cli.soul.study.next_packet()) is None:
        cli.show(None, cli.say("study.nothing_new"))
        return
    closing = cli.say("study.answer_with", id=packet.id, count=packet.remaining)
    cli.show(packet, [packet.prompt, "", json.dumps(packet.schema), "", closing])


@command.command()
@click.argument("packet_id", metavar="ID")
def submit(cli: CliContext, packet_id: str) -> None:
    """For an agent: hand in a packet's answer, as JSON on standard input."""
    outcome = cli.soul.study.submit(packet_id, sys.stdin.read(LONGEST_ANSWER + 1))
    counts = {name: len(found) for name, found in vars(outcome).items()}
    reasons = [f"  {refusal.of}[{refusal.index}]: {refusal.reason}" for refusal in outcome.refused]
    cli.show(outcome, [cli.say("study.taken", **counts), *reasons])
