"""Festivals, birthdays and anniversaries, by the day."""

import re
from calendar import isleap
from dataclasses import dataclass
from datetime import date, timedelta
from functools import cache
from typing import Any

from soulkeep import words
from soulkeep.persona.proactive.settings import Settings, settings_of
from soulkeep.persona.profile import Persona
from soulkeep.printable import one_line

_DATE = re.compile(r"(?:([0-9]{4})[-/.])?([0-9]{1,2})[-/.]([0-9]{1,2})")


@dataclass(frozen=True)
class Occasion:
    type: str  # holiday, anniversary, weather or random
    key: str  # the same each time that this occasion is looked at, so that it is sent once
    mood: str = "happy"  # or neutral, or bittersweet
    festival: str = ""
    label: str = ""
    origin: str = ""  # the date that it commemorates, or the kind of weather


def _calendar() -> dict[str, Any]:
    return words.table("any", "persona_calendar")


@cache
def festival_day(name: str, year: int, region: str = "") -> date:
    rule = _calendar()["festivals"][name]
    rule = rule.get("regions", {}).get(region, rule)
    if rule.get("easter"):
        from dateutil.easter import easter

        return date.fromordinal(easter(year).toordinal())
    if rule.get("lunar") or "solar_term" in rule:
        from lunar_python import Lunar

        lunar = Lunar.fromYmd(year, rule.get("month", 3), rule.get("day", 1))
        solar = lunar.getJieQiTable()[rule["solar_term"]] if "solar_term" in rule else lunar.getSolar()
        return date(solar.getYear(), solar.getMonth(), solar.getDay()) + timedelta(rule.get("shift", 0))
    day = date(year, rule["month"], rule["day"])
    return day + timedelta((rule["weekday"] - day.weekday()) % 7) if "weekday" in rule else day


def falls_on(text: str, day: date) -> bool:
    """Whether `day` is a return of that date. 29 February comes on the 28th in other years."""
    match = _DATE.match(text.strip())
    if not match or int(match[1] or 0) >= day.year:
        return False
    month, number = int(match[2]), int(match[3])
    if (month, number) == (2, 29) and not isleap(day.year):
        number = 28
    return (day.month, day.day) == (month, number)


def _of_locale(table: str, persona: Persona, region: str) -> list[str]:
    return [name for key in (persona.language, region) for name in _calendar()[table].get(key, ())]


def _holidays(names: list[str], day: date, region: str) -> list[Occasion]:
    found = []
    for name in sorted(dict.fromkeys(names), key=lambda name: not name.startswith("birthday:")):
        festival, _, born = name.partition(":")
        rule = _calendar()["festivals"].get(name)
        if (
            falls_on(born, day)
            if festival == "birthday"
            else rule and festival_day(name, day.year, region) == day
        ):
            mood = "bittersweet" if rule and rule.get("solemn") else "happy"
            found.append(Occasion("holiday", f"{festival}:{day}", mood, festival, origin=born))
    return found


def _anniversaries(settings: Settings, day: date) -> list[Occasion]:
    found = []
    for place, item in enumerate(settings.anniversaries):
        if falls_on(origin := str(item.get("date")), day):
            # A mood that we do not know may be a sad one.
            given = item.get("type", "neutral")
            mood = given if given in ("happy", "neutral") else "bittersweet"
            label = one_line(str(item.get("label") or origin))
            found.append(
                Occasion("anniversary", f"anniversary:{place}:{day}", mood, label=label, origin=origin)
            )
    return found


def greeted_on(persona: Persona, settings: Settings, day: date, region: str) -> list[Occasion]:
    """What the Relic would write first about. The locale's festivals stand in when its folder lists none."""
    region = persona.region or region
    names = settings.holidays or _of_locale("greeted", persona, region)
    found = _holidays(names, day, region) + _anniversaries(settings, day)
    return [occasion for occasion in found if occasion.type in settings.types]


def noticed_on(persona: Persona, day: date, region: str) -> list[Occasion]:
    """What a conversation on that day should not ignore."""
    settings, region = settings_of(persona), persona.region or region
    names = (
        settings.holidays + _of_locale("greeted", persona, region) + _of_locale("noticed", persona, region)
    )
    return _holidays(names, day, region) + _anniversaries(settings, day)
