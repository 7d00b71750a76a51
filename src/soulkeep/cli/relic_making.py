"""`soul relic create`, `learn`, `import`, `export` and `leave`."""

from __future__ import annotations

import os
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import click

from soulkeep import api
from soulkeep.cli import relic_questions as questions
from soulkeep.cli.context import CliContext, Command
from soulkeep.cli.import_output import ask
from soulkeep.errors import SoulError, UsageError
from soulkeep.printable import one_line

_PATH = click.Path(path_type=Path)
_SEAL_VARIABLE = "SOUL_RELIC_PASSWORD"


def _export_options(function: Callable[..., None]) -> Callable[..., None]:
    for option in (
        click.option(
            "--sensitive", type=click.Choice(["keep", "skip"]), help="Answer for all sensitive memories."
        ),
        click.option("--encoding", metavar="NAME", help="For a file that is not UTF-8, UTF-16 or GB18030."),
        click.option("--date-order", type=click.Choice(["dmy", "mdy"]), help="How to read 03/04/24."),
        click.option("--speaker", metavar="WHO", help="Their name or sender id in the export."),
        click.option("--from", "exports", multiple=True, type=_PATH, metavar="EXPORT", help="A chat export."),
    ):
        function = option(function)
    return function


def _import_arguments(
    cli: CliContext, date_order: str | None, encoding: str | None, sensitive: str | None
) -> dict[str, Any]:
    return {
        "options": api.sources.Options(date_order=date_order, encoding=encoding),
        "asker": partial(ask, cli),
        "review": questions.reviewer(cli, sensitive),
    }


def _report(cli: CliContext, made: api.relics.MadeRelic, key: str = "persona.made") -> None:
    for problem in made.problems[:20]:
        cli.warn(problem)
    lines = [
        cli.say(key, name=made.name, folder=made.folder, count=made.memories, relic=Path(made.folder).name)
    ]
    for name in ("sensitive_left_out", "voice_notes_skipped"):
        lines += [cli.say(f"persona.{name}", count=getattr(made, name))] * bool(getattr(made, name))
    lines += [
        cli.say("persona.conflict", id=c.id, key=c.key, value=one_line(c.value)) for c in made.conflicts
    ]
    cli.show(made, lines)


@click.command(cls=Command)
@click.argument("name")
@_export_options
@click.option("--answers", type=_PATH, metavar="FILE", help="The interview's answers, as a JSON object.")
@click.option(
    "--kind", default="human", show_default=True, help="human, pet, relationship, team, place, moment…"
)
@click.option("--relation", default="", help='Who they are to you, such as "grandmother".')
@questions.consent_option
def create(
    cli: CliContext,
    name: str,
    exports: tuple[Path, ...],
    speaker: str | None,
    answers: Path | None,
    kind: str,
    relation: str,
    agreement: str | None,
    **reading: str | None,
) -> None:
    """Make a Relic from a chat export, or from a short interview."""

    def choose_speaker(names: list[str]) -> str:
        return names[questions.pick(cli, "persona.ask.speaker", names[:30])]

    if exports and answers:
        raise UsageError("persona.from_or_answers")
    ask_consent = partial(questions.consent, cli, agreement=agreement)
    made = cli.soul.relics.create(
        name,
        exports=exports,
        speaker=speaker or (choose_speaker if cli.can_ask else None),
        answers=cli.soul.relics.read_answers(answers) if answers else partial(questions.interview, cli, name),
        kind=kind,
        relation=relation,
        given=ask_consent if agreement or api.relics.is_real_person(kind, "") else None,
        **_import_arguments(cli, **reading),
    )
    _report(cli, made)


@click.command(cls=Command)
@click.argument("relic")
@_export_options
def learn(
    cli: CliContext, relic: str, exports: tuple[Path, ...], speaker: str | None, **reading: str | None
) -> None:
    """Add what is new in an export. Conflicts are flagged, and nothing is overwritten."""
    if not exports:
        raise click.MissingParameter(param_type="option", param_hint="--from")
    made = cli.soul.relics.teach(
        questions.find(cli, relic), exports, speaker, **_import_arguments(cli, **reading)
    )
    _report(cli, made, "persona.taught")


def _passphrase(cli: CliContext, *, twice: bool = False) -> str:
    if given := os.environ.get(_SEAL_VARIABLE):
        return given
    typed = cli.ask(cli.say("persona.ask.seal"), flag=_SEAL_VARIABLE, hidden=True)
    if twice and typed != cli.ask(cli.say("persona.ask.seal_again"), flag=_SEAL_VARIABLE, hidden=True):
        raise SoulError("persona.seals_differ")
    return typed


@click.command("import", cls=Command)
@click.argument("path", type=_PATH)
@click.option("--real-person", is_flag=True, help="The card is of a real person, so consent is needed.")
def import_(cli: CliContext, path: Path, real_person: bool) -> None:
    """Bring in a Relic folder, a sealed Relic, or a character card (V2 or V3, JSON or PNG)."""
    made = cli.soul.relics.import_(path, passphrase=partial(_passphrase, cli), real_person=real_person)
    _report(cli, made)


@click.command(cls=Command)
@click.argument("relic")
@click.option("-o", "target", required=True, type=_PATH, metavar="FILE", help="Ending .json or .png.")
@click.option("--spec", type=click.Choice(["v2", "v3"]), default="v3", show_default=True)
@click.option("--picture", type=_PATH, metavar="PNG", help="The picture for a PNG card.")
@click.option("--yes", is_flag=True, help="Their consent, or the family's, covers sharing it.")
def export(cli: CliContext, relic: str, target: Path, spec: str, picture: Path | None, yes: bool) -> None:
    """Write a character card. Your conversations with the Relic stay out of it."""
    persona = questions.find(cli, relic)

    def agreed() -> bool:
        return yes or cli.agrees(cli.say("persona.ask.share", name=persona.name), flag="--yes")

    cli.soul.relics.export_card(persona, target, version=int(spec[1]), picture=picture, agreed=agreed)
    cli.show({"file": target}, cli.say("persona.exported", path=target))


@click.command(cls=Command)
@click.argument("name")
@click.option(
    "-o", "target", required=True, type=_PATH, metavar="PATH", help="A new folder, or a file if sealed."
)
@click.option(
    "--include",
    "parts",
    multiple=True,
    metavar="PART",
    help="identity, voice, personality, interests, episodes, people.",
)
@click.option("--without", multiple=True, metavar="ID", help="Leave out this fact; `soul facts` lists them.")
@click.option("--letter", default="", metavar="TEXT", help="Words for them, kept as its first memory.")
@click.option("--seal", is_flag=True, help=f"Encrypt it with a passphrase, typed or in {_SEAL_VARIABLE}.")
def leave(
    cli: CliContext,
    name: str,
    target: Path,
    parts: tuple[str, ...],
    without: tuple[str, ...],
    letter: str,
    seal: bool,
) -> None:
    """Leave a Relic of yourself, called NAME, for the people you love. You choose what goes in."""
    offered, asking = cli.soul.relics.own_parts(), not parts
    if unknown := set(without) - {claim.id for claims in offered.values() for claim in claims}:
        raise SoulError("core.unknown_id", id=min(unknown))
    chosen = list(parts) or [
        part
        for part, claims in offered.items()
        if claims and cli.agrees(cli.say("persona.ask.part", part=part, count=len(claims)), flag="--include")
    ]

    def keeps(claim: api.portrait.Claim) -> bool:
        is_personal = claim.origin != "inferred" or claim.key == "examples"
        question = cli.say("persona.ask.claim", text=one_line(claim.value, 200))
        return claim.id not in without and (
            not (asking and is_personal) or cli.agrees(question, flag="", default=True)
        )

    passphrase = _passphrase(cli, twice=True) if seal else None
    count = cli.soul.relics.leave(target, name, chosen, keeps=keeps, letter=letter, passphrase=passphrase)
    cli.show(
        {"path": target, "claims": count, "sealed": seal}, cli.say("persona.left", path=target, count=count)
    )


COMMANDS = (create, learn, import_, export, leave)
