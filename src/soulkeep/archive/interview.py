"""Questions that would fill the portrait's gaps."""

from typing import NamedTuple

from soulkeep import words
from soulkeep.archive.completeness import completeness
from soulkeep.home import Home


class Gap(NamedTuple):
    key: str
    question: str


def gaps(home: Home) -> list[Gap]:
    """The most telling first. Nothing sensitive is asked."""
    missing = {key for coverage in completeness(home).coverage.values() for key in coverage.missing}
    questions = words.entry(home.language, "archive.questions")
    return [Gap(key, question) for key, question in questions.items() if key in missing]
