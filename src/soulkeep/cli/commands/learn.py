from __future__ import annotations

import codecs
import sys
from functools import partial
from pathlib import Path
from typing import Any

import click

from soulkeep import api
from soulkeep.cli import first_portrait, import_output
from soulkeep.cli.context import CliContext, Command
from soulkeep.errors import UsageError

_COLUMN_ROLES = ("speaker", "text", "time", "conversation")


@click.command(cls=Command)
@click.argument("paths", nargs=-1, metavar="[PATH]...")
@click.option(
    "--me", multiple=True, metavar="NAME", help="Your name or sender id in these chats. Remembered for them."
)
@click.option("--not-me", multiple=True, metavar="NAME", help="Take back an earlier --me.")
@click.option(
    "--date-order",
    type=click.Choice(["dmy", "mdy"], case_sensitive=False),
    help="How to read 03/04/24 where the file does not show it.",
)
@click.option("--text", metavar="TEXT", help="One pasted conversation.")
@click.option("--all-mine", is_flag=True, help="Text without speakers, such as a journal, is all yours.")
@click.option(
    "--scripted/--no-scripted",
    default=None,
    help="Whether prompts sent in print mode (claude -p, codex exec) count as yours. Remembered.",
)
@click.option("--encoding", metavar="NAME", help="For a file whose encoding is not found correctly.")
@click.option(
    "--column",
    "columns",
    multiple=True,
    metavar="ROLE=LABEL",
    help="Which column holds the speaker, text, time or conversation.",
)
@click.option(
    "--speaker", "speakers", multiple=True, metavar="NAME", help="A speaker whom the file does not set apart."
)
@click.option("--deep", is_flag=True, help="Then have the configured model study the history.")
@click.option(
    "--max-tokens",
    type=click.IntRange(min=1),
    metavar="N",
    help="The most that --deep may use, in place of model.runTokens.",
)
def learn(
    cli: CliContext,
    paths: tuple[str, ...],
    text: str | None,
    encoding: str | None,
    columns: tuple[str, ...],
    deep: bool,
    max_tokens: int | None,
    **given: Any,
) -> None:
    """Read conversations and learn from them.

    PATH is a chat export, a zip, a folder, or - for standard input. With none, the history of the agents
    on this machine is read: OpenClaw, Claude Code, Codex, Gemini CLI and Hermes.
    """
    options = api.sources.Options(encoding=_encoding(encoding), columns=_columns(columns), **given)
    if "" in paths:
        raise UsageError("learn.empty_path")
    inputs = [
        api.sources.Pasted(api.sources.Spool(sys.stdin.buffer, "stdin"))
        if path == "-"
        else Path(path).expanduser()
        for path in paths
    ]
    if text is not None:
        inputs.append(api.sources.Pasted(text.encode(), "--text"))

    def ask(question: api.sources.Question) -> str | None:
        bar.clear()
        return import_output.ask(cli, question)

    other = partial(cli.ask_passphrase, "safety.its_passphrase") if cli.can_ask else None
    latest_run = cli.soul.portrait.changelog_length()
    with cli.progress(partial(import_output.step_label, cli)) as bar:
        outcome = cli.soul.sources.add(inputs, options, asker=ask, ask_passphrase=other, report=bar)
    cli.show(outcome, import_output.summary(cli, outcome))
    if not inputs and not outcome.hosts:
        cli.warn(cli.say("learn.no_hosts"))
    for warning in import_output.warnings(cli, outcome):
        cli.warn(warning)
    if outcome.failed:
        sys.exit(1)
    if deep:
        _study_with_model(cli, max_tokens)
    if not cli.as_json:
        first_portrait.show(cli, since=latest_run)


def _study_with_model(cli: CliContext, most_tokens: int | None) -> None:
    left = cli.soul.study.estimate(most_tokens)
    if not left.packets:
        cli.print(cli.say("study.nothing_new"))
        return
    cli.print(cli.say("study.deep_estimate", tokens=left.tokens, cap=left.cap))
    cli.confirm(cli.say("study.go_on"), answered=not cli.can_ask)
    with cli.progress("study.reading") as bar:
        run = cli.soul.study.run(most_tokens, bar)
    cli.print(cli.say("study.taken", **vars(run)) + cli.say("study.tokens_used", tokens=run.tokens))
    if run.unread:
        cli.warn(cli.say("study.unread", count=run.unread))
    if not run.finished:
        cli.warn(cli.say("study.capped"))


def _encoding(name: str | None) -> str | None:
    try:
        "".encode(name or "utf-8")  # refuses codecs that are not for text, too
    except LookupError:
        raise UsageError("learn.bad_encoding", name=name) from None
    return name and codecs.lookup(name).name


def _columns(pairs: tuple[str, ...]) -> dict[str, str]:
    columns = {}
    for pair in pairs:
        role, _, label = pair.partition("=")
        if role not in _COLUMN_ROLES or not label:
            raise UsageError("learn.bad_column", value=pair, roles=", ".join(_COLUMN_ROLES))
        columns[role] = label
    return columns
