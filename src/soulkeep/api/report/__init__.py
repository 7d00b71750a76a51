"""The data of the portrait's page. What may not be shown is left out here, so no template can show it."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from soulkeep.api.report.cloud import Word, cloud
from soulkeep.api.report.sharing import shareable
from soulkeep.archive.completeness import Completeness, Gap, completeness, gaps
from soulkeep.archive.fields import FIELDS
from soulkeep.archive.inferred.sample import ENOUGH, Line, Sample, draw
from soulkeep.archive.pipeline import read_up_to
from soulkeep.archive.portrait import Portrait, portrait
from soulkeep.archive.subjects import THE_OWNER
from soulkeep.forge.timeline import Entry, timeline
from soulkeep.home import Home
from soulkeep.nlp.excerpts import around
from soulkeep.nlp.segment import folded, has_chinese
from soulkeep.rapport import scoring
from soulkeep.rapport.days import Day
from soulkeep.rapport.days import history as scored_days
from soulkeep.rapport.overview import Status
from soulkeep.store import claims, messages, progress, statistics
from soulkeep.store.claims import OWNER, Claim
from soulkeep.store.statistics import DayMood, Emotion, HourCount, Rhythm

__all__ = ["DayMood", "HourCount", "Report", "around"]

# A page has to end somewhere. It says how many more there are.
_MOST = {"episodes": 40, "people": 30, "topics": 24, "stances": 16}
_MOST_OF_OTHERS = 10
_CHANGES = 20
_WHOLE_MESSAGES = ("examples", "episodes", "private_matters")  # the value is the message itself
_SIGNIFICANCE = {"milestone": 0, "important": 1}


@dataclass(frozen=True)
class Report:
    share: bool
    made: str
    dimensions: Collection[str]  # those that are switched on
    portrait: Portrait
    more: dict[str, int]  # by key, how many facts were cut for length
    former: list[Claim]
    withheld: set[int]  # messages that may not be quoted
    rhythm: Rhythm
    hours: list[HourCount]
    mentions: dict[str, set[int]]  # by the id of each person's claim, the messages that name them
    cloud: list[Word]
    emotions: list[Emotion]
    moods: list[DayMood]
    status: Status
    level: str
    days: list[Day]
    timeline: list[Entry]
    completeness: Completeness
    gaps: list[Gap]
    unread: int  # the person's messages that the claims do not yet take account of

    @property
    def is_blank(self) -> bool:
        return not (self.rhythm.messages or self.portrait.by_key or self.status.state)


def gather(home: Home, share: bool) -> Report:
    db, dimensions = home.db, THE_OWNER.dimensions(home)
    status = scoring.status(home)
    withheld = {message.number for message in messages.select(db, withheld=True, order="number")}
    struck_habits = claims.select(db, subject=OWNER, status="rejected", key=("catchphrases", "topics"))
    shown, more = _shown(home, share, withheld)
    sample = Sample([], set()) if share else draw(db, THE_OWNER, progress.allowed_up_to(db))
    has_feelings = "emotional_patterns" in dimensions
    moods = statistics.moods_by_day(db) if has_feelings else []
    return Report(
        share=share,
        made=home.today(),
        dimensions=dimensions,
        portrait=shown,
        more=more,
        former=[] if share else _former(home),
        withheld=withheld,
        rhythm=statistics.rhythm(db),
        hours=statistics.messages_by_hour(db),
        mentions={person.id: _mentions(person, sample.lines) for person in shown["people"]},
        cloud=cloud(sample, (claim.value for claim in (*shown["catchphrases"], *struck_habits))),
        emotions=statistics.emotions(db, ENOUGH) if has_feelings else [],
        moods=moods if len(moods) >= 3 and sum(day.warm + day.heavy for day in moods) >= ENOUGH / 2 else [],
        status=status,
        level=home.say(f"rapport.levels.{status.level.key}") if share else status.level_name,
        days=scored_days(home, with_notes=False),
        timeline=[] if share else _latest_changes(home),
        completeness=completeness(home),
        gaps=[] if share else gaps(home),
        unread=messages.count(db, mine=True, after=read_up_to(home)),
    )


def _shown(home: Home, share: bool, withheld: set[int]) -> tuple[Portrait, dict[str, int]]:
    by_key, more = {}, {}
    for key, found in portrait(home).by_key.items():
        if key in _WHOLE_MESSAGES:
            found = [claim for claim in found if withheld.isdisjoint(claim.evidence)]
        if share:
            found = list(filter(None, map(shareable, found)))
        if key == "catchphrases":
            found.sort(key=lambda claim: -claim.detail.get("count", 0))
        if key == "episodes":
            found.sort(key=lambda claim: _SIGNIFICANCE.get(str(claim.detail.get("significance")), 2))
        if found:
            by_key[key] = found[: _MOST.get(key, _MOST_OF_OTHERS)]
            more[key] = len(found) - len(by_key[key])
    return Portrait(by_key), more


def _latest_changes(home: Home) -> list[Entry]:
    with home.only_warning("forge."):  # a SOUL.md that cannot be read costs only the timeline
        return timeline(home)[::-1][:_CHANGES]
    return []


def _former(home: Home) -> list[Claim]:
    """The last earlier value of each field that holds one, such as the town before a move."""
    single = [key for key, field in FIELDS.items() if field.single and key != "age"]
    past = claims.select(home.db, subject=OWNER, status="past", dimension="identity", key=single)
    past.sort(key=lambda claim: claim.since or "")
    return list({claim.key: claim for claim in past if claim.sensitive is None}.values())


def _mentions(person: Claim, lines: Sequence[Line]) -> set[int]:
    name = folded(str(person.detail.get("name") or person.value))
    chinese = has_chinese(name)
    naming = (line for line in lines if name in line.plain and (chinese or " " in name or name in line.words))
    return {*person.evidence, *(line.message.number for line in naming)}
