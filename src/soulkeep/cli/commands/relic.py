import click

from soulkeep.cli import relic_making, relic_memory
from soulkeep.cli import relic_questions as questions
from soulkeep.cli.door import Door, with_door


@click.group("relic")
def command() -> None:
    """Make and keep Relics: personas of someone or something you love. `soul chat` talks with one."""


for _command in (*relic_making.COMMANDS, *relic_memory.COMMANDS):
    command.add_command(_command)


@command.command("list")
@with_door
def list_(door: Door) -> None:
    """Every Relic in the home, and every folder that you have talked with."""
    from soulkeep.api import relics

    found = relics.list_relics(door.keep)
    door.show(
        found, lambda: [door.say("persona.listed", **row) for row in found] or [door.say("persona.none")]
    )


@command.command()
@click.argument("relic")
@click.option("--file", metavar="NAME", help="Print one of its files, such as memory.md.")
@with_door
def show(door: Door, relic: str, file: str | None) -> None:
    """Who it is, its consent, taboos, corrections and drift."""
    from soulkeep.api import relics

    if file:
        text = relics.file_text(door.keep, questions.find(door, relic), file)
        door.show({"text": text}, text.removesuffix("\n"))
        return
    found = relics.show(door.keep, questions.find(door, relic))
    lines = [door.say("persona.listed", **found), found["summary"], door.say("persona.shown", **found)]
    for key in ("never_says", "taboos", "own_modes"):
        lines += [door.say(f"persona.show.{key}", items="; ".join(found[key]))] * bool(found[key])
    lines += [f"{c.id}  {c.trait}: {c.feedback}" for c in found["corrections"]]
    lines += [door.say("persona.show.drift", **vars(found["drift"]))] if found["drift"] else []
    door.show(found, lambda: filter(None, lines))


def _status_command(name: str, status: str, help_text: str) -> None:
    @command.command(name, help=help_text)
    @click.argument("relic")
    @with_door
    def change(door: Door, relic: str) -> None:
        from soulkeep.api import relics
        from soulkeep.persona.relics import catalogue

        persona = questions.find(door, relic)
        catalogue.set_status(door.keep, persona, status)  # type: ignore[arg-type]
        door.show(relics.summary(door.keep, persona), door.say(f"persona.now_{status}", name=persona.name))


_status_command("pause", "paused", "No conversation and no messages until you resume.")
_status_command("resume", "active", "Bring back a paused or retired Relic.")
_status_command("retire", "retired", "Say goodbye. Its folder and memories are kept; its messages end.")


@command.command()
@click.argument("relic")
@click.option("--yes", is_flag=True, help="Do not ask.")
@with_door
def erase(door: Door, relic: str, yes: bool) -> None:
    """Erase its conversations, memories and snapshots, and its folder if that is in the home.

    The chats that it was made from stay in the archive.
    """
    from soulkeep.api import relics
    from soulkeep.persona.relics import catalogue

    persona = questions.find(door, relic)
    kept = catalogue.source_messages(door.keep, persona)
    door.confirm(door.say("persona.ask.erase", name=persona.name, folder=persona.folder), answered=yes)
    removed = relics.erase(door.keep, persona)
    text = door.say(
        "persona.erased" if removed else "persona.erased_but_folder", name=persona.name, folder=persona.folder
    )
    door.show({"id": persona.id, "folder_removed": removed, "messages_kept": kept}, text)
    if kept:
        door.keep.warn(door.say("persona.chats_kept", count=kept))


@command.command()
@click.argument("relic")
@questions.consent_option
@click.option("--extent", default="", help="What they agreed may be used.")
@click.option(
    "--audience", type=click.Choice(questions.AUDIENCES), default="personal", help="Who may use it."
)
@click.option("--commercial", is_flag=True, help="They agreed to commercial use.")
@click.option("--expires", metavar="DATE", help="The last day of the consent.")
@with_door
def consent(door: Door, relic: str, agreement: str | None, **answers: object) -> None:
    """Record, renew or withdraw (`--consent none`) consent."""
    from soulkeep.api import relics
    from soulkeep.persona.relics.consent import give

    persona = questions.find(door, relic)
    give(door.keep, persona, questions.consent(door, persona.name, agreement, **answers))
    found = relics.summary(door.keep, persona)
    door.show(found, door.say("persona.shown", **found))


@command.command()
@click.argument("relic")
@click.argument("switch", type=click.Choice(["on", "off"]))
@click.option("--less-often/--as-usual", default=None, help="At most one message in 14 days.")
@click.option(
    "--weather", "place", metavar="LAT,LON", help="Also ask Open-Meteo about this place, rounded to 0.1°."
)
@questions.adult_option
@questions.consent_option
@with_door
def proactive(
    door: Door,
    relic: str,
    switch: str,
    less_often: bool | None,
    place: str | None,
    adult: bool,
    agreement: str | None,
) -> None:
    """Let a Relic write first, or stop it. `soul relic proactive all off` stops every one."""
    from soulkeep.api import relics
    from soulkeep.persona.proactive.settings import settings_of
    from soulkeep.persona.relics.catalogue import every_relic

    on = switch == "on"
    if relic == "all" and not on:
        chosen = every_relic(door.keep)
    else:
        chosen = [questions.summon(door, relic, adult, agreement) if on else questions.find(door, relic)]
    for persona in chosen:
        relics.set_proactive(door.keep, persona, on, less_often=less_often, place=place)
        if on and not settings_of(persona).enabled:
            door.warn(door.say("persona.folder_disables", folder=persona.folder))
    lines = [door.say(f"persona.proactive_{switch}", name=p.name, relic=p.slug) for p in chosen]
    door.show({"proactive": on, "relics": [persona.id for persona in chosen]}, lambda: lines)


@command.command()
@click.argument("relic")
@with_door
def due(door: Door, relic: str) -> None:
    """Print the message to send now, if there is one, and record it as sent. For a scheduler."""
    from soulkeep.api import relics

    found = relics.due_messages(door.keep, questions.find(door, relic))
    door.show(found, lambda: (line for message in found for line in (message.text, message.credit) if line))


@command.command()
@click.argument("relic")
@click.option("--days", type=click.IntRange(1, 366), default=31, show_default=True)
@with_door
def preview(door: Door, relic: str, days: int) -> None:
    """What it would write first in the coming month. Nothing is sent."""
    from soulkeep.persona.proactive.due import preview
    from soulkeep.persona.relics.consent import require

    persona = questions.find(door, relic)
    require(door.keep, persona)
    found = preview(door.keep, persona, days)
    lines = [f"{message.time:%Y-%m-%d %H:%M}  {message.type}: {message.text}" for message in found]
    door.show(found, lambda: lines or [door.say("persona.nothing_coming")])
