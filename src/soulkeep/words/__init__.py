"""Interface text, patterns and word lists, kept in TOML files by language."""

import tomllib
from contextvars import ContextVar
from functools import cache
from pathlib import Path
from typing import Any

LANGUAGES = ("en", "zh")

_FOLDER = Path(__file__).parent

# A topic whose entries, named by whole keys, are said in place of those keys. The app sets it in its threads.
rewording: ContextVar[str | None] = ContextVar("rewording", default=None)


@cache
def table(language: str, topic: str) -> dict[str, Any]:
    """The contents of `words/<language>/<topic>.toml`. The result is shared: do not change it."""
    with (_FOLDER / language / f"{topic}.toml").open("rb") as file:
        return tomllib.load(file)


def entry(language: str, key: str, /) -> Any:
    """The value at a dotted `topic.section.name` key."""
    topic, *path = key.split(".")
    found: Any = table(language, topic)
    for name in path:
        found = found[name]
    return found


def say(language: str, key: str, /, **values: object) -> str:
    """The text at `key`, filled in. An entry with `one` and `other` forms follows `count`."""
    topic = rewording.get() if language in LANGUAGES else None
    text = (topic and table(language, topic).get(key)) or entry(language, key)
    if isinstance(text, dict):
        text = text["one" if values.get("count") == 1 and "one" in text else "other"]
    return str(text).format(**values)


def in_all_languages(key: str) -> list[Any]:
    """The lists at `key` in every language, joined: people mix languages in one message."""
    return [item for language in LANGUAGES for item in entry(language, key)]


@cache
def word_set(key: str) -> frozenset[str]:
    """The words of the text at `key`, in every language."""
    return frozenset(word for language in LANGUAGES for word in entry(language, key).split())
