"""The five levels, and what they are called."""

from typing import Any, NamedTuple

from soulkeep import words
from soulkeep.home import Home
from soulkeep.printable import one_line
from soulkeep.rapport.formula import whole

LONGEST_NAME = 30


class Level(NamedTuple):
    key: str
    low: int
    high: int


LEVELS = (
    Level("async", 0, 20),
    Level("connected", 21, 40),
    Level("synced", 41, 60),
    Level("high_sync", 61, 80),
    Level("perfect_sync", 81, 100),
)


def level_of(rate: float) -> Level:
    return next(level for level in LEVELS if whole(rate) <= level.high)


def level_names(home: Home, language: str | None = None) -> dict[Level, str]:
    """The person's own name for each level, else the usual one in `language`, by default theirs."""
    names = {level: words.say(language or home.language, f"rapport.levels.{level.key}") for level in LEVELS}
    for key, value in home.config["customLevels"].items():
        if (level := _level_called(key)) and (name := _name_in(value, home.language)):
            names[level] = name
    return names


def warn_of_unusable_names(home: Home) -> None:
    for key, value in home.config["customLevels"].items():
        if not (_level_called(key) and _name_in(value, home.language)):
            known = ", ".join(home.say(f"rapport.levels.{level.key}") for level in LEVELS)
            home.warn(home.say("rapport.bad_level", key=one_line(key), known=known))


def _level_called(key: str) -> Level | None:
    # soulsync never said how levels are keyed, so take a name in either language, or the range.
    for language in words.LANGUAGES:
        for level in LEVELS:
            name = words.say(language, f"rapport.levels.{level.key}")
            if _bare(key) in (_bare(name), _bare(name.split()[0]), f"{level.low}{level.high}"):
                return level
    return None


def _bare(name: str) -> str:
    return "".join(filter(str.isalnum, name.lower()))


def _name_in(value: Any, language: str) -> str:
    if isinstance(value, dict):
        value = next((value[key] for key in value if key.startswith(language)), value.get("name"))
    return one_line(value, LONGEST_NAME) if isinstance(value, str) else ""
