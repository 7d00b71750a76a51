"""The questions that Relic commands ask on a terminal: which one, consent, age, and sensitive memories."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

import click

from soulkeep import api
from soulkeep.cli.context import CliContext
from soulkeep.errors import SoulError
from soulkeep.printable import one_line

AGREEMENTS = ("self", "full", "partial", "relative", "none")
AUDIENCES = ("personal", "family", "team", "public")

adult_option = click.option("--adult", is_flag=True, help="You are 18 or over. Remembered.")
consent_option = click.option(
    "--consent",
    "agreement",
    type=click.Choice(AGREEMENTS),
    help="For a real person: it is you (self), they agreed (full, partial), "
    "or they have died, you are close family and no family objects (relative).",
)


def find(cli: CliContext, relic: str | None) -> api.relics.Persona:
    return cli.soul.relics.find(relic, _chooser(cli))


def open_persona(
    cli: CliContext, relic: str | None, adult: bool, agreement: str | None, said: str = ""
) -> api.relics.Persona:
    return cli.soul.relics.open(
        relic,
        adult=lambda: adult or cli.agrees(cli.say("persona.ask.adult"), flag="--adult"),
        given=lambda name: consent(cli, name, agreement),
        choose=_chooser(cli),
        said=said,
    )


def _chooser(cli: CliContext) -> Callable[[Sequence[api.relics.Persona]], api.relics.Persona] | None:
    def choose(found: Sequence[api.relics.Persona]) -> api.relics.Persona:
        return found[pick(cli, "persona.ask.which", list(map(api.relics.distinguished, found)))]

    return choose if cli.can_ask else None


def pick(cli: CliContext, question: str, choices: Sequence[str]) -> int:
    for number, choice in enumerate(choices, 1):
        cli.warn(f"  {number}. {one_line(choice, 200)}")
    return int(cli.ask(cli.say(question), flag="", choices=[str(n + 1) for n in range(len(choices))])) - 1


def consent(cli: CliContext, name: str, agreement: str | None, **answers: Any) -> api.relics.Consent:
    """Consent from the flags, or else from questions. The default is personal, non-commercial use."""
    if agreement is None:
        if not cli.can_ask:
            raise SoulError("persona.consent_needs_flag", name=name)
        agreement = cli.ask(cli.say("persona.ask.agreement", name=name), flag="--consent", choices=AGREEMENTS)
        if agreement != "none":
            answers = {
                "extent": cli.ask(cli.say("persona.ask.extent"), flag="", default=""),
                "audience": cli.ask(
                    cli.say("persona.ask.audience"), flag="", choices=AUDIENCES, default="personal"
                ),
                "commercial": cli.agrees(cli.say("persona.ask.commercial"), flag=""),
                "expires": cli.ask(cli.say("persona.ask.expires"), flag="", default=""),
            }
    return api.relics.consent_of(agreement, **answers)


def reviewer(cli: CliContext, sensitive: str | None) -> Callable[[api.portrait.Claim], bool | None]:
    def decide(claim: api.portrait.Claim) -> bool | None:
        if sensitive or not cli.can_ask:
            return True if sensitive == "keep" and not cli.for_agent else None
        question = cli.say("persona.ask.sensitive", topic=claim.sensitive, text=one_line(claim.value, 300))
        return cli.agrees(question, flag="--sensitive")

    return decide


def interview(cli: CliContext, name: str) -> dict[str, list[str]]:
    answers: dict[str, list[str]] = {}
    for key, question in cli.soul.relics.questions(name).items():
        answers[key] = []
        while answer := cli.ask(question, flag="--from, --answers", default="").strip():
            answers[key].append(answer)
            if key not in api.relics.SEVERAL:
                break
            question = cli.say("persona.ask.another")
    return answers
