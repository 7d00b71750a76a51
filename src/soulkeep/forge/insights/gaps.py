"""Aspiration gaps: lines of an instruction file that the person's behaviour contradicts."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from soulkeep import words
from soulkeep.forge.classifier import terms
from soulkeep.forge.classifier.claims import Claim, lead_of
from soulkeep.forge.classifier.subjects import HABITS, OPPOSITE, SUBJECT_OF, TRAITS, hint_of
from soulkeep.forge.history import place_of, showing, uncanned
from soulkeep.forge.insights.finding import chance_of_at_least, numbers_of, period
from soulkeep.home import Home
from soulkeep.nlp.patterns import pattern
from soulkeep.nlp.segment import folded
from soulkeep.store import observations
from soulkeep.store.evidence import stable_id
from soulkeep.store.messages import message_id
from soulkeep.store.observations import Said

LEAST = 3  # times that something must be said before it is a pattern
HOURS = {"morning": range(5, 12), "night": (*range(19, 24), *range(5))}

_LEAST_MESSAGES = 6
# Most messages are too short or too plain to bear a mark, whoever writes them.
_LEAST_MARKED, _MARKED_SHARE = 4, 0.12
_QUICK, _SLOW = 5 * 60, 30 * 60  # seconds before a reply
_MARK_OF = {"casual": "slang", "formal": "ceremony", "emoji": "uses_emoji"}
# How often anyone says these, whatever they are like.
_USUAL_RATE = {"reversing": 0.015, "decisive": 0.02, "async": 0.02, "immediate": 0.02}
_USUAL_TRAIT_RATE, _USUAL_ORDER_RATE = 0.003, 0.0005
_USUAL_HINT_RATE = 0.008
_HINTS_PER_PLAIN = 2  # hints alone gather by chance
_OCCASION = re.compile(r"\b(?:before|when|whenever|if|about) (.+)|(.+?)(?:之前|前|时)")
_MOST_TRIALS = 1000  # so that a long history does not drown what is plainly repeated


@dataclass(frozen=True)
class Gap:
    id: str
    file: Path
    claim: Claim
    observed: str
    shown_by: list[Said]

    def to_json(self) -> dict[str, object]:
        return {
            "id": self.id,
            "line": self.claim.line,
            "observed": self.observed,
            "evidence": [message_id(number) for number in numbers_of(self.shown_by)],
            "file": self.file,
            "claimed": self.claim.stance,
        }


class Shown(NamedTuple):
    """Messages that show a stance, and how to word that."""

    key: str
    messages: list[Said]
    of: int


class Behaviour:
    """The evidence for each stance in a history."""

    def __init__(self, home: Home, history: Sequence[Said]) -> None:
        self.home, self.history = home, history
        self._typed = uncanned(history)

    def gaps(self, file: Path, claims: Sequence[Claim]) -> Iterator[Gap]:
        seen = set()
        for claim in claims:
            if claim.conditional or (claim.line, claim.stance) in seen:
                continue
            if (shown := self._contradiction(claim)) and _is_about(claim, shown):
                seen.add((claim.line, claim.stance))
                item = stable_id("g", str(file), claim.line, claim.stance)
                yield Gap(item, file, claim, self.worded(OPPOSITE[claim.stance], shown), shown.messages)

    def worded(self, stance: str, shown: Shown) -> str:
        return self.home.say(
            f"forge.observed.{shown.key}",
            what=self.home.say(f"forge_rules.{stance}.seen"),
            count=len(shown.messages),
            of=shown.of,
            period=period(self.home, shown.messages),
        )

    def said(self, stance: str) -> Shown | None:
        """Whether they keep saying so, and seldom the opposite. Hints may make up the number."""
        plain, hinted, contrary = (
            [said for said in showing(self._typed, mark) if "once" not in said.stances or stance in HABITS]
            for mark in (stance, hint_of(stance), OPPOSITE[stance])
        )
        if SUBJECT_OF[stance] == "autonomy":
            asking = pattern("rule_words.asking")
            speaks_of_asking = [said for said in (*plain, *hinted) if asking.search(folded(said.text))]
            approves = any(pattern("rule_words.approving").search(folded(said.text)) for said in plain)
            if approves or len(speaks_of_asking) < max(LEAST - 1, len(plain) / 2):
                plain, hinted = [said for said in plain if said in speaks_of_asking], []
        usual = _USUAL_RATE.get(
            stance, _USUAL_TRAIT_RATE if SUBJECT_OF[stance] in TRAITS else _USUAL_ORDER_RATE
        )
        if plain and hinted:
            given = sorted([*plain, *hinted[-_HINTS_PER_PLAIN * len(plain) :]], key=place_of)
            if shown := self._repeated(stance, given, contrary, usual + _USUAL_HINT_RATE, len(self.history)):
                return shown
        trials = len(self.history) if stance in HABITS else min(len(self.history), _MOST_TRIALS)
        return self._repeated(stance, plain, contrary, usual, max(len(plain), trials))

    def _repeated(
        self, stance: str, given: list[Said], contrary: list[Said], usual: float, trials: int
    ) -> Shown | None:
        # Someone who keeps reversing also keeps deciding, so their decisions weigh less.
        weight = 0.5 if stance == "reversing" else 3 if stance == "decisive" else 2
        latest = given[-LEAST:]
        has_turned = (
            latest
            and contrary
            and place_of(contrary[-1]) < place_of(latest[0])
            and len(given) >= len(contrary)
        )
        if len(given) < LEAST or (
            len(given) <= weight * len(contrary) and not (has_turned and stance not in HABITS)
        ):
            return None
        if len(contrary) >= LEAST and place_of(given[-1]) < place_of(contrary[-LEAST]):
            return None  # they have since said the opposite, repeatedly
        if chance_of_at_least(len(given), trials, usual) > 0.05:
            return None
        return Shown("said", given, len(self.history))

    def done(self, stance: str) -> Shown | None:
        """Whether their clock or their own writing shows it."""
        if stance in HOURS:
            timed = [said for said in self.history if said.hour is not None]
            inside, other = (
                [said for said in timed if said.hour in HOURS[side]] for side in (stance, OPPOSITE[stance])
            )
            sittings = len({(said.day, said.conversation) for said in inside})
            is_clear = sittings >= LEAST and len(inside) >= 3 * len(other)
            return _most(stance, inside, len(timed), 0.55) if is_clear else None
        if SUBJECT_OF[stance] == "pace":
            quick = stance == "immediate"
            fitting = [said for said, wait in self._waits if (wait <= _QUICK if quick else wait >= _SLOW)]
            return _most(stance, fitting, len(self._waits), 0.75 if quick else 0.6)
        if mark := _MARK_OF.get(stance):
            marked = showing(self.history, mark)
            contrary = showing(self.history, _MARK_OF.get(OPPOSITE[stance], ""))
            enough = max(_LEAST_MARKED, _MARKED_SHARE * len(self.history), 3 * len(contrary))
            return Shown(stance, marked, len(self.history)) if len(marked) >= enough else None
        return None

    def _contradiction(self, claim: Claim) -> Shown | None:
        other = OPPOSITE[claim.stance]
        if SUBJECT_OF[other] == "pace":
            return self.done(other) or self.said(other)
        if shown := self.said(other):
            return shown
        # What they ask for outranks how they write themselves.
        if len(showing(self.history, claim.stance)) > len(showing(self.history, other)):
            return None
        speaks_as_i = terms.opens_with_cue("speaks_as_i", claim.sentence)
        if claim.stance == "emoji" and speaks_as_i and not showing(self.history, _MARK_OF["emoji"]):
            return _most(other, list(self.history), len(self.history), 1) if len(self.history) >= 20 else None
        return self.done(other)

    @cached_property
    def _waits(self) -> list[tuple[Said, int]]:
        """How long they took to answer the agent; where its turns were not kept, to write again."""
        by_number = {said.number: said for said in self.history}
        since = min((said.instant for said in self.history if said.instant), default=0)
        waits = observations.waits(self.home.db, {said.chat for said in self.history}, since)
        return [(by_number[number], wait) for number, wait in waits if number in by_number]


def _is_about(claim: Claim, shown: Shown) -> bool:
    """A line about commit messages or retries is contradicted only by what was said about those."""
    if claim.stance in HABITS:
        return True
    text = f"{lead_of(claim.line)} {claim.sentence}"
    subjects = terms.work_words(text)
    if SUBJECT_OF[claim.stance] == "autonomy" and (occasion := _OCCASION.search(folded(claim.sentence))):
        general = words.word_set("rule_words.anything")
        named = terms.subject_words(occasion[1] or occasion[2])
        subjects |= {terms.stem(word) for word in named if word not in general}
    on_it = [said for said in shown.messages if any(word in folded(said.text) for word in subjects)]
    return not subjects or len(on_it) >= LEAST


def _most(stance: str, messages: list[Said], of: int, share: float) -> Shown | None:
    return Shown(stance, messages, of) if len(messages) >= max(_LEAST_MESSAGES, share * of) else None
