"""An age as a number, however it was written."""

from soulkeep.nlp.numbers import value_of
from soulkeep.nlp.segment import folded


def years_in(text: str) -> int | None:
    years = value_of(folded(text))
    return None if years is None else int(years)
