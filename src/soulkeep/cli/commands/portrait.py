"""The portrait as a whole: its state, its gaps, and the forms in which it is given out."""

from __future__ import annotations

from collections.abc import Iterator
from datetime import datetime
from pathlib import Path

import click

from soulkeep import api
from soulkeep.cli.claim_lines import described
from soulkeep.cli.context import CliContext, Command, Group, project_option
from soulkeep.printable import one_line, padded

_GAPS_SHOWN = 4
_BAR = 20
_CHANGES_SHOWN = 8


@click.command(cls=Command)
def status(cli: CliContext) -> None:
    """Show how complete the portrait is, and what would fill its gaps."""
    found = cli.soul.portrait.status()

    def lines() -> Iterator[str]:
        if found.messages:
            yield cli.say("archive.status.read", messages=found.messages, conversations=found.extractions)
        else:
            yield cli.say("archive.status.unread")
        yield cli.say("archive.status.score", percent=100 * found.completeness)
        yield ""
        for name, coverage in found.coverage.items():
            filled = round(_BAR * coverage.filled / coverage.fields)
            count = cli.say("archive.status.fields", filled=coverage.filled, count=coverage.fields)
            bar = "█" * filled + "░" * (_BAR - filled)
            yield f"  {padded(cli.say(f'fields.dimensions.{name}'), 26)}{bar}  {count}"
        if found.gaps:
            yield ""
            yield cli.say("archive.status.gaps")
            yield from (f"  {gap.question}" for gap in found.gaps[:_GAPS_SHOWN])
        if found.waiting:
            yield ""
            yield cli.say("portrait.waiting", count=found.waiting)

    cli.show(found, lines())


@click.command(cls=Command)
@click.option("--last", type=click.IntRange(min=1), default=10, metavar="N", help="How many runs to show.")
def changelog(cli: CliContext, last: int) -> None:
    """Show what each run changed in the portrait."""
    found = cli.soul.portrait.changelog(last)

    def lines() -> Iterator[str]:
        for entry in found:
            count, percent = len(entry.claims) + len(entry.notes), 100 * (entry.completeness or 0)
            yield cli.say("archive.run", time=_local(cli, entry.time), count=count, percent=percent)
            yield from (f"  {one_line(note, 200)}" for note in filter(None, [entry.summary, *entry.notes]))
            yield from (
                f"  {claim.id}  {described(cli, claim)}"
                for claim in api.portrait.in_order(entry.claims)[:_CHANGES_SHOWN]
            )
            yield from ["  …"] if len(entry.claims) > _CHANGES_SHOWN else []

    cli.show(found, lines(), empty="archive.no_facts")


def _local(cli: CliContext, stamp: str) -> str:
    try:
        moment = datetime.fromisoformat(stamp)
        return f"{moment.astimezone(cli.soul.zone) if moment.tzinfo else moment:%Y-%m-%d %H:%M}"
    except (ValueError, OverflowError):  # an adopted archive may hold anything
        return one_line(stamp, 40)


@click.command(cls=Command)
@click.option(
    "--questions", "most", type=click.IntRange(min=1), default=8, metavar="N", help="How many to ask."
)
def interview(cli: CliContext, most: int) -> None:
    """Answer a few questions about what the portrait lacks. With no terminal, list them."""
    wanted = cli.soul.portrait.questions()[:most]
    if not wanted:
        cli.show([], cli.say("archive.interview.nothing"))
    elif cli.as_json or not cli.can_ask:
        lines = [f"{key}: {question}" for key, question in wanted]
        cli.show(wanted, [*lines, cli.say("archive.interview.flags")])
    else:
        cli.print(cli.say("archive.interview.opening"))
        added = 0
        for key, question in wanted:
            answer = cli.ask(question, flag="soul facts add", default="")
            added += len(cli.soul.portrait.answer(key, answer))
        cli.print(cli.say("archive.interview.closing", count=added))


@click.command(cls=Command)
@click.argument("text")
def likeness(cli: CliContext, text: str) -> None:
    """Score how much TEXT sounds like you, from 0 to 1. With -, read it from standard input."""
    text = cli.text_argument(text, "archive.empty_text")
    score = cli.soul.portrait.likeness(text)
    verdict = "high" if score > 0.6 else "middle" if score > 0.35 else "low"
    cli.show({"likeness": score}, cli.say(f"archive.likeness.{verdict}", score=score))


@click.group(cls=Group)
def voice(cli: CliContext) -> None:
    """List or add recordings of your voice. `soul forget ID` erases one."""
    found = cli.soul.portrait.recordings()
    cli.show(found, (_recording_line(cli, item) for item in found), empty="archive.voice.none")


@voice.command()
@click.argument("file", type=click.Path(path_type=Path))
def add(cli: CliContext, file: Path) -> None:
    """Measure pitch, pace and pauses from a WAV, FLAC, Ogg or MP3 file, and keep it in the store."""
    recording = cli.soul.portrait.add_recording(file.expanduser())
    cli.show(recording, _recording_line(cli, recording))


def _recording_line(cli: CliContext, recording: api.portrait.Recording) -> str:
    measures = cli.say("archive.voice.measures", **recording.measures) if recording.measures else ""
    return f"{recording.id}  {recording.name}  {measures}"


@click.command(cls=Command)
@click.argument("topic", default="")
@click.option("--tokens", type=click.IntRange(min=50), default=500, show_default=True, help="The budget.")
@project_option
def brief(cli: CliContext, topic: str, tokens: int, project: str) -> None:
    """A short account of you for an agent, with what bears on TOPIC. Nothing unconfirmed is in it."""
    found = cli.soul.portrait.brief(topic, tokens, project)
    cli.show(found, found.text)


@click.command(cls=Command)
@click.option(
    "-o",
    "--output",
    "target",
    type=click.Path(path_type=Path),
    default="soul-report.html",
    show_default=True,
    metavar="FILE",
    help="Where to write it: anywhere but the data folder.",
)
@click.option("--share", is_flag=True, help="Leave out quotes, other people and identifying facts.")
@click.option("--open", "opens", is_flag=True, help="Open it in your browser.")
def report(cli: CliContext, target: Path, share: bool, opens: bool) -> None:
    """Write your portrait as one HTML file, which works offline and prints well."""
    import webbrowser

    from soulkeep.web.report import write_report

    path = target.expanduser().absolute()
    size = write_report(cli.soul, path, share=share)
    written = cli.say("web.written", path=path, kilobytes=size // 1000)
    cli.show({"path": path, "bytes": size, "share": share}, written)
    cli.warn(cli.say("web.plaintext_shared" if share else "web.plaintext"))
    if opens:
        webbrowser.open(path.as_uri())
