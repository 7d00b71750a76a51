"""What is known about the person: the facts, deciding on them, and views of the whole."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from soulkeep import words
from soulkeep.api.analysis import analyse
from soulkeep.api.opening import Part, operation
from soulkeep.archive import changelog, review
from soulkeep.archive.completeness import Coverage, completeness
from soulkeep.archive.fields import BIG_FIVE, FIELDS
from soulkeep.archive.interview import Gap, gaps
from soulkeep.archive.portrait import Portrait as FactsByKey
from soulkeep.archive.portrait import in_order, label, portrait, wording
from soulkeep.archive.rhythm import Rhythm, rhythm
from soulkeep.errors import SoulError, UsageError
from soulkeep.files import real_folder
from soulkeep.home import Home
from soulkeep.printable import one_line
from soulkeep.store import claims, decisions, messages, statistics, voice_samples
from soulkeep.store.claims import OWNER, Claim

if TYPE_CHECKING:
    from soulkeep.api.report import Report
    from soulkeep.archive.submitted import Submission
    from soulkeep.hosts.brief import Brief
    from soulkeep.store.voice_samples import Recording

__all__ = ["BIG_FIVE", "Claim", "FactsByKey", "Recording", "Rhythm", "in_order", "label", "wording"]

# "both" confirms a claim and leaves standing what it conflicts with.
Verdict = Literal["confirm", "both", "reject", "correct"]

# In these fields an answer is split at commas, and in the first three at "and" too ("fish and chips" is one).
_WORD_LISTS = ("languages", "traits", "values")
_LISTS = (*_WORD_LISTS, "hobbies", "food_preferences", "food_dislikes", "music_taste", "book_taste")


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


def first_waiting(home: Home, limit: int) -> list[Claim]:
    """The conflicts, then the latest of the others."""
    return claims.first_waiting(home.db, limit)


def waiting_count(home: Home) -> int:
    return claims.count_waiting(home.db)


def fields(home: Home) -> list[FieldInfo]:
    return [FieldInfo(key, label(key, home.language), f.dimension, f.single) for key, f in FIELDS.items()]


def open_keys() -> Sequence[str]:
    """The fields for which an agent may submit a claim."""
    from soulkeep.archive.submitted import OPEN_KEYS

    return list(OPEN_KEYS)


def status(home: Home) -> PortraitStatus:
    found, mine = completeness(home), messages.count(home.db, mine=True)
    waiting = waiting_count(home)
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
    if (before := claims.by_id(home.db, claim_id)) is None:
        raise SoulError("core.unknown_id", id=one_line(claim_id))
    first = decisions.latest_turn(home.db) + 1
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


def submit(home: Home, proposed: Iterable[object]) -> Submission:
    """Claims from an agent. Each is kept only if its `quote` is in the person's own words."""
    from soulkeep.archive import submitted

    return submitted.submit(home, proposed)


def brief(
    home: Home, topic: str = "", tokens: int = 500, project: str | PathLike[str] | None = None
) -> Brief:
    """A short text for an agent's prompt, with the approved rules that hold in `project`."""
    from soulkeep.hosts import brief

    return brief.brief(home, topic, tokens, real_folder(project))


def report(home: Home, *, share: bool = False) -> Report:
    """Everything that the portrait's page shows. `share` leaves out quotes, people and identifying facts."""
    from soulkeep.api.report import gather

    return gather(home, share)


def likeness(home: Home, text: str) -> float:
    """How much the text sounds like the person, from 0 to 1."""
    from soulkeep.archive import likeness_profile

    return likeness_profile.likeness(home, text)


def recordings(home: Home) -> list[Recording]:

    return voice_samples.listed(home.db)


def add_recording(home: Home, path: Path) -> Recording:
    from soulkeep.archive import voice

    return voice.add_recording(home, path)


def activity(home: Home) -> Rhythm:
    """How much the person wrote, and at which hours."""
    return rhythm(home.db)


def changelog_length(home: Home) -> int:
    return statistics.changelog_length(home.db)


class Portrait(Part):
    facts = operation(facts)
    by_key = operation(portrait)
    fields = operation(fields)
    open_keys = staticmethod(open_keys)
    status = operation(status)
    activity = operation(activity)
    changelog = operation(changelog.entries)
    changelog_length = operation(changelog_length)
    brief = operation(brief)
    report = operation(report)
    likeness = operation(likeness)

    add = operation(review.add)
    submit = operation(submit)
    questions = operation(gaps)
    answer = operation(answer)
    recordings = operation(recordings)
    add_recording = operation(add_recording)

    waiting = operation(review.waiting)
    first_waiting = operation(first_waiting)
    waiting_count = operation(waiting_count)
    struck_out = operation(struck_out)
    conflicts_with = operation(review.rivals)
    decide = operation(decide)
    decide_all = operation(decide_all)
    undo = operation(undo)
