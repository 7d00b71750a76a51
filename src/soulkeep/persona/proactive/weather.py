"""Weather worth a word, from Open-Meteo. Only coordinates rounded to about ten kilometres are sent."""

from datetime import date
from typing import Any

from soulkeep.errors import SoulError, UsageError
from soulkeep.home import Home
from soulkeep.persona.proactive.occasions import Occasion
from soulkeep.printable import one_line

DROP, HEAT = 8, 35  # degrees Celsius
# WMO codes.
_STORMS, _SNOW = {65, 67, 82, 95, 96, 99}, {75, 86}
_SECONDS = 10


def coordinates(text: str) -> tuple[float, float]:
    try:
        latitude, longitude = map(float, text.replace("，", ",").split(","))
    except ValueError:
        raise UsageError("persona.bad_place", text=text) from None
    if not (abs(latitude) <= 90 and abs(longitude) <= 180):
        raise UsageError("persona.bad_place", text=text)
    return round(latitude, 1), round(longitude, 1)


def forecast(home: Home, place: list[float], today: date) -> str:
    """`storm`, `snow`, `cold` or `heat`; empty for an ordinary day."""
    import httpx2

    query: dict[str, Any] = {
        "latitude": place[0],
        "longitude": place[1],
        "daily": "weather_code,temperature_2m_max,temperature_2m_min",
        "timezone": "auto",
        "past_days": 1,
        "forecast_days": 2,
    }
    try:
        response = httpx2.get(home.config["persona.weather_url"], params=query, timeout=_SECONDS)
        daily = response.raise_for_status().json()["daily"]
        return _notable(daily, daily["time"].index(today.isoformat()))
    except (httpx2.HTTPError, httpx2.InvalidURL, ValueError, LookupError, TypeError, AttributeError) as error:
        raise SoulError("persona.no_weather", reason=one_line(str(error) or type(error).__name__)) from None


def _notable(daily: dict[str, list[Any]], day: int) -> str:
    highs, lows, code = daily["temperature_2m_max"], daily["temperature_2m_min"], daily["weather_code"][day]
    if code in _STORMS or code in _SNOW:
        return "storm" if code in _STORMS else "snow"
    pairs = [series[day - 1 : day + 1] for series in (highs, lows)] if day else []
    if any(None not in pair and pair[0] - pair[1] >= DROP for pair in pairs):
        return "cold"
    return "heat" if (highs[day] or 0) >= HEAT else ""


def occasion(kind: str, today: date) -> Occasion:
    return Occasion("weather", f"weather:{today}", "neutral", origin=kind)
