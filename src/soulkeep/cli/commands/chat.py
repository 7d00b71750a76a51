"""Talking with a Relic or the clone, and drafting a reply as the owner."""

from __future__ import annotations

import sys
from contextlib import suppress

import click

from soulkeep import api
from soulkeep.cli import relic_questions as questions
from soulkeep.cli.context import CliContext, Command
from soulkeep.errors import SoulError, UsageError
from soulkeep.printable import one_line

_SHOWN_AT_START, _SHOWN_ON_REQUEST = 3, 20


@click.command(cls=Command)
@click.argument("relic", required=False)
@click.option("--say", metavar="TEXT", help="One turn, in place of a conversation.")
@click.option("--prompt", is_flag=True, help="Print the prompt for --say, and record nothing.")
@click.option("--draft", metavar="TEXT", help="Check this as the reply to --say, in place of a model's.")
@questions.adult_option
@questions.consent_option
def chat(
    cli: CliContext,
    relic: str | None,
    say: str | None,
    prompt: bool,
    draft: str | None,
    adult: bool,
    agreement: str | None,
) -> None:
    """Talk with a Relic (a name or a folder), or with your own clone."""
    if draft is not None and (say is None or prompt):
        raise UsageError("persona.draft_needs_say")
    persona = questions.open_persona(cli, relic, adult, agreement, say or "")
    if prompt:
        prepared = cli.soul.relics.prepare(persona, say or "")
        cli.show(prepared, (f"[{part['role']}]\n{part['content']}\n" for part in prepared.prompt))
    elif say is None:
        _converse(cli, persona)
    elif draft is not None:
        checked = cli.soul.relics.check_draft(persona, say, draft)
        cli.show(checked, (f"✗ {problem['text']}" for problem in checked.problems))
        if checked.turn and not cli.as_json:
            _show(cli, persona, checked.turn)
    else:
        _say_if_no_model(cli, persona)
        _show(cli, persona, cli.soul.relics.say(persona, say))


def _say_if_no_model(cli: CliContext, persona: api.relics.Persona) -> None:
    if persona.is_clone and not (persona.examples or persona.memories):
        cli.warn(cli.say("core.no_messages"))
    if not cli.soul.model.is_configured():
        cli.warn(cli.say("persona.no_model"))


def _show(cli: CliContext, persona: api.relics.Persona, reply: api.relics.Reply) -> None:
    if cli.as_json:
        cli.print_json(reply)
        return
    for notice in reply.notices:
        if notice.kind == "identity":
            cli.print(f"· {notice.text}", dim=True)
    cli.print(f"{persona.name}: {reply.reply}", fg="cyan")
    for notice in reply.notices:
        if notice.kind == "crisis":
            cli.print(f"· {notice.text}", bold=True)
    for hint in reply.hints:
        cli.print(f"· {hint}", dim=True)


def _converse(cli: CliContext, persona: api.relics.Persona) -> None:
    _say_if_no_model(cli, persona)
    if not cli.as_json:
        cli.print(f"· {cli.soul.relics.identity_notice(persona).text}", dim=True)
        cli.print(f"· {cli.say('persona.chat_help')}", dim=True)
        _history(cli, persona, _SHOWN_AT_START)
    last = None
    while (said := _read(cli)) is not None and said not in ("/quit", "/exit"):
        if said == "/why":
            _why(cli, last)
        elif said == "/history":
            _history(cli, persona, _SHOWN_ON_REQUEST)
        elif said.startswith("/") and said[1:].isalpha():
            cli.print(f"· {cli.say('persona.chat_help')}", dim=True)
        elif said:
            # Opened afresh, so that an edit, a pause or a consent that lapses takes effect at once.
            persona = cli.soul.relics.open(None if persona.is_clone else persona.id, said=said)
            try:
                last = cli.soul.relics.say(persona, said)
            except SoulError as error:
                if not (error.key.startswith(("model.", "persona.too_long")) and cli.can_ask):
                    raise
                cli.warn(error.text(cli.language))
            else:
                _show(cli, persona, last)


def _read(cli: CliContext) -> str | None:
    if not cli.can_ask or cli.as_json:
        line = sys.stdin.readline()
        return line.strip() if line else None
    with suppress(ImportError):
        import readline  # noqa: F401 - gives `input` line editing and the up arrow
    try:
        return input("> ").strip()
    except (EOFError, KeyboardInterrupt):
        cli.print()
        return None


def _history(cli: CliContext, persona: api.relics.Persona, count: int) -> None:
    for turn in cli.soul.relics.turns(persona, count):
        cli.print(f"> {one_line(turn.said, 300)}\n{persona.name}: {one_line(turn.reply, 300)}", dim=True)


def _why(cli: CliContext, reply: api.relics.Reply | None) -> None:
    for item in reply.memories if reply else ():
        told = "" if item.standing == "record" else cli.say("persona.you_told")
        basis = ", ".join(filter(None, (item.when, item.level, item.source, told)))
        cli.print(f"· {item.id} ({basis}) {one_line(f'{item.text} {item.quote}', 400)}", dim=True)
    if not (reply and reply.memories):
        cli.print(f"· {cli.say('persona.no_memories_used')}", dim=True)
    if reply and reply.stopped:
        cli.print(f"· {cli.say('persona.stopped', kinds=', '.join(reply.stopped))}", dim=True)


@click.command(cls=Command)
@click.argument("text")
def reply(cli: CliContext, text: str) -> None:
    """Draft an answer to TEXT in your own style. Nothing is sent. With `-`, read it from standard input."""
    text = cli.text_argument(text, "persona.nothing_to_answer")
    found = cli.soul.relics.draft_reply(text)
    if not found.draft and not cli.soul.model.is_configured():
        cli.warn(cli.say("persona.reply_needs_model"))
    elif found.generator == "records":
        cli.warn(cli.say("persona.earlier_words" if found.draft else "persona.no_draft"))
    others = found.precedents[1:] if found.generator == "records" else []
    lines = (f"  {item.id}  {item.when}  {one_line(item.quote, 200)}" for item in others)
    cli.show(found, [found.draft, *lines] if found.draft else ())
