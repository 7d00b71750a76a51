"""The questions that an import asks on a terminal, and its summary."""

from collections.abc import Iterator

import click

from soulkeep import words
from soulkeep.api.sources import Outcome, Question
from soulkeep.cli.door import Door
from soulkeep.cli.prompts import meant
from soulkeep.language.printable import one_line, printable

_SENDERS_SHOWN = 8
_PROBLEMS_SHOWN = 20


def ask(door: Door, question: Question) -> str | None:
    """Put a reader's question to the person. None if there is no terminal."""
    if not door.can_ask:
        return None
    prompt = door.say(f"learn.ask.{question.topic}", path=question.path, example=question.example)
    if question.topic in ("speakers", "names"):
        return door.ask(prompt, flag="--speaker")
    values = [choice.value for choice in question.choices]
    lines = [
        f"{choice.value} ({choice.detail})" if choice.detail else choice.value for choice in question.choices
    ]
    if question.topic == "owner":
        values.append("")
        lines.append(door.say("learn.ask.nobody"))
    click.echo(printable(prompt), err=True)
    for number, line in enumerate(lines, 1):
        click.echo(f"  {number}. {one_line(line)}", err=True)
    answers = {value.casefold(): value for value in values if value}
    answers |= {str(number): value for number, value in enumerate(values, 1)}
    while (typed := meant(door.ask(door.say("learn.ask.pick"), flag=""), list(answers))) is None:
        door.warn(door.say("learn.ask.again", count=len(values)))
    return answers[typed]


def summary(door: Door, outcome: Outcome) -> Iterator[str]:
    if outcome.hosts:
        yield door.say(
            "learn.hosts", hosts=_listed(door, [f"{host.name} ({host.path})" for host in outcome.hosts])
        )
    if outcome.read:
        formats = _listed(door, list(outcome.formats))
        yield door.say("learn.read", count=outcome.read, formats=formats, new=outcome.new, mine=outcome.mine)
    if outcome.unchanged_files:
        yield door.say("learn.unchanged", count=outcome.unchanged_files)
    if outcome.dropped:
        reasons = words.entry(door.language, "learn.reasons")
        counts = [
            door.say(f"learn.reasons.{reason}", count=count) if reason in reasons else f"{count:,} {reason}"
            for reason, count in outcome.dropped.most_common()
        ]
        yield door.say("learn.dropped", reasons=_listed(door, counts))
    for key, count in (
        ("other_files", outcome.other_files),
        ("scripted", outcome.scripted),
        ("relabelled", outcome.relabelled),
    ):
        if count:
            yield door.say(f"learn.{key}", count=count)


def warnings(door: Door, outcome: Outcome) -> Iterator[str]:
    yield from outcome.notes
    if senders := outcome.skipped_senders:
        described = [
            door.say(
                "learn.sender" if sender.id else "learn.sender_without_id",
                name=one_line(sender.name, 40),
                id=sender.id,
                count=sender.messages,
            )
            for sender in senders[:_SENDERS_SHOWN]
        ]
        more = ["…"] if len(senders) > _SENDERS_SHOWN else []
        yield door.say("learn.skipped_senders", senders=_listed(door, described + more))
        if any(sender.id is None for sender in senders):
            yield door.say("learn.no_sender_id")
    yield from (problem.reason for problem in outcome.problems[:_PROBLEMS_SHOWN])
    if len(outcome.problems) > _PROBLEMS_SHOWN:
        yield door.say("learn.more_problems", count=len(outcome.problems) - _PROBLEMS_SHOWN)


def step_label(door: Door, step: str) -> str:
    labels = words.entry(door.language, "learn.steps")
    return str(labels.get(step, labels["analysing"]))


def _listed(door: Door, items: list[str]) -> str:
    return door.say("learn.comma").join(items)
