"""The questions that an import asks on a terminal, and its summary."""

from __future__ import annotations

from collections.abc import Iterator

import click

from soulkeep import api, words
from soulkeep.cli.context import CliContext
from soulkeep.cli.prompts import meant
from soulkeep.printable import one_line, printable

_SENDERS_SHOWN = 8
_PROBLEMS_SHOWN = 20


def ask(cli: CliContext, question: api.sources.Question) -> str | None:
    """Put a reader's question to the person. None if there is no terminal."""
    if not cli.can_ask:
        return None
    prompt = cli.say(f"learn.ask.{question.topic}", path=question.path, example=question.example)
    if question.topic in ("speakers", "names"):
        return cli.ask(prompt, flag="--speaker")
    values = [choice.value for choice in question.choices]
    lines = [str(choice) for choice in question.choices]
    if question.topic == "owner":
        values.append("")
        lines.append(cli.say("learn.ask.nobody"))
    click.echo(printable(prompt), err=True)
    for number, line in enumerate(lines, 1):
        click.echo(f"  {number}. {one_line(line)}", err=True)
    answers = {value.casefold(): value for value in values if value}
    answers |= {str(number): value for number, value in enumerate(values, 1)}
    while (typed := meant(cli.ask(cli.say("learn.ask.pick"), flag=""), list(answers))) is None:
        cli.warn(cli.say("learn.ask.again", count=len(values)))
    return answers[typed]


def summary(cli: CliContext, outcome: api.sources.Outcome) -> Iterator[str]:
    if outcome.hosts:
        yield cli.say(
            "learn.hosts", hosts=_listed(cli, [f"{host.name} ({host.path})" for host in outcome.hosts])
        )
    if outcome.read:
        formats = _listed(cli, list(outcome.formats))
        yield cli.say("learn.read", count=outcome.read, formats=formats, new=outcome.new, mine=outcome.mine)
    if outcome.unchanged_files:
        yield cli.say("learn.unchanged", count=outcome.unchanged_files)
    if outcome.dropped:
        reasons = words.entry(cli.language, "learn.reasons")
        counts = [
            cli.say(f"learn.reasons.{reason}", count=count) if reason in reasons else f"{count:,} {reason}"
            for reason, count in outcome.dropped.most_common()
        ]
        yield cli.say("learn.dropped", reasons=_listed(cli, counts))
    for key in ("other_files", "scripted", "relabelled"):
        if count := getattr(outcome, key):
            yield cli.say(f"learn.{key}", count=count)


def warnings(cli: CliContext, outcome: api.sources.Outcome) -> Iterator[str]:
    yield from outcome.notes
    if senders := outcome.skipped_senders:
        described = [
            cli.say(
                "learn.sender" if sender.id else "learn.sender_without_id",
                name=one_line(sender.name, 40),
                id=sender.id,
                count=sender.messages,
            )
            for sender in senders[:_SENDERS_SHOWN]
        ]
        more = ["…"] if len(senders) > _SENDERS_SHOWN else []
        yield cli.say("learn.skipped_senders", senders=_listed(cli, described + more))
        if any(sender.id is None for sender in senders):
            yield cli.say("learn.no_sender_id")
    yield from (problem.reason for problem in outcome.problems[:_PROBLEMS_SHOWN])
    if len(outcome.problems) > _PROBLEMS_SHOWN:
        yield cli.say("learn.more_problems", count=len(outcome.problems) - _PROBLEMS_SHOWN)


def step_label(cli: CliContext, step: str) -> str:
    labels = words.entry(cli.language, "learn.steps")
    return str(labels.get(step, labels["analysing"]))


def _listed(cli: CliContext, items: list[str]) -> str:
    return cli.say("learn.comma").join(items)
