"""Numbers in digits, English words or Chinese characters."""

import re
from functools import cache
from typing import NamedTuple

from soulkeep import words
from soulkeep.language.patterns import one_of
from soulkeep.persona.cues import cue, plain


class Number(NamedTuple):
    value: float
    text: str
    before: str
    after: str


@cache
def _values() -> dict[str, int]:
    return {
        word: value
        for language in words.LANGUAGES
        for word, value in words.entry(language, "persona_words.numbers").items()
    }


@cache
def _pattern() -> re.Pattern[str]:
    latin, han = (one_of(word for word in _values() if word.isascii() == kind) for kind in (True, False))
    return re.compile(
        rf"\d{{1,3}}(?:,\d{{3}})+|\d{{1,15}}(?:\.\d+)?|\b{latin}(?:[- ]{latin})*\b|{han}{{1,12}}"
    )


def numbers_in(text: str) -> list[Number]:
    """Figures of speech, such as "one thing" and 千万别, are not numbers."""
    text = cue("words.not_numbers").sub(" ", plain(text))
    return [
        Number(_value(match[0]), match[0], text[: match.start()][-30:], text[match.end() :][:30])
        for match in _pattern().finditer(text)
    ]


def _value(text: str) -> float:
    if text[0].isdecimal():
        return float(text.replace(",", ""))
    parts = [_values()[word] for word in (re.split("[- ]", text) if text.isascii() else text)]
    if (
        not text.isascii()
        and len(parts) > 1
        and (len(parts) > 2 or parts[1] != parts[0] + 1)
        and max(parts) < 10
    ):
        return float("".join(map(str, parts)))  # a year, digit by digit; 七八 is "seven or eight"
    if text.isascii() and len(parts) > 1 and parts[0] in (19, 20) and 10 <= parts[1] < 100:
        return parts[0] * 100 + sum(parts[1:])  # nineteen seventy-seven
    total, current = 0, 0
    for part in parts:
        if part >= (100 if text.isascii() else 10):
            total, current = (
                ((total + current) * part, 0) if part > total > 0 else (total + (current or 1) * part, 0)
            )
        else:
            current = current + part if text.isascii() else part
    return total + current
