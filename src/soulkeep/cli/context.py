"""What every command shares: the common flags, output, questions and errors."""

from __future__ import annotations

import functools
import os
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from typing import Any

import click

from soulkeep import api, words
from soulkeep.api import Soul, to_json_text
from soulkeep.api.settings import locale_language
from soulkeep.cli import prompts
from soulkeep.cli.progress_bar import ProgressBar
from soulkeep.errors import SoulError, UsageError
from soulkeep.printable import one_line, printable


class CliContext:
    """The common flags, the terminal and the `Soul` of one run of a command."""

    def __init__(self, stack: ExitStack, *, as_json: bool, for_agent: bool, access_key: str | None) -> None:
        self.as_json = as_json
        self.for_agent = for_agent
        self.access_key = access_key
        self._stack = stack
        self._soul: Soul | None = None

    @property
    def soul(self) -> Soul:
        """The user's home, opened on first use and held until the command ends."""
        if self._soul is None:
            if self.access_key:
                self.warn(words.say(self.language, "core.access_key_warning"))
            soul = Soul(
                passphrase=self.access_key,
                ask_passphrase=self.ask_passphrase,
                for_agent=self.for_agent,
                warn=self.warn,
            )
            self._soul = self._stack.enter_context(soul)
        return self._soul

    @contextmanager
    def using(self, soul: Soul) -> Iterator[None]:
        """Work on another home than the user's, inside the block."""
        before, self._soul = self._soul, soul
        try:
            with soul:
                yield
        finally:
            self._soul = before

    @property
    def language(self) -> str:
        return self._soul.language if self._soul else locale_language()

    @property
    def can_ask(self) -> bool:
        return sys.stdin.isatty() and sys.stderr.isatty() and not self.for_agent

    def say(self, key: str, /, **values: object) -> str:
        return self.soul.say(key, **values)

    def print(self, text: str = "", **style: Any) -> None:
        """A line for a person, with control characters removed. Takes `click.style` options."""
        click.secho(printable(text), err=self.as_json, **style)

    def print_lines(self, lines: Iterable[str]) -> bool:
        """Returns whether there were any."""
        line = None
        for line in lines:
            self.print(line)
        return line is not None

    def warn(self, text: str) -> None:
        click.secho(printable(text), err=True, fg="yellow")

    def print_json(self, data: Any) -> None:
        click.echo(to_json_text(data))

    def show(self, data: Any, lines: str | Iterable[str], *, empty: str | None = None) -> None:
        """Print `data` under `--json`, else the lines. With no lines, print the text of the key `empty`."""
        if self.as_json:
            self.print_json(data)
        elif not self.print_lines([lines] if isinstance(lines, str) else lines) and empty:
            self.print(self.say(empty))

    def confirm(self, question: str, *, answered: bool, flag: str = "--yes") -> None:
        """Go on only if `flag` was passed or the person says yes."""
        if not answered and not self.agrees(question, flag=flag):
            raise SoulError("core.cancelled")

    def agrees(self, question: str, *, flag: str, default: bool = False) -> bool:
        self._need_terminal(question, flag)
        return prompts.agreed(question, self.language, default=default)

    def ask(
        self,
        question: str,
        *,
        flag: str,
        choices: Sequence[str] = (),
        default: str | None = None,
        hidden: bool = False,
    ) -> str:
        self._need_terminal(question, flag)
        if choices:
            return prompts.chosen(question, choices, self.language, default)
        return prompts.typed(question, default=default, hidden=hidden)

    @contextmanager
    def progress(self, label: Callable[[str], str] | str) -> Iterator[ProgressBar]:
        """A progress bar for the block. `label` is a text's key, or gives the text for each step."""
        bar = ProgressBar(label if callable(label) else lambda step: self.say(label))
        try:
            yield bar
        finally:
            bar.clear()

    def text_argument(self, text: str, if_empty: str) -> str:
        """The text, or standard input for `-`. `if_empty` is the key of the error."""
        text = sys.stdin.read() if text == "-" else text
        if not text.strip():
            raise UsageError(if_empty)
        return text

    def why_no_messages(self) -> str:
        is_hidden = self.for_agent and not self.soul.history.is_empty()
        return self.say("core.all_private" if is_hidden else "core.no_messages")

    def quote(self, message: api.history.Message, limit: int = 300) -> str:
        """A message on one line, with its id, time and speaker."""
        when = f"{message.day} {message.hour:02}:{(message.time or '')[14:16]}  " if message.day else ""
        who = self.say("core.you") if message.mine else one_line(message.speaker, 30)
        if who == "assistant":
            who = self.say("core.assistant")
        return f"{message.id}  {when}{who}: {one_line(message.text, limit)}"

    def _need_terminal(self, question: str, flag: str) -> None:
        if not self.can_ask:
            raise SoulError("core.needs_flag", flag=flag, question=question)

    def ask_passphrase(self, prompt: str = "core.passphrase_prompt") -> str | None:
        if not self.can_ask:
            return None
        question = words.say(locale_language(), prompt)
        return self.ask(question, flag="SOUL_PASSWORD", hidden=True)

    def new_passphrase(self, variable: str) -> str:
        """Ask for a new passphrase twice. With no terminal, the error names `variable`."""
        if not (first := self.ask_passphrase("safety.new_passphrase")):
            raise SoulError("safety.needs_passphrase", variable=variable)
        if self.ask_passphrase("safety.again") != first:
            raise SoulError("safety.differ")
        return first


project_option = click.option(
    "--project",
    type=click.Path(resolve_path=True),
    default=".",
    metavar="DIR",
    help="The project whose rules hold. By default, this folder.",
)


class Command(click.Command):
    """Takes `--json`, `--for-agent` and `--access-key`, and gives its function a `CliContext` first."""

    def __init__(self, *arguments: Any, callback: Callable[..., None], **options: Any) -> None:
        options["callback"] = functools.partial(_run, callback)
        super().__init__(*arguments, **options)
        withheld = "Withhold private chats, and sensitive claims and messages that wait."
        self.params += [
            click.Option(["--json", "as_json"], is_flag=True, help="Print only JSON on standard output."),
            click.Option(["--for-agent"], is_flag=True, help=withheld),
            click.Option(["--access-key"], metavar="PASSPHRASE", hidden=True),
        ]


class Group(Command, click.Group):
    """A `Command` with others under it. Its own function runs when none of them is named."""

    command_class = Command

    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, invoke_without_command=True, **options)


def _run(
    function: Callable[..., None], /, as_json: bool, for_agent: bool, access_key: str | None, **arguments: Any
) -> None:
    context = click.get_current_context()
    if context.invoked_subcommand:
        return
    # `soul syncrate --json history` means the same as `soul syncrate history --json`.
    outer, root = context.parent.params if context.parent else {}, context.find_root().params
    stack = ExitStack()
    cli = CliContext(
        stack,
        as_json=as_json or outer.get("as_json", False),
        for_agent=for_agent or outer.get("for_agent") or root.get("for_agent", False),
        access_key=access_key or outer.get("access_key"),
    )
    language = cli.language
    try:
        with stack:
            try:
                function(cli, **{name: _decodable(value) for name, value in arguments.items()})
            except SoulError:
                language = cli.language
                raise
    except SoulError as error:
        _fail(error.text(language), error.exit_code)
    except (click.ClickException, click.exceptions.Exit, click.Abort, BrokenPipeError):
        raise
    except Exception as error:
        if os.environ.get("SOUL_DEBUG"):
            raise
        _fail(words.say(language, "core.unexpected", reason=one_line(repr(error), 200)), 1)


def _decodable(value: Any) -> Any:
    """Arguments that are not valid UTF-8 arrive with lone surrogates, which SQLite refuses."""
    return value.encode(errors="replace").decode() if isinstance(value, str) else value


def _fail(text: str, exit_code: int) -> None:
    click.secho(printable(text), err=True, fg="red")
    sys.exit(exit_code)
