"""Who agreed to a Relic of a real person, and whether the user is an adult."""

import re
from calendar import monthrange
from collections.abc import Callable
from dataclasses import asdict, dataclass
from datetime import date
from typing import Any, Literal

from soulkeep.errors import SoulError, UsageError
from soulkeep.home import Home
from soulkeep.nlp.dates import read_days
from soulkeep.persona.cues import has
from soulkeep.persona.profile import Persona
from soulkeep.persona.relics.files import dig
from soulkeep.store import personas

Agreement = Literal["self", "full", "partial", "relative", "none"]
AGREEMENTS: tuple[Agreement, ...] = ("self", "full", "partial", "relative", "none")
AUDIENCES = ("personal", "family", "team", "public")
_NOT_PEOPLE = ("pet", "place", "moment", "feishu-cli")
USABLE = ("given", "not_needed", "unrecorded")
_NOBODY_TO_ASK = "persona.consent_needs_flag"
_ADULT = "persona.adult"


@dataclass(frozen=True)
class Consent:
    """The answers to the six questions; the subject is the Relic's own name."""

    agreement: Agreement  # `relative`: they have died, the creator is close family, and no family objects
    extent: str = ""
    audience: str = "personal"
    commercial: bool = False
    expires: date | None = None

    @property
    def level(self) -> str:
        fully = self.agreement in ("self", "full")
        if self.agreement == "none" or (not fully and (self.commercial or self.audience == "public")):
            return "X"
        return "C" if self.audience == "public" else "A" if fully else "B"

    def record(self, subject: str, today: date) -> dict[str, Any]:
        if self.agreement not in AGREEMENTS or self.audience not in AUDIENCES:
            raise UsageError("persona.bad_consent", known=", ".join(AGREEMENTS), uses=", ".join(AUDIENCES))
        answers = asdict(self)
        return {
            "protocol": "six-question-consent-v1",
            "authorization_level": self.level,
            "subject": subject,
            "use_scope": answers.pop("audience"),
            "commercial_use": answers.pop("commercial"),
            **answers,
            "expires": self.expires and self.expires.isoformat(),
            "recorded": today.isoformat(),
        }


AskConsent = Callable[[str], Consent]  # is given the subject's name


def is_real_person(kind: str, status: str) -> bool:
    return kind not in _NOT_PEOPLE and status != "fictional"


def records(home: Home, persona: Persona) -> list[dict[str, Any]]:
    """A manifest may carry both the current and the legacy field; the store holds answers given here."""
    found = [dig(persona.manifest, path, kind=dict) for path in ("compliance.consent", "consent")]
    return [record for record in (*found, personas.state(home.db, persona.id).get("consent")) if record]


def standing(home: Home, persona: Persona) -> str:
    """`given`, `not_needed`, `missing`, `denied` or `expired`.

    With no manifest, nothing says that the subject is a real person, and consent is only `unrecorded`.
    """
    found = records(home, persona)
    if "denied" in (verdicts := [verdict(record, home.now().date()) for record in found]):
        return "denied"
    if personas.state(home.db, persona.id).get("consent"):
        return verdicts[-1]  # a renewal
    needed = is_real_person(persona.kind, persona.status)
    absent = "missing" if persona.manifest else "unrecorded"
    return next((v for v in ("expired", "given") if v in verdicts), absent if needed else "not_needed")


def verdict(record: dict[str, Any], today: date) -> str:
    level = str(record.get("authorization_level") or "").strip().upper()
    if re.match(r"X\b", level) or record.get("revoked") is True:
        return "denied"
    ends = [_last_day(str(value), today) for name, value in record.items() if has("folder.expiry", name)]
    if any(end and end < today for end in ends):
        return "expired"
    return "given" if level else "missing"


def _last_day(text: str, today: date) -> date | None:
    if not (match := re.search(r"(\d{4})(?:\D(\d\d?)(?:\D(\d\d?))?)?", text)):
        return None
    if not match[2] and (days := read_days(text, today)):
        return days[1]
    year, month = max(int(match[1]), 1), min(max(int(match[2] or 12), 1), 12)
    return date(year, month, max(1, min(int(match[3] or 31), monthrange(year, month)[1])))


def give(home: Home, persona: Persona, consent: Consent) -> None:
    personas.change_state(home.db, persona.id, consent=consent.record(persona.name, home.now().date()))


def require(home: Home, persona: Persona, ask: AskConsent | None = None) -> None:
    if ask and standing(home, persona) in ("missing", "unrecorded"):
        try:
            give(home, persona, ask(persona.name))
        except SoulError as error:
            if persona.manifest or error.key != _NOBODY_TO_ASK:
                raise
    if (found := standing(home, persona)) not in USABLE:
        raise SoulError(f"persona.consent_{found}", name=persona.name)
    if found == "unrecorded":
        home.warn(home.say("persona.consent_unrecorded", name=persona.name))


def require_adult(home: Home, adult: bool | Callable[[], bool]) -> None:
    """Asked once for the home."""
    if not home.db.get(_ADULT):
        if not (adult() if callable(adult) else adult):
            raise SoulError("persona.adults_only")
        home.db.set(_ADULT, True)


def withdraw_adult(home: Home) -> None:
    home.db.set(_ADULT, None)


def is_adult(home: Home) -> bool:
    return bool(home.db.get(_ADULT))
