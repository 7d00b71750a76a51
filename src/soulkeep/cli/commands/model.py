"""The language model, and the study of the history."""

from __future__ import annotations

import json
import sys
from collections.abc import Iterator
from pathlib import Path

import click

from soulkeep import api
from soulkeep.cli.context import CliContext, Group


@click.group(cls=Group)
def model(cli: CliContext) -> None:
    """Show which language model is in use, the tokens that it has used, and their caps."""
    status = cli.soul.model.status()
    cli.show(status, _lines(cli, status))


@model.command()
@click.option("--file", metavar="GGUF", help="A model that you already have.")
@click.option("--yes", is_flag=True, help="Download without asking.")
def setup(cli: CliContext, file: str | None, yes: bool) -> None:
    """Set up a model that runs on this computer."""
    if file is None:
        offer = cli.soul.model.offer()
        cli.print(cli.say("model.offer", **offer._asdict(), gigabytes=offer.gigabytes))
        cli.confirm(cli.say("model.ask_download"), answered=yes)
    with cli.progress("model.downloading") as bar:
        status = cli.soul.model.set_up(None if file is None else Path(file).expanduser(), bar)
    if status.kind != "local":
        cli.warn(cli.say("model.outranked"))
    cli.show(status, [*_lines(cli, status), cli.say("model.ready")])


def _lines(cli: CliContext, status: api.model.ModelStatus) -> Iterator[str]:
    yield cli.say(f"model.kinds.{status.kind}", name=status.name)
    yield cli.say("model.used", total=status.tokens_used, today=status.tokens_today, cap=status.run_cap)
    if status.study_tokens:
        yield cli.say("model.studied", total=status.study_tokens)
    yield cli.say(f"model.background_{'on' if status.background_cap else 'off'}", cap=status.background_cap)


@click.group(cls=Group)
def study(cli: CliContext) -> None:
    """Show what it would take for your agent to study your history. Ask it to "study my history"."""
    status = cli.soul.study.status()
    key = "study.estimate" if status.packets else "study.nothing_new"
    cli.show(status, cli.say(key, count=status.packets, tokens=status.tokens, cap=status.cap))


@study.command("next")
def next_(cli: CliContext) -> None:
    """For an agent: the packet to read. It is the same until it is answered."""
    if (packet := cli.soul.study.next_packet()) is None:
        cli.show(None, cli.say("study.nothing_new"))
        return
    closing = cli.say("study.answer_with", id=packet.id, count=packet.remaining)
    cli.show(packet, [packet.prompt, "", json.dumps(packet.schema), "", closing])


@study.command()
@click.argument("packet_id", metavar="ID")
def submit(cli: CliContext, packet_id: str) -> None:
    """For an agent: hand in a packet's answer, as JSON on standard input."""
    outcome = cli.soul.study.submit(packet_id, sys.stdin.read(api.study.LONGEST_ANSWER + 1))
    counts = {name: len(found) for name, found in vars(outcome).items()}
    reasons = [f"  {refusal.of}[{refusal.index}]: {refusal.reason}" for refusal in outcome.refused]
    cli.show(outcome, [cli.say("study.taken", **counts), *reasons])
