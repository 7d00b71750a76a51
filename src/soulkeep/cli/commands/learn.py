import codecs
import sys
from functools import partial
from pathlib import Path

import click

from soulkeep.cli.context import CliContext, pass_cli
from soulkeep.errors import UsageError

_COLUMN_ROLES = ("speaker", "text", "time", "conversation")


@click.command("learn")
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
@pass_cli
def command(
    cli: CliContext,
    paths: tuple[str, ...],
    me: tuple[str, ...],
    not_me: tuple[str, ...],
    date_order: str | None,
    text: str | None,
    all_mine: bool,
    scripted: bool | None,
    encoding: str | None,
    columns: tuple[str, ...],
    speakers: tuple[str, ...],
    deep: bool,
    max_tokens: int | None,
) -> None:
    """Read conversations and learn from them.

    PATH is a chat export, a zip, a folder, or - for standard input. With none, the history of the agents
    on this machine is read: OpenClaw, Claude Code, Codex, Gemini CLI and Hermes.
    """
    from soulkeep.api.sources import Options, Pasted, Question, Spool
    from soulkeep.cli import first_portrait, import_output

    options = Options(
        me, not_me, date_order, scripted, all_mine, _encoding(encoding), _columns(columns), speakers
    )
    if "" in paths:
        raise UsageError("learn.empty_path")
    inputs = [
        Pasted(Spool(sys.stdin.buffer, "stdin")) if path == "-" else Path(path).expanduser() for path in paths
    ]
    if text is not None:
        inputs.append(Pasted(text.encode(), "--text"))

    def ask(question: Question) -> str | None:
        bar.clear()
        return import_output.ask(cli, question)

    other = partial(cli.ask_passphrase, "safety.its_passphrase") if cli.can_ask else None
    latest_run = cli.soul.portrait.changelog_length()
    with cli.progress(partial(import_output.step_label, cli)) as bar:
        outcome = cli.soul.sources.add(inputs, options, asker=ask, ask_passphrase=other, report=bar)
    cli.show(outcome, lambda: import_output.summary(cli, outcome))
    if not inputs and not outcome.hosts:
        cli.warn(cli.say("learn.no_hosts"))
    for warning in import_output.warnings(cli, outcome):
        cli.warn(warning)
    if outcome.failed:
        sys.exit(1)
    if deep:
        from soulkeep.cli.deep_study import study_with_model

        study_with_model(cli, max_tokens)
    if not cli.as_json:
        first_portrait.show(cli, since=latest_run)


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
