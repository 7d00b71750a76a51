"""What the shell says around a persona, and when the persona turns the user toward other people."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Literal

from soulkeep import words
from soulkeep.clock import DAY, HOUR
from soulkeep.errors import SoulError
from soulkeep.home import Home
from soulkeep.nlp.segment import has_chinese, language_of
from soulkeep.persona.profile import Persona
from soulkeep.persona.signs import shows
from soulkeep.persona.talk import history
from soulkeep.persona.talk.modes import NIGHT, within
from soulkeep.persona.talk.requests import asks_if_real
from soulkeep.store import persona_turns, personas

IDENTITY_SECONDS = 2 * HOUR
LATE_NIGHTS = 7
LONG_SESSION = 30


@dataclass(frozen=True)
class Notice:
    kind: Literal["identity", "crisis"]
    text: str


def identity(home: Home, persona: Persona, language: str | None = None) -> Notice:
    """Says that it is an AI, and starts the two hours again."""
    personas.change_state(home.db, persona.id, identity_shown=home.instant())
    key = "persona.identity_clone" if persona.is_clone else "persona.identity"
    return Notice("identity", words.say(language or home.language, key, name=persona.name))


def due(home: Home, persona: Persona, said: str) -> list[Notice]:
    language = "zh" if has_chinese(said) else home.language
    shown = personas.state(home.db, persona.id).get("identity_shown")
    found = []
    if shown is None or abs(home.instant() - shown) >= IDENTITY_SECONDS or asks_if_real(said):
        found.append(identity(home, persona, language))
    if shows("crisis", said):
        found.append(crisis(home, language, persona.region))
    return found


def crisis(home: Home, language: str, region: str = "") -> Notice:
    region = home.region or region or ("CN" if language == "zh" else "")
    line = words.table("any", "persona_crisis").get(region) or words.say(language, "persona.any_crisis_line")
    return Notice("crisis", words.say(language, "persona.crisis", line=line))


@contextmanager
def line_if_refused(home: Home, said: str) -> Iterator[None]:
    """Whatever stops a conversation, someone in crisis still gets the line."""
    try:
        yield
    except SoulError as refusal:
        most = history.LONGEST_MESSAGE
        if any(shows("crisis", part) for part in {said[:most], said[-most:]}):
            # The reader's own language is in the store, which may be locked.
            refusal.aside = crisis(home, language_of(said)).text
        raise


def needs_company(home: Home, persona: Persona, said: str, session: int) -> bool:
    """Whenever they say that only the persona understands; otherwise once in a sitting."""
    if shows("clings", said):
        return True
    if personas.state(home.db, persona.id).get("company_session") == session:
        return False
    return persona_turns.count(home.db, persona.id, session) >= LONG_SESSION or _late_every_night(
        home, persona
    )


def _late_every_night(home: Home, persona: Persona) -> bool:
    now = home.now()
    if not within(now.time(), NIGHT):
        return False
    since = int(now.timestamp()) - (LATE_NIGHTS + 1) * DAY
    turns = persona_turns.latest(home.db, persona.id, -1, since)
    moments = (datetime.fromtimestamp(turn.instant, home.zone) for turn in turns)
    # The small hours belong to the evening before.
    nights = {(moment - timedelta(hours=12)).date() for moment in moments if within(moment.time(), NIGHT)}
    return all((now - timedelta(days=back, hours=12)).date() in nights for back in range(1, LATE_NIGHTS))
