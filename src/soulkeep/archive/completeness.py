"""How full the portrait is: soul-archive's score, and plain coverage of the fields."""

import math
from collections import Counter
from dataclasses import dataclass
from typing import NamedTuple

from soulkeep import words
from soulkeep.archive.fields import BIG_FIVE, FIELDS
from soulkeep.archive.subjects import THE_OWNER
from soulkeep.home import Home
from soulkeep.store import claims, progress, statistics, voice_samples

ADOPTED_EXTRACTIONS = "archive.adopted_extractions"

_WEIGHTS = {
    "identity": 0.05,
    "personality": 0.22,
    "language_style": 0.25,
    "knowledge": 0.18,
    "memory": 0.25,
    "relationships": 0.03,
    "voice": 0.02,
}
_IDENTITY_POINTS = {
    1.0: "name occupation location",
    0.5: "age gender education hometown hobbies",
    0.3: """daily_routine sleep_schedule food_preferences music_taste movie_taste book_taste aesthetic_style
        spending_style favorite_apps social_platforms tech_proficiency""",
}
_HABITS = "risk_tolerance procrastination_level planning_style learning_style work_style"
_SOCIAL = "social_energy group_role conflict_approach"
_DEEP_STYLE = """dialect_features filler_words persuasion_style storytelling_style agreement_expressions
    disagreement_expressions"""
_COLD_START = ((1, 0.0), (30, 0.30), (100, 0.45), (300, 0.65), (1000, 0.82), (3000, 0.92))


@dataclass(frozen=True)
class Coverage:
    filled: int
    fields: int
    missing: list[str]


@dataclass(frozen=True)
class Completeness:
    score: float
    dimensions: dict[str, float]
    extractions: int  # conversations read
    coverage: dict[str, Coverage]  # of the dimensions that are turned on


class Gap(NamedTuple):
    key: str
    question: str


def completeness(home: Home) -> Completeness:
    db = home.db
    counts = claims.active_by_key(db)
    extractions = db.get(ADOPTED_EXTRACTIONS, 0) + statistics.conversations_joined(
        db, progress.allowed_up_to(db)
    )
    dimensions = _dimensions(counts, extractions, len(voice_samples.ids(db)))
    factor = next((factor for below, factor in _COLD_START if extractions < below), 1.0)
    score = round(factor * sum(_WEIGHTS[name] * value for name, value in dimensions.items()), 3)
    coverage = {}
    for name in THE_OWNER.dimensions(home):
        keys = [key for key, field in FIELDS.items() if field.dimension == name and key not in _NOT_WANTED]
        missing = [key for key in keys if not counts[key]]
        coverage[name] = Coverage(len(keys) - len(missing), len(keys), missing)
    return Completeness(score, dimensions, extractions, coverage)


def gaps(home: Home) -> list[Gap]:
    """Questions that would fill the missing fields, the most telling first. Nothing sensitive is asked."""
    missing = {key for coverage in completeness(home).coverage.values() for key in coverage.missing}
    questions = words.entry(home.language, "archive.questions")
    return [Gap(key, question) for key, question in questions.items() if key in missing]


_NOT_WANTED = ("health", "private_matters")  # their absence is no gap to fill


def _saturation(count: int, ceiling: int) -> float:
    return min(1, math.log10(1 + count) / math.log10(1 + ceiling))


def _dimensions(counts: Counter[str], extractions: int, recordings: int) -> dict[str, float]:
    def filled(keys: str) -> float:
        return sum(bool(counts[key]) for key in keys.split()) / len(keys.split())

    points = sum(worth * filled(keys) * len(keys.split()) for worth, keys in _IDENTITY_POINTS.items())
    scores = {
        "identity": 0.3 * min(0.85, points / 8.8) + 0.595 * _saturation(extractions, 5000),
        "personality": 0.30 * _saturation(counts["traits"], 600_000)
        + 0.10 * _saturation(counts["values"], 180_000)
        + 0.55 * _saturation(counts["motivation_drivers"], 180_000)
        + 0.02 * filled(" ".join(f"big_five.{trait}" for trait in BIG_FIVE))
        + 0.01 * (filled(_HABITS) + filled(_SOCIAL)),
        "language_style": 0.30 * _saturation(counts["catchphrases"], 1_200_000)
        + 0.25 * _saturation(counts["sentence_patterns"], 1_000_000)
        + 0.43 * _saturation(counts["examples"], 4_000_000)
        + 0.02 * filled(_DEEP_STYLE),
        "knowledge": _saturation(counts["topics"], 2_000_000),
        "memory": _saturation(counts["episodes"], 6_000_000),
        "relationships": _saturation(counts["people"], 120_000),
        "voice": _saturation(recordings, 10_000),
    }
    return {name: round(score, 2) for name, score in scores.items()}
