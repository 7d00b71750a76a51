"""Where findings are recorded, and claims are kept level with them and with the person's decisions."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import Any

from soulkeep.archive import settling
from soulkeep.archive.fields import FIELDS, Is, has_trait
from soulkeep.archive.sensitive import guarded_topics, topic_of_claim
from soulkeep.archive.subjects import THE_OWNER, Subject
from soulkeep.archive.values import claim_id, marker_of, one_holds_other, resemble
from soulkeep.home import Home
from soulkeep.store import Store, claims, decisions, findings
from soulkeep.store.claims import Origin
from soulkeep.store.decisions import Decision
from soulkeep.store.findings import StoredFinding, Tense
from soulkeep.store.markers import Markers

LEAST_CONFIDENCE = 0.6

_MOST_CONFIDENCE: dict[str, float] = {"inferred": 0.74, "model": 0.8, "stated": settling.MOST_STATED}
_LEAST_STATED = 0.75
_SETTLED_AT_ONCE = 20  # findings; a fuller field is settled once, as the transaction ends


@dataclass(slots=True)
class Finding:
    """A claim before the rules have been applied."""

    key: str
    value: str
    confidence: float
    evidence: list[int] = field(default_factory=list)
    origin: Origin = "stated"
    tense: Tense = "now"
    day: str | None = None  # when it was said; for an episode, when it happened
    detail: dict[str, Any] = field(default_factory=dict)
    sensitive: str | None = None


class Ledger:
    """Writes one subject's claims. Call it inside a transaction."""

    def __init__(self, home: Home, subject: Subject = THE_OWNER) -> None:
        self._db = home.db
        self._subject = subject.name
        self._dimensions = subject.dimensions(home)
        self._guarded = guarded_topics(home)
        self._stamp = home.stamp()
        self._decided = {d.claim: d for d in decisions_of(home.db, subject.name)}
        self._decided_on = defaultdict[int, list[Decision]](list)  # by message
        for decision in self._decided.values():
            for number in decision.evidence:
                self._decided_on[number].append(decision)

    def takes(self, key: str) -> bool:
        return FIELDS[key].dimension in self._dimensions

    def record(self, finding: Finding) -> str | None:
        """The id of the claim that the finding made or joined; None if a rule turned it away."""
        key, value, origin = finding.key, finding.value, finding.origin
        if finding.confidence <= LEAST_CONFIDENCE or not value.strip() or not self.takes(key):
            return None
        if origin in ("inferred", "imported") and self._markers.holds(marker_of(key, value)):
            return None
        topic = finding.sensitive or (
            None if origin in ("inferred", "stated") else topic_of_claim(key, value)
        )
        stored = StoredFinding(
            *(0, self._subject, FIELDS[key].dimension, key, value, "", _bounded(finding), origin),
            *(finding.tense, finding.day or "", finding.detail, topic, sorted(set(finding.evidence))),
        )
        claim = self._claim_for(stored)
        number = findings.add(self._db, stored._replace(claim=claim))
        if number is None:
            return None
        scope = (key, None if FIELDS[key].traits & (Is.SINGLE | Is.NAMED) else claim)
        is_routine = origin == "stated" and not topic
        if is_routine and findings.has_more_than(self._db, _SETTLED_AT_ONCE, self._subject, *scope):
            self._db.before_commit((self._subject, scope), partial(self._settle, *scope))
            return claim
        overruling = self._decided.get(claim)
        return claim if overruling and overruling.key != key else self._settle(*scope).get(number)

    def replace_inferred(self, fresh: Iterable[Finding]) -> None:
        """Put a fresh statistical reading in the place of the last one."""
        self.drop("inferred", voice=False)
        for finding in fresh:
            finding.origin = "inferred"
            self.record(finding)

    def drop(self, origin: Origin, *, voice: bool | None = None) -> None:
        """Remove the findings of one origin, as `findings.remove` does. What the person decided stays."""
        for key in findings.remove(self._db, self._subject, origin, voice=voice):
            self._settle(key)

    def settle(self) -> None:
        """Work every claim out again, after a decision, an erasure or a change of settings."""
        for _, key in findings.fields(self._db, self._subject):
            self._settle(key)

    @cached_property
    def _markers(self) -> Markers:
        return Markers(self._db)

    def _claim_for(self, finding: StoredFinding) -> str:
        """Its own claim, unless it is another reading of one that the person has decided on."""
        own = claim_id(self._subject, finding.key, finding.value)
        if own in self._decided or finding.origin == "inferred":
            return own
        near = (decision for number in finding.messages for decision in self._decided_on.get(number, ()))
        same = [decision for decision in near if own not in decision.apart and _is_about(decision, finding)]
        return max(same, key=lambda d: (d.key == finding.key, d.turn)).claim if same else own

    def _settle(self, key: str, claim: str | None = None) -> dict[int, str]:
        """Settle a field, or one of its several values. Returns the claim that each finding supports."""
        db, found = self._db, []
        for finding in findings.of_field(db, self._subject, key, claim):
            if (home := self._claim_for(finding)) != finding.claim:
                findings.assign(db, finding.number, home)
            if finding.key == key == getattr(self._decided.get(home), "key", key):
                found.append(finding._replace(claim=home))
        decided = [d for d in self._decided.values() if d.key == key and claim in (None, d.claim)]
        single = has_trait(key, Is.SINGLE)
        settled, supported = settling.settle(found, decided, self._guarded, self._stamp, single=single)
        claims.replace_field(db, self._subject, key, claim, settled)
        standing = {made.id for made in settled}
        return {number: item for number, item in supported.items() if item in standing}


def decisions_of(db: Store, subject: str | None = None, *, undone_too: bool = False) -> list[Decision]:
    """Oldest first, each under the id that its claim has today."""
    return [
        d._replace(claim=claim_id(d.subject, d.key, d.value)) if d.value else d
        for d in decisions.select(db, subject, undone_too=undone_too)
    ]


def settle_everyone(home: Home) -> None:
    for name in {subject for subject, _ in findings.fields(home.db)}:
        Ledger(home, Subject(name)).settle()


def _is_about(decision: Decision, finding: StoredFinding) -> bool:
    """The two share a message. Another analyser may word the fact differently, or file it elsewhere."""
    if not decision.value or decision.origin == "inferred":
        return False
    if decision.key == finding.key:
        return resemble(decision.value, finding.value)
    if decision.sensitive and decision.sensitive == finding.sensitive and decision.status == "rejected":
        return True
    is_binding = decision.status == "rejected" or bool(decision.sensitive and finding.sensitive)
    return is_binding and one_holds_other(decision.value, finding.value)


def _bounded(finding: Finding) -> float:
    least = _LEAST_STATED if finding.origin == "stated" else 0
    return round(max(least, min(finding.confidence, _MOST_CONFIDENCE.get(finding.origin, 1))), 2)
