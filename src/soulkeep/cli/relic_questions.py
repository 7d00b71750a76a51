"""The terminal's side of a Relic's questions: which one, consent, age, and sensitive memories."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from datetime import date
from typing import TYPE_CHECKING, Any, cast

import click

from soulkeep.cli.door import Door
from soulkeep.errors import SoulError, UsageError
from soulkeep.language.printable import one_line

if TYPE_CHECKING:
    from soulkeep.persona.profile import Persona
    from soulkeep.persona.relics.consent import Agreement, Consent
    from soulkeep.store.claims import Claim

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


def find(door: Door, relic: str | None) -> Persona:
    from soulkeep.api import relics

    return relics.find(door.keep, relic, _chooser(door))


def summon(door: Door, relic: str | None, adult: bool, agreement: str | None, said: str = "") -> Persona:
    from soulkeep.api import relics

    return relics.summon(
        door.keep,
        relic,
        adult=lambda: adult or door.agrees(door.say("persona.ask.adult"), flag="--adult"),
        given=lambda name: consent(door, name, agreement),
        choose=_chooser(door),
        said=said,
    )


def _chooser(door: Door) -> Callable[[Sequence[Persona]], Persona] | None:
    from soulkeep.persona.relics.catalogue import distinguished

    return (
        (lambda found: found[pick(door, "persona.ask.which", [distinguished(p) for p in found])])
        if door.can_ask
        else None
    )


def pick(door: Door, question: str, choices: Sequence[str]) -> int:
    for number, choice in enumerate(choices, 1):
        door.warn(f"  {number}. {one_line(choice, 200)}")
    return int(door.ask(door.say(question), flag="", choices=[str(n + 1) for n in range(len(choices))])) - 1


def consent(door: Door, name: str, agreement: str | None, **answers: Any) -> Consent:
    """With `--consent`, what is unstated means personal, non-commercial use."""
    from soulkeep.persona.relics.consent import Consent

    if agreement is None:
        if not door.can_ask:
            raise SoulError("persona.consent_needs_flag", name=name)
        agreement = door.ask(
            door.say("persona.ask.agreement", name=name), flag="--consent", choices=AGREEMENTS
        )
        if agreement != "none":
            answers = {
                "extent": door.ask(door.say("persona.ask.extent"), flag="", default=""),
                "audience": door.ask(
                    door.say("persona.ask.audience"), flag="", choices=AUDIENCES, default="personal"
                ),
                "commercial": door.agrees(door.say("persona.ask.commercial"), flag=""),
                "expires": door.ask(door.say("persona.ask.expires"), flag="", default=""),
            }
    expires = answers.pop("expires", None)
    try:
        return Consent(
            cast("Agreement", agreement), expires=date.fromisoformat(expires) if expires else None, **answers
        )
    except ValueError:
        raise UsageError("persona.bad_expiry", text=expires) from None


def reviewer(door: Door, sensitive: str | None) -> Callable[[Claim], bool | None]:
    def decide(claim: Claim) -> bool | None:
        if sensitive or not door.can_ask:
            return True if sensitive == "keep" and not door.for_agent else None
        question = door.say("persona.ask.sensitive", topic=claim.sensitive, text=one_line(claim.value, 300))
        return door.agrees(question, flag="--sensitive")

    return decide


def interview(door: Door, name: str) -> dict[str, list[str]]:
    from soulkeep.persona.relics.interview import SEVERAL, questions

    answers: dict[str, list[str]] = {}
    for key, question in questions(door.language, name).items():
        answers[key] = []
        while answer := door.ask(question, flag="--from, --answers", default="").strip():
            answers[key].append(answer)
            if key not in SEVERAL:
                break
            question = door.say("persona.ask.another")
    return answers
