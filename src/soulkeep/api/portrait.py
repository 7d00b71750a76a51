"""What is known about the person: the facts, deciding on them, and views of the whole."""

from __future__ import annotations

import re
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from soulkeep import words
from soulkeep.api.analysis import analyse
from soulkeep.api.opening import Part, operation, query
from soulkeep.archive import review, submitted, voice
from soulkeep.archive.completeness import Coverage, Gap, completeness, gaps
from soulkeep.archive.fields import BIG_FIVE, FIELDS
from soulkeep.archive.portrait import Portrait as FactsByKey
from soulkeep.archive.portrait import in_order, label, portrait, wording
from soulkeep.archive.submitted import OPEN_KEYS
from soulkeep.errors import SoulError, UsageError
from soulkeep.files import is_inside, write_atomically
from soulkeep.home import Home
from soulkeep.hosts.brief import brief
from soulkeep.nlp.likeness import Profile
from soulkeep.store import claims, decisions, messages, portrait_changes, statistics, voice_samples
from soulkeep.store.claims import OWNER, Claim
from soulkeep.store.statistics import Rhythm
from soulkeep.store.voice_samples import Recording

if TYPE_CHECKING:
    from soulkeep.api.report import Report

__all__ = [
    "BIG_FIVE",
    "OPEN_KEYS",
    "Claim",
    "FactsByKey",
    "Recording",
    "Rhythm",
    "in_order",
    "label",
    "wording",
]

# "both" confirms a claim and leaves standing what it conflicts with.
Verdict = Literal["confirm", "both", "reject", "correct"]

# In these fields an answer is split at commas, and in the first three at "and" too ("fish and chips" is one).
_WORD_LISTS = ("languages", "traits", "values")
_LISTS = (*_WORD_LISTS, "hobbies", "food_preferences", "food_dislikes", "music_taste", "book_taste")
_FEWEST_COMPARED, _COMPARED = 20, 3000  # messages, for likeness


@dataclass(frozen=True)
class Decision:
    before: Claim
    after: Claim
    turns: range  # its rows in the log of decisions


@dataclass(frozen=True)
class FieldInfo:
    key: str
    label: str
    dimension: str
    single: bool


@dataclass(frozen=True)
class PortraitStatus:
    messages: int  # the person's own
    extractions: int
    completeness: float
    dimensions: dict[str, float]
    coverage: dict[str, Coverage]
    gaps: list[Gap]
    waiting: int


def facts(home: Home, *, everything: bool = False, dimension: str | None = None) -> list[Claim]:
    """The active ones. With `everything`, also those that are pending, conflicting, past or rejected."""
    held = claims.select(home.db, subject=OWNER, status=None if everything else "active", dimension=dimension)
    return in_order(held)


def struck_out(home: Home) -> list[Claim]:
    """The rejected and reworded claims. Confirming one brings it back."""
    return in_order(claims.select(home.db, subject=OWNER, status="rejected"))


def fields(home: Home) -> list[FieldInfo]:
    return [FieldInfo(key, label(key, home.language), f.dimension, f.single) for key, f in FIELDS.items()]


def status(home: Home) -> PortraitStatus:
    found, mine = completeness(home), messages.count(home.db, mine=True)
    waiting = claims.count_waiting(home.db)
    return PortraitStatus(
        mine, found.extractions, found.score, found.dimensions, found.coverage, gaps(home), waiting
    )


def answer(home: Home, key: str, text: str) -> list[Claim]:
    """Store the answer to one of the `questions`. A list, such as "chess, cello", gives several facts."""
    joints = words.in_all_languages("archive.interview.joints") if key in _WORD_LISTS else []
    values = re.split("|".join(["[,，、]", *joints]), text) if key in _LISTS else [text]
    return [review.add(home, key, value) for value in values if value.strip()]


def decide(home: Home, claim_id: str, verdict: Verdict, value: str = "") -> Decision:
    """`value` is the right one, for "correct". The result can be given to `undo`."""
    return decide_all(home, [(claim_id, verdict, value)])[0]


def decide_all(home: Home, verdicts: Iterable[tuple[str, Verdict, str]]) -> list[Decision]:
    """As `decide` for each. If one fails, none is kept."""
    with home.db.transaction():
        made = [_decide(home, *verdict) for verdict in verdicts]
    analyse(home, extract=False)
    return made


def _decide(home: Home, claim_id: str, verdict: Verdict, value: str) -> Decision:
    before, first = review.find(home, claim_id), decisions.latest_turn(home.db) + 1
    match verdict:
        case "confirm" | "both":
            after = review.confirm(home, claim_id, beside=verdict == "both")
        case "reject":
            after = review.reject(home, claim_id)
        case "correct":
            after = review.correct(home, claim_id, value)
        case _:
            raise UsageError("web_app.bad_request")
    return Decision(before, after, range(first, decisions.latest_turn(home.db) + 1))


def undo(home: Home, decision: Decision) -> None:
    review.take_back(home, decision.before, decision.turns)
    analyse(home, extract=False)


def likeness(home: Home, text: str) -> float:
    """How much the text sounds like the owner's latest messages, from 0 to 1."""
    texts = [message.own_text for message in messages.latest_words(home.db, OWNER, _COMPARED)]
    if len(texts) < _FEWEST_COMPARED:
        raise SoulError("archive.too_few_for_likeness", count=len(texts), needed=_FEWEST_COMPARED)
    return round(Profile(texts).score(text), 3)


def report(home: Home, *, share: bool = False) -> Report:
    """Everything that the portrait's page shows. `share` leaves out quotes, people and identifying facts."""
    from soulkeep.api.report import gather

    return gather(home, share)


def save_report(home: Home, path: Path, content: bytes, *, quotes: bool) -> None:
    """Write a report outside the home. One with `quotes` is noted, so that forgetting can point to it."""
    from soulkeep.privacy.leftovers import note_written_out

    if is_inside(path, home.folder):
        raise SoulError("web.inside_home", path=path, home=home.folder)
    if path.is_dir():
        raise SoulError("web.is_folder", path=path)
    try:
        write_atomically(path, content)
    except OSError as error:
        raise SoulError("core.file_error", path=path, reason=error.strerror) from None
    if quotes:
        note_written_out(home, path)


class Portrait(Part):
    facts = operation(facts)
    by_key = operation(portrait)
    fields = operation(fields)
    status = operation(status)
    activity = query(statistics.rhythm)
    changelog = query(portrait_changes.latest)
    changelog_length = query(portrait_changes.count)
    brief = operation(brief)
    report = operation(report)
    save_report = operation(save_report)
    likeness = operation(likeness)

    add = operation(review.add)
    submit = operation(submitted.submit)
    questions = operation(gaps)
    answer = operation(answer)
    recordings = query(voice_samples.listed)
    add_recording = operation(voice.add_recording)

    waiting = operation(review.waiting)
    first_waiting = query(claims.first_waiting)
    waiting_count = query(claims.count_waiting)
    struck_out = operation(struck_out)
    conflicts_with = operation(review.rivals)
    decide = operation(decide)
    decide_all = operation(decide_all)
    undo = operation(undo)
