"""What every command shares: the common flags, output, questions and errors."""

import functools
import os
import sys
from collections.abc import Callable, Iterable, Sequence
from contextlib import ExitStack
from typing import Any

import click

from soulkeep import words
from soulkeep.cli import prompts
from soulkeep.errors import SoulError, UsageError
from soulkeep.jsonable import to_json_text
from soulkeep.keep import Keep, language_of_locale, locale_name
from soulkeep.language.printable import one_line, printable
from soulkeep.store import progress
from soulkeep.store.messages import Message


class Door:
    """One run of a command. The home is opened on first use."""

    def __init__(self, stack: ExitStack, *, as_json: bool, for_agent: bool, access_key: str | None) -> None:
        self.as_json = as_json
        self.for_agent = for_agent
        self.access_key = access_key
        self.adopts = True  # a soul-archive that lies in the home is taken in before the command runs
        self.asks_passphrase = True
        self._stack = stack
        self._keep: Keep | None = None

    @property
    def keep(self) -> Keep:
        if self._keep is None:
            if self.access_key:
                self.warn(words.say(self.language, "core.access_key_warning"))
            self.use(
                Keep(
                    passphrase=self.access_key,
                    ask_passphrase=self.ask_passphrase,
                    for_agent=self.for_agent,
                    warn=self.warn,
                )
            )
            assert self._keep is not None
            if self.adopts and (self._keep.home / "identity").is_dir():
                from soulkeep.api.moving import adopt_home

                adopt_home(self._keep)
        return self._keep

    def use(self, keep: Keep) -> None:
        """Work on `keep` in place of the user's home."""
        self._keep = self._stack.enter_context(keep)

    @property
    def language(self) -> str:
        return self._keep.language if self._keep else language_of_locale(locale_name())

    @property
    def can_ask(self) -> bool:
        return sys.stdin.isatty() and sys.stderr.isatty() and not self.for_agent

    def say(self, key: str, /, **values: object) -> str:
        return self.keep.say(key, **values)

    def print(self, text: str = "", **style: Any) -> None:
        """A line for a person, with control characters removed. Takes `click.style` options."""
        click.secho(printable(text), err=self.as_json, **style)

    def warn(self, text: str) -> None:
        click.secho(printable(text), err=True, fg="yellow")

    def print_json(self, data: Any) -> None:
        click.echo(to_json_text(data))

    def show(self, data: Any, lines: str | Callable[[], Iterable[str] | None]) -> None:
        """Print `data` under `--json`, else the text, or the lines that a function gives or prints."""
        if self.as_json:
            self.print_json(data)
        else:
            for line in [lines] if isinstance(lines, str) else lines() or ():
                self.print(line)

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

    def text_argument(self, text: str, if_empty: str) -> str:
        """The text, or standard input for `-`. `if_empty` is the key of the error."""
        text = sys.stdin.read() if text == "-" else text
        if not text.strip():
            raise UsageError(if_empty)
        return text

    def why_no_messages(self) -> str:
        with self.keep.as_owner():
            is_hidden = self.for_agent and progress.newest_message(self.keep.db)
        return self.say("core.all_private" if is_hidden else "core.no_messages")

    def quote(self, message: Message, limit: int = 300) -> str:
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
        if not (self.can_ask and self.asks_passphrase):
            return None
        question = words.say(language_of_locale(locale_name()), prompt)
        return self.ask(question, flag="SOUL_PASSWORD", hidden=True)


project_option = click.option(
    "--project",
    type=click.Path(resolve_path=True),
    default=".",
    metavar="DIR",
    help="The project whose rules hold. By default, this folder.",
)


def with_door(function: Callable[..., None]) -> Callable[..., None]:
    """Add `--json`, `--for-agent` and `--access-key` to a command, and pass it a `Door` first."""

    @click.option("--json", "as_json", is_flag=True, help="Print only JSON on standard output.")
    @click.option(
        "--for-agent",
        is_flag=True,
        help="Withhold private chats, and sensitive claims and messages that wait.",
    )
    @click.option("--access-key", metavar="PASSPHRASE", hidden=True)
    @functools.wraps(function)
    def run(*, as_json: bool, for_agent: bool, access_key: str | None, **arguments: Any) -> None:
        # `soul syncrate --json history` means the same as `soul syncrate history --json`.
        parent = click.get_current_context().parent
        root = click.get_current_context().find_root().params
        outer = parent.params if parent else {}
        stack = ExitStack()
        door = Door(
            stack,
            as_json=as_json or outer.get("as_json", False),
            for_agent=for_agent or outer.get("for_agent") or root.get("for_agent", False),
            access_key=access_key or outer.get("access_key"),
        )
        language = door.language
        try:
            with stack:
                try:
                    function(door, **{name: _decodable(value) for name, value in arguments.items()})
                except SoulError:
                    language = door.language
                    raise
        except SoulError as error:
            _fail(error.text(language), error.exit_code)
        except (click.ClickException, click.exceptions.Exit, click.Abort, BrokenPipeError):
            raise
        except Exception as error:
            if os.environ.get("SOUL_DEBUG"):
                raise
            _fail(words.say(language, "core.unexpected", reason=one_line(repr(error), 200)), 1)

    return run


def _decodable(value: Any) -> Any:
    """Arguments that are not valid UTF-8 arrive with lone surrogates, which SQLite refuses."""
    return value.encode(errors="replace").decode() if isinstance(value, str) else value


def _fail(text: str, exit_code: int) -> None:
    click.secho(printable(text), err=True, fg="red")
    sys.exit(exit_code)
