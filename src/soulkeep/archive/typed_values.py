"""Checking what the person types into a field that holds a number, a date or a code."""

import re
from datetime import date

from soulkeep.archive.ages import years_in
from soulkeep.errors import UsageError
from soulkeep.nlp.dates import read_days
from soulkeep.nlp.segment import folded
from soulkeep.printable import one_line

_OLDEST = 125
_YEARS = re.compile(r"\s*(?:years?(?: old)?|周?[岁歲]了?)$")


def checked(key: str, value: str, today: date) -> str:
    """The value to store. Any text fits a field that is not named here."""
    plain = folded(value)
    numbers = re.findall(r"(?<![-\d])\d+", plain)
    found: str | None = value
    if key == "age":
        years = years_in(numbers[0] if len(numbers) == 1 else _YEARS.sub("", plain))
        found = str(years) if years and years <= _OLDEST else None
    elif key == "birth_year":
        found = next((n for n in numbers if today.year - _OLDEST <= int(n) <= today.year), None)
    elif key == "birthday":
        found = value if numbers or "月" in plain or read_days(value, today) else None
    elif key == "mbti":
        found = value if re.search("[ei][ns][tf][jp]", plain) else None
    if found is None:
        raise UsageError(f"archive.not_a.{key}", value=one_line(value))
    return found


def test_score(value: str) -> float:
    match = re.fullmatch(r"(\d{1,3}(?:[.,]\d+)?) ?(%?)", value)
    score = float(match[1].replace(",", ".")) if match else -1
    score = score / 100 if match and (match[2] or score > 5) else score
    if not 0 <= score <= 1:
        raise UsageError("archive.bad_score", value=value)
    return round(score, 2)
