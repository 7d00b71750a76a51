"""The numbers in a text, with the words round them."""

import re
from functools import cache
from typing import NamedTuple

from soulkeep.nlp.numbers import HAN_NUMERALS, number_words, value_of
from soulkeep.nlp.patterns import one_of
from soulkeep.persona.cues import cue, plain


class Number(NamedTuple):
    value: float
    text: str
    before: str
    after: str


@cache
def _pattern() -> re.Pattern[str]:
    word = one_of(number_words())
    return re.compile(
        rf"\d{{1,3}}(?:,\d{{3}})+|\d{{1,15}}(?:\.\d+)?|\b{word}(?:[- ]{word})*\b|[{HAN_NUMERALS}]{{1,12}}"
    )


def numbers_in(text: str) -> list[Number]:
    """Figures of speech, such as "one thing" and 千万别, are not numbers."""
    text = cue("words.not_numbers").sub(" ", plain(text))
    return [
        Number(value, match[0], text[: match.start()][-30:], text[match.end() :][:30])
        for match in _pattern().finditer(text)
        if (value := value_of(match[0])) is not None
    ]
