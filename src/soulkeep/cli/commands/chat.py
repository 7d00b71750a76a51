from __future__ import annotations

import sys
from contextlib import suppress
from typing import TYPE_CHECKING

import click

from soulkeep.cli import relic_questions as questions
from soulkeep.cli.door import Door, with_door
from soulkeep.errors import SoulError, UsageError
from soulkeep.language.printable import one_line

if TYPE_CHECKING:
    from soulkeep.persona.profile import Persona
    from soulkeep.persona.talk.turn import Reply

_SHOWN_AT_START, _SHOWN_ON_REQUEST = 3, 20


@click.command("chat")
@click.argument("relic", required=False)
@click.option("--say", metavar="TEXT", help="One turn, in place of a conversation.")
@click.option("--prompt", is_flag=True, help="Print the prompt for --say, and record nothing.")
@click.option("--draft", metavar="TEXT", help="Check this as the reply to --say, in place of a model's.")
@questions.adult_option
@questions.consent_option
@with_door
def command(
    door: Door,
    relic: str | None,
    say: str | None,
    prompt: bool,
    draft: str | None,
    adult: bool,
    agreement: str | None,
) -> None:
    """Talk with a Relic (a name or a folder), or with your own clone."""
    from soulkeep.api import relics

    if draft is not None and (say is None or prompt):
        raise UsageError("persona.draft_needs_say")
    persona = questions.summon(door, relic, adult, agreement, say or "")
    if prompt:
        prepared = relics.prepare(door.keep, persona, say or "")
        door.show(prepared, lambda: (f"[{part['role']}]\n{part['content']}\n" for part in prepared.prompt))
    elif say is None:
        _converse(door, persona)
    elif draft is not None:
        checked = relics.check_draft(door.keep, persona, say, draft)
        door.show(checked, lambda: (f"✗ {problem['text']}" for problem in checked.problems))
        if checked.turn and not door.as_json:
            _show(door, persona, checked.turn)
    else:
        _say_if_no_model(door, persona)
        _show(door, persona, relics.take_turn(door.keep, persona, say))


def _say_if_no_model(door: Door, persona: Persona) -> None:
    from soulkeep.model import configured_model

    if persona.is_clone and not (persona.examples or persona.memories):
        door.warn(door.say("core.no_messages"))
    if configured_model(door.keep) is None:
        door.warn(door.say("persona.no_model"))


def _show(door: Door, persona: Persona, reply: Reply) -> None:
    if door.as_json:
        door.print_json(reply)
        return
    for notice in reply.notices:
        if notice.kind == "identity":
            door.print(f"· {notice.text}", dim=True)
    door.print(f"{persona.name}: {reply.reply}", fg="cyan")
    for notice in reply.notices:
        if notice.kind == "crisis":
            door.print(f"· {notice.text}", bold=True)
    for hint in reply.hints:
        door.print(f"· {hint}", dim=True)


def _converse(door: Door, persona: Persona) -> None:
    from soulkeep.api import relics
    from soulkeep.persona.talk import notices

    _say_if_no_model(door, persona)
    if not door.as_json:
        door.print(f"· {notices.identity(door.keep, persona).text}", dim=True)
        door.print(f"· {door.say('persona.chat_help')}", dim=True)
        _history(door, persona, _SHOWN_AT_START)
    last = None
    while (said := _read(door)) is not None and said not in ("/quit", "/exit"):
        if said == "/why":
            _why(door, last)
        elif said == "/history":
            _history(door, persona, _SHOWN_ON_REQUEST)
        elif said.startswith("/") and said[1:].isalpha():
            door.print(f"· {door.say('persona.chat_help')}", dim=True)
        elif said:
            # Opened afresh, so that an edit, a pause or a consent that lapses takes effect at once.
            persona = relics.summon(door.keep, None if persona.is_clone else persona.id, said=said)
            try:
                last = relics.take_turn(door.keep, persona, said)
            except SoulError as error:
                if not (error.key.startswith(("model.", "persona.too_long")) and door.can_ask):
                    raise
                door.warn(error.text(door.language))
            else:
                _show(door, persona, last)


def _read(door: Door) -> str | None:
    if not door.can_ask or door.as_json:
        line = sys.stdin.readline()
        return line.strip() if line else None
    with suppress(ImportError):
        import readline  # noqa: F401 - gives `input` line editing and the up arrow
    try:
        return input("> ").strip()
    except (EOFError, KeyboardInterrupt):
        door.print()
        return None


def _history(door: Door, persona: Persona, count: int) -> None:
    from soulkeep.persona.talk import history

    for turn in [] if door.for_agent else history.latest(door.keep.db, persona.id, count):
        door.print(f"> {one_line(turn.said, 300)}\n{persona.name}: {one_line(turn.reply, 300)}", dim=True)


def _why(door: Door, reply: Reply | None) -> None:
    for item in reply.memories if reply else ():
        told = "" if item.standing == "record" else door.say("persona.you_told")
        basis = ", ".join(filter(None, (item.when, item.level, item.source, told)))
        door.print(f"· {item.id} ({basis}) {one_line(f'{item.text} {item.quote}', 400)}", dim=True)
    if not (reply and reply.memories):
        door.print(f"· {door.say('persona.no_memories_used')}", dim=True)
    if reply and reply.stopped:
        door.print(f"· {door.say('persona.stopped', kinds=', '.join(reply.stopped))}", dim=True)
