"""Regular expressions built from the word files."""

import re
from collections.abc import Iterable
from functools import cache

from soulkeep import words


def any_of(alternatives: Iterable[str], flags: re.RegexFlag = re.IGNORECASE) -> re.Pattern[str]:
    return re.compile("|".join(f"(?:{pattern})" for pattern in alternatives) or "(?!)", flags)


@cache
def pattern(key: str, language: str | None = None) -> re.Pattern[str]:
    """One case-blind expression from the list at `key`, in one language or all."""
    return any_of(words.entry(language, key) if language else words.in_all_languages(key))


@cache
def word_list(key: str, language: str) -> frozenset[str]:
    """The entries of the comma-separated text at `key`."""
    return frozenset(filter(None, (entry.strip() for entry in words.entry(language, key).split(","))))


def one_of(entries: Iterable[str]) -> str:
    """An expression for any of these exact texts, the longest first."""
    return f"(?:{'|'.join(map(re.escape, sorted(entries, key=lambda entry: (-len(entry), entry))))})"


def expanded(template: str, topic: str, language: str) -> str:
    """The expression with each `{name}` replaced by the topic's macro of that name."""
    table = words.table(language, topic)

    def meaning(match: re.Match[str]) -> str:
        # Line breaks in a macro are only layout.
        return f"(?:{expanded(''.join(table['macros'][match[1]].splitlines()), topic, language)})"

    return re.sub(r"\{([a-zA-Z_]+)\}", meaning, template)


@cache
def macro(topic: str, name: str, language: str) -> re.Pattern[str]:
    """One of a topic's macros, for matching against `folded` text."""
    return re.compile(expanded(f"{{{name}}}", topic, language))
