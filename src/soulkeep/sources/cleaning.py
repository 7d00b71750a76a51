"""Light cleaning, and the notices that apps write, from `words/any/notices.toml`."""

import re
from functools import cache

from soulkeep.sources.records import Dropped
from soulkeep.words import table

_MARKS = re.compile("[\u200e\u200f\u202a-\u202e\u2066-\u2069\x00\x1a]")
_HALF_CHARACTER = re.compile("[\ud800-\udfff]")


def clean(text: str) -> str:
    if not text.isprintable():
        text = _MARKS.sub("", text.replace("\r\n", "\n"))
        text = _HALF_CHARACTER.sub("\ufffd", text)
    return text.strip()


def readable_name(path: object) -> str:
    """The name as valid Unicode, which the store needs and a file name need not be."""
    return str(path).encode(errors="backslashreplace").decode()


@cache
def pattern(app: str, name: str) -> re.Pattern[str]:
    """One named pattern. A list is a set of alternatives."""
    value = table("any", "notices")[app][name]
    return re.compile("|".join(f"(?:{part})" for part in value) if isinstance(value, list) else value)


@cache
def _notices(app: str) -> re.Pattern[str]:
    reasons = table("any", "notices")[app]["drop"]
    flags = re.IGNORECASE if table("any", "notices")[app].get("any_case") else 0
    return re.compile(
        "|".join(f"(?P<{reason}>{'|'.join(forms)})" for reason, forms in reasons.items()), flags
    )


def notice(app: str, text: str) -> str | None:
    """The reason to drop a body that the app wrote. Notices match whole."""
    found = _notices(app).fullmatch(text)
    return found.lastgroup if found else None


def dropped(app: str, text: str) -> Dropped | None:
    return Dropped(reason) if (reason := notice(app, text)) else None
