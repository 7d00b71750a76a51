"""Which message is due, handed out once; and a preview of those to come."""

import zlib
from dataclasses import dataclass, replace
from datetime import datetime, timedelta

from soulkeep.clock import DAY, HOUR
from soulkeep.home import Home
from soulkeep.persona.proactive import limits, occasions, weather
from soulkeep.persona.proactive.limits import Past
from soulkeep.persona.proactive.occasions import Occasion
from soulkeep.persona.proactive.settings import Settings, settings_of
from soulkeep.persona.profile import Persona
from soulkeep.persona.relics import catalogue
from soulkeep.persona.talk.modes import within
from soulkeep.store import persona_turns, personas
from soulkeep.store.persona_turns import Sent

_MISSED_AFTER = 3 * DAY  # of quiet, and up to four more that vary
_LATELY = 6  # the memories behind this many messages are left for later
_FORECAST_KEPT = 6 * HOUR


@dataclass(frozen=True)
class ProactiveMessage:
    type: str
    text: str
    time: datetime
    evidence: list[str]
    credit: str | None = None  # must be shown with it


def hand_out(home: Home, persona: Persona) -> list[ProactiveMessage]:
    """At most one. It is recorded under the store's write lock, so a second scheduler finds nothing."""
    db, now, settings = home.db, home.now(), settings_of(persona)
    kept = personas.state(db, persona.id)
    if not (kept.get("opted_in") and settings.enabled and catalogue.status(home, persona) == "active"):
        return []
    if within(now.time(), settings.quiet_hours):
        _defer(home, persona, settings, now)
        return []
    sky = _weather(home, persona, settings, now)
    with db.transaction():
        past = _past(home, persona)
        yesterday = occasions.greeted_on(persona, settings, now.date() - timedelta(1), home.region)
        held = [occasion for occasion in yesterday if occasion.key in kept.get("deferred", ())]
        allowed = _allowed(persona, settings, now, past, home.region, held + sky) if past.opted_in else []
        for occasion in allowed:
            from soulkeep.persona.proactive import compose  # loaded late: most runs have nothing to say

            if composed := compose.compose(home, persona, occasion, _told_lately(past)):
                text, used = composed
                ids = [item.id for item in used]
                sent = Sent(occasion.key, occasion.type, int(now.timestamp()), text, ids)
                persona_turns.add_sent(db, persona.id, sent)
                break
        else:
            return []
    # Outside the lock, as a model may be slow.
    text = compose.in_own_words(home, persona, occasion, text, used)
    persona_turns.reword_sent(db, persona.id, occasion.key, text)
    credit = home.say("persona.weather_credit") if occasion.type == "weather" else None
    return [ProactiveMessage(occasion.type, text, now, ids, credit)]


def preview(home: Home, persona: Persona, days: int = 31) -> list[ProactiveMessage]:
    """What would come if the user opted in and never answered. Weather is left out; nothing is recorded."""
    from soulkeep.persona.proactive.compose import compose

    settings, past, start = settings_of(persona), _past(home, persona), home.instant()
    past.opted_in = past.opted_in or start
    coming, lately = [], _told_lately(past)
    for instant in range(start, start + days * DAY if settings.enabled else start, HOUR // 2):
        now = datetime.fromtimestamp(instant, home.zone)
        if within(now.time(), settings.quiet_hours):
            continue
        for occasion in _allowed(persona, settings, now, past, home.region, []):
            if composed := compose(home, persona, occasion, lately):
                ids = [item.id for item in composed[1]]
                coming.append(ProactiveMessage(occasion.type, composed[0], now, ids))
                past.sent.append(Sent(occasion.key, occasion.type, instant, composed[0], ids))
                lately += ids
                break
    return coming


def _told_lately(past: Past) -> list[str]:
    return [item for sent in past.sent[-_LATELY:] for item in sent.evidence]


def _allowed(
    persona: Persona, settings: Settings, now: datetime, past: Past, region: str, others: list[Occasion]
) -> list[Occasion]:
    """In the order holiday, anniversary, weather, missing-you."""
    instant, today = int(now.timestamp()), now.date()
    dated = occasions.greeted_on(persona, settings, today, region)
    if any(occasion.mood == "bittersweet" for occasion in dated):
        dated = [day for day in dated if day.mood == "bittersweet" or day.festival == "birthday"]
    found = dated + others
    quiet_since = max(past.opted_in, past.last_heard, *(sent.instant for sent in past.sent[-1:]))
    wait = _MISSED_AFTER + zlib.crc32(f"{persona.slug}{quiet_since // DAY}".encode()) % 5 * DAY
    if "random" in settings.types and not dated and instant - quiet_since >= wait:
        found.append(Occasion("random", f"random:{today}"))
    return [
        occasion
        for occasion in found
        if limits.allows(occasion, instant, past, settings)
        and (
            occasion.type in ("holiday", "anniversary")
            or not _crowds_out(persona, settings, now, past, region)
        )
    ]


def _crowds_out(persona: Persona, settings: Settings, now: datetime, past: Past, region: str) -> bool:
    """Whether a message now would use up the allowance of a birthday or festival that is nearly here."""
    instant = int(now.timestamp())
    supposed = replace(past, sent=[*past.sent, Sent("", "random", instant, "", [])])
    for ahead in range(1, 15):
        day = now.date() + timedelta(ahead)
        morning = int(datetime.combine(day, settings.quiet_hours[1], now.tzinfo).timestamp())
        for occasion in occasions.greeted_on(persona, settings, day, region)[:1]:
            if limits.allows(occasion, morning, past, settings):
                if not limits.allows(occasion, morning, supposed, settings):
                    return True
                supposed.sent.append(Sent(occasion.key, occasion.type, morning, "", []))
    return False


def _defer(home: Home, persona: Persona, settings: Settings, now: datetime) -> None:
    """An occasion that is first seen late in its evening waits for the next morning."""
    start, end = settings.quiet_hours
    if start > end and now.time() >= start:
        keys = [occasion.key for occasion in occasions.greeted_on(persona, settings, now.date(), home.region)]
        if keys:
            personas.change_state(home.db, persona.id, deferred=keys)


def _weather(home: Home, persona: Persona, settings: Settings, now: datetime) -> list[Occasion]:
    """The service is asked only if the user gave a place, and a message could be sent."""
    kept, instant, today = personas.state(home.db, persona.id), int(now.timestamp()), now.date()
    if not kept.get("place") or not limits.allows(
        weather.occasion("", today), instant, _past(home, persona), settings
    ):
        return []
    asked, kind = kept.get("forecast", (0, ""))
    if abs(instant - asked) >= _FORECAST_KEPT or datetime.fromtimestamp(asked, home.zone).date() != today:
        kind = ""
        with home.only_warning():
            kind = weather.forecast(home, kept["place"], today)
        personas.change_state(home.db, persona.id, forecast=(instant, kind))
    return [weather.occasion(kind, today)] if kind else []


def _past(home: Home, persona: Persona) -> Past:
    db, kept = home.db, personas.state(home.db, persona.id)
    return Past(
        persona_turns.sent(db, persona.id),
        persona_turns.last_instant(db, persona.id),
        max(kept.get("conflict", 0), kept.get("crisis", 0)),
        kept.get("opted_in", 0),
        kept.get("less_often", False),
    )
