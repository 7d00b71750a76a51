from __future__ import annotations

import click

from soulkeep import api
from soulkeep.cli import relic_making, relic_memory
from soulkeep.cli import relic_questions as questions
from soulkeep.cli.context import CliContext, Command


@click.group()
def relic() -> None:
    """Make and keep Relics: personas of someone or something you love. `soul chat` talks with one."""


relic.command_class = Command
for _command in (*relic_making.COMMANDS, *relic_memory.COMMANDS):
    relic.add_command(_command)


@relic.command("list")
def list_(cli: CliContext) -> None:
    """Every Relic in the home, and every folder that you have talked with."""
    found = cli.soul.relics.list()
    cli.show(found, (cli.say("persona.listed", **vars(row)) for row in found), empty="persona.none")


@relic.command()
@click.argument("relic")
@click.option("--file", metavar="NAME", help="Print one of its files, such as memory.md.")
def show(cli: CliContext, relic: str, file: str | None) -> None:
    """Who it is, its consent, taboos, corrections and drift."""
    if file:
        text = cli.soul.relics.file_text(questions.find(cli, relic), file)
        cli.show({"text": text}, text.removesuffix("\n"))
        return
    found = cli.soul.relics.show(questions.find(cli, relic))
    lines = [cli.say("persona.listed", **vars(found)), found.summary, cli.say("persona.shown", **vars(found))]
    for key in ("never_says", "taboos", "own_modes"):
        items = getattr(found, key)
        lines += [cli.say(f"persona.show.{key}", items="; ".join(items))] * bool(items)
    lines += [f"{c.id}  {c.trait}: {c.feedback}" for c in found.corrections]
    lines += [cli.say("persona.show.drift", **vars(found.drift))] if found.drift else []
    cli.show(found, filter(None, lines))


def _status_command(name: str, status: api.relics.Status, help_text: str) -> None:
    @relic.command(name, help=help_text)
    @click.argument("relic")
    def change(cli: CliContext, relic: str) -> None:
        persona = questions.find(cli, relic)
        cli.soul.relics.set_status(persona, status)
        cli.show(cli.soul.relics.summary(persona), cli.say(f"persona.now_{status}", name=persona.name))


_status_command("pause", "paused", "No conversation and no messages until you resume.")
_status_command("resume", "active", "Bring back a paused or retired Relic.")
_status_command("retire", "retired", "Say goodbye. Its folder and memories are kept; its messages end.")


@relic.command()
@click.argument("relic")
@click.option("--yes", is_flag=True, help="Do not ask.")
def erase(cli: CliContext, relic: str, yes: bool) -> None:
    """Erase its conversations, memories and snapshots, and its folder if that is in the home.

    The chats that it was made from stay in the archive.
    """
    persona = questions.find(cli, relic)
    cli.confirm(cli.say("persona.ask.erase", name=persona.name, folder=persona.folder), answered=yes)
    erased = cli.soul.relics.erase(persona)
    key = "persona.erased" if erased.folder_removed else "persona.erased_but_folder"
    cli.show(erased, cli.say(key, name=persona.name, folder=persona.folder))
    if erased.messages_kept:
        cli.warn(cli.say("persona.chats_kept", count=erased.messages_kept))


@relic.command()
@click.argument("relic")
@questions.consent_option
@click.option("--extent", default="", help="What they agreed may be used.")
@click.option(
    "--audience", type=click.Choice(questions.AUDIENCES), default="personal", help="Who may use it."
)
@click.option("--commercial", is_flag=True, help="They agreed to commercial use.")
@click.option("--expires", metavar="DATE", help="The last day of the consent.")
def consent(cli: CliContext, relic: str, agreement: str | None, **answers: object) -> None:
    """Record, renew or withdraw (`--consent none`) consent."""
    persona = questions.find(cli, relic)
    cli.soul.relics.give_consent(persona, questions.consent(cli, persona.name, agreement, **answers))
    found = cli.soul.relics.summary(persona)
    cli.show(found, cli.say("persona.shown", **vars(found)))


@relic.command()
@click.argument("relic")
@click.argument("switch", type=click.Choice(["on", "off"]))
@click.option("--less-often/--as-usual", default=None, help="At most one message in 14 days.")
@click.option(
    "--weather", "place", metavar="LAT,LON", help="Also ask Open-Meteo about this place, rounded to 0.1°."
)
@questions.adult_option
@questions.consent_option
def proactive(
    cli: CliContext,
    relic: str,
    switch: str,
    less_often: bool | None,
    place: str | None,
    adult: bool,
    agreement: str | None,
) -> None:
    """Let a Relic write first, or stop it. `soul relic proactive all off` stops every one."""
    on = switch == "on"
    if relic == "all" and not on:
        chosen = cli.soul.relics.personas()
    else:
        chosen = [questions.open_persona(cli, relic, adult, agreement) if on else questions.find(cli, relic)]
    for persona in chosen:
        cli.soul.relics.set_proactive(persona, on, less_often=less_often, place=place)
    lines = [cli.say(f"persona.proactive_{switch}", name=p.name, relic=p.slug) for p in chosen]
    cli.show({"proactive": on, "relics": [persona.id for persona in chosen]}, lines)


@relic.command()
@click.argument("relic")
def due(cli: CliContext, relic: str) -> None:
    """Print the message to send now, if there is one, and record it as sent. For a scheduler."""
    found = cli.soul.relics.due_messages(questions.find(cli, relic))
    cli.show(found, (line for message in found for line in (message.text, message.credit) if line))


@relic.command()
@click.argument("relic")
@click.option("--days", type=click.IntRange(1, 366), default=31, show_default=True)
def preview(cli: CliContext, relic: str, days: int) -> None:
    """What it would write first in the coming month. Nothing is sent."""
    persona = questions.find(cli, relic)
    found = cli.soul.relics.preview_messages(persona, days)
    lines = [f"{message.time:%Y-%m-%d %H:%M}  {message.type}: {message.text}" for message in found]
    cli.show(found, lines, empty="persona.nothing_coming")
