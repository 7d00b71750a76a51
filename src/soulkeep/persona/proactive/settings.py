"""What a Relic's folder asks for. None of it takes effect until the recipient opts in."""

import re
from dataclasses import dataclass
from datetime import time
from typing import Any

from soulkeep.persona.profile import Persona
from soulkeep.persona.relics.files import dig

QUIET_HOURS = (time(22, 30), time(8, 30))
MOST_A_WEEK = 2
MISSING_YOU_DAYS = 14
_SECTIONS = {
    "holiday": "holidays",
    "anniversary": "anniversaries",
    "weather": "weather",
    "random": "random_miss",
}


@dataclass(frozen=True)
class Settings:
    enabled: bool
    types: frozenset[str]
    holidays: list[str]
    anniversaries: list[dict[str, Any]]
    quiet_hours: tuple[time, time]
    most_a_week: int
    missing_you_days: float


def settings_of(persona: Persona) -> Settings:
    """A folder may tighten the caps, never loosen them. With no file, only dates are greeted."""
    config, manifest = persona.proactive, dig(persona.manifest, "automation.proactive", kind=dict)

    types = {kind for kind, name in _SECTIONS.items() if dig(config, f"{name}.enabled", kind=bool)}
    start, end = (
        _clock(dig(config, f"quiet_hours.{edge}")) or _clock(dig(manifest, f"quiet_hours_{edge}")) or usual
        for edge, usual in zip(("start", "end"), QUIET_HOURS, strict=True)
    )
    weekly = [_number(config.get("global_max_per_week")), _number(manifest.get("max_per_week")), MOST_A_WEEK]
    dates = dig(config, "anniversaries.dates", kind=list) or dig(manifest, "anniversaries", kind=list)
    holidays = dig(config, "holidays.list", kind=list) or dig(manifest, "holidays", kind=list)
    interval = _number(dig(config, "random_miss", kind=dict).get("min_interval_days"))
    return Settings(
        config.get("enabled") is not False,
        frozenset(types if config else ("holiday", "anniversary")),
        [name for name in holidays if isinstance(name, str)],
        [item if isinstance(item, dict) else {"date": item} for item in dates],
        (start, end),
        int(min(limit for limit in weekly if limit is not None)),
        max(MISSING_YOU_DAYS, interval or 0),
    )


def _clock(text: str) -> time | None:
    match = re.fullmatch(r"\s*([01]?[0-9]|2[0-4])[:：]([0-5][0-9])(?::00)?\s*", text)
    return time(int(match[1]) % 24, int(match[2])) if match else None


def _number(value: object) -> float | None:
    return float(str(value)) if re.fullmatch(r"[0-9]{1,6}(?:\.[0-9]+)?", str(value)) else None
