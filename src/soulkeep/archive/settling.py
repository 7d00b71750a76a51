"""From the findings and decisions of one field to its claims. The order of learning makes no difference."""

from bisect import bisect_left
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from soulkeep.archive.ages import years_in
from soulkeep.archive.fields import Is, has_trait
from soulkeep.archive.values import one_holds_other
from soulkeep.store.claims import Claim, Origin, Status
from soulkeep.store.decisions import Decision
from soulkeep.store.findings import StoredFinding

MOST_STATED = 0.98
DOUBTED = "doubted"  # a finding's detail; a claim with no other finding waits for the person
# Details that spell the value out, and so give way to the person's own wording.
WORDING = ("code", "sort", "low", "high", "score", "cues", "original", "name", "relationship")

_REPEAT = 0.03
_STANDING = ("active", "conflict")
_RANK = ["inferred", "model", "imported", "stated", "entered"]


@dataclass(eq=False)
class _Candidate:
    id: str
    first: StoredFinding | Decision
    decision: Decision | None
    confidence: float = 0
    origin: Origin = "inferred"
    detail: dict[str, Any] = field(default_factory=dict)
    evidence: set[int] = field(default_factory=set)
    since: str | None = None
    until: str | None = None
    status: Status | None = None  # None until it has come up
    ruling: Decision | None = None  # its decision, once that has been made and while nothing has overtaken it

    @property
    def last_said(self) -> str | None:
        return self.detail.get("last_said")

    @property
    def sensitive(self) -> str | None:
        return (self.decision or self.first).sensitive

    def absorb(self, finding: StoredFinding) -> None:
        is_repeat = self.evidence and not self.evidence.issuperset(finding.messages)
        self.confidence = max(self.confidence, finding.confidence)
        if finding.origin == "stated" and is_repeat:
            self.confidence = max(self.confidence, min(MOST_STATED, round(self.confidence + _REPEAT, 2)))
        self.origin = max(self.origin, finding.origin, key=_RANK.index)
        self.evidence.update(finding.messages)
        last_said = max(self.last_said or "", finding.day)
        if finding.origin != "inferred" or self.origin == "inferred":
            own = (DOUBTED, *(WORDING if self.origin == "entered" else ()))
            self.detail |= {name: value for name, value in finding.detail.items() if name not in own}
        if last_said:
            self.detail["last_said"] = last_said
        if finding.tense != "past":
            self.since = min(filter(None, (self.since, finding.day)), default=None)

    def become(self, status: Status, until: str | None = None) -> None:
        self.status, self.until, self.ruling = status, until, None

    def is_vouched_for_after(self, day: str) -> bool:
        return self.ruling is not None and _is_before(day, self.ruling.day)

    def claim(self, stamp: str) -> Claim:
        first, decision = self.first, self.decision
        confidence = decision.confidence if decision and decision.value else self.confidence
        return Claim(
            *(self.id, first.subject, first.dimension, first.key, first.value, self.detail, confidence),
            *(self.status or "active", self.origin, self.sensitive, decision is not None),
            *(self.since, self.until, stamp, sorted(self.evidence)),
        )


def settle(
    findings: Sequence[StoredFinding],
    decisions: Sequence[Decision],
    guarded: Collection[str],
    stamp: str,
    *,
    single: bool,
) -> tuple[list[Claim], dict[int, str]]:
    """The claims, and which of them each finding supports. `decisions` holds the latest for each claim."""
    learned = sorted(findings, key=lambda f: (max(f.messages, default=0), _RANK.index(f.origin), f.number))
    candidates, supported = _gather(learned, {decision.claim: decision for decision in decisions})
    contenders, borne_out = [], {supported[f.number] for f in learned if not f.detail.get(DOUBTED)}
    for candidate in candidates.values():
        if candidate.decision and candidate.decision.status == "rejected":
            candidate.status = "rejected"
        elif not candidate.decision and (candidate.sensitive in guarded or candidate.id not in borne_out):
            candidate.status = "pending"
        else:
            contenders.append(candidate)
    if single:  # a counted guess gives way to anything that was said
        said = {supported[f.number] for f in learned if f.origin != "inferred"}
        told = [c for c in contenders if c.id in said or c.origin != "inferred"]
        for guess in [c for c in contenders if told and c not in told and not c.decision]:
            contenders.remove(candidates.pop(guess.id))
    for event in _in_order(learned, decisions):
        about = candidates.get(event.claim if isinstance(event, Decision) else supported[event.number])
        if about is None:
            continue
        if about.status in ("pending", "rejected"):
            if isinstance(event, StoredFinding):
                about.absorb(event)
                about.until = event.day or None if event.tense == "past" else None
            continue
        rivals = [c for c in contenders if c is not about and c.status in _STANDING] if single else []
        if isinstance(event, Decision):
            _obey(about, event, rivals)
        else:
            _hear(about, event, rivals)
    challengers = [candidate for candidate in contenders if candidate.status == "conflict"]
    if challengers and not any(candidate.status == "active" for candidate in contenders):
        min(challengers, key=lambda c: (-c.confidence, c.since or "", c.id)).status = "active"
    return [candidate.claim(stamp) for candidate in candidates.values()], supported


def _gather(
    learned: Sequence[StoredFinding], decided: dict[str, Decision]
) -> tuple[dict[str, _Candidate], dict[int, str]]:
    candidates = {
        item: _Candidate(item, d, d, d.confidence, d.origin, dict(d.detail), set(d.evidence), d.since)
        for item, d in decided.items()
        if d.value
    }
    supported, homes = {}, dict[str, str]()
    for finding in sorted(learned, key=_is_bare_name):
        if finding.claim not in homes:
            is_new = finding.claim not in candidates and finding.claim not in decided
            if is_new and _is_bare_name(finding):
                namesakes = [c.id for c in candidates.values() if c.first.detail.get("name") == finding.value]
                if len(namesakes) == 1:
                    supported[finding.number] = homes[finding.claim] = namesakes[0]
                    continue
            nests = is_new and has_trait(finding.key, Is.NESTS) and finding.origin != "inferred"
            wider = (
                candidate.id
                for candidate in (candidates.values() if nests else ())
                if not (candidate.decision and candidate.decision.status == "rejected")
                and one_holds_other(candidate.first.value, finding.value)
            )
            home = homes[finding.claim] = next(wider, finding.claim)
            candidates.setdefault(home, _Candidate(home, finding, decided.get(home)))
        supported[finding.number] = homes[finding.claim]
    return candidates, supported


def _is_bare_name(finding: StoredFinding) -> bool:
    """Such as "Mocha", which is the same fact as "Mocha (cat)"."""
    is_read = has_trait(finding.key, Is.NAMED) and finding.origin == "stated"
    return is_read and finding.detail.get("name") == finding.value


def _in_order(
    learned: Sequence[StoredFinding], decisions: Sequence[Decision]
) -> Iterator[StoredFinding | Decision]:
    """As things were said, with each decision after all that the person could see when they made it."""
    made = sorted(decisions, key=lambda decision: (decision.last_message, decision.turn))
    limits = [decision.last_message for decision in made]
    periods: list[list[tuple[tuple[str, int], StoredFinding]]] = [[] for _ in range(len(made) + 1)]
    when = ("", 0)
    for finding in learned:
        when = (finding.day, finding.instant or 0) if finding.day else when  # else: after the one before
        periods[bisect_left(limits, max(finding.messages, default=0))].append((when, finding))
    for place, period in enumerate(periods):
        yield from (finding for _, finding in sorted(period, key=lambda pair: pair[0]))
        yield from made[place : place + 1]


def _obey(about: _Candidate, decision: Decision, rivals: list[_Candidate]) -> None:
    if decision.status == "conflict":  # it was only reworded
        about.become("conflict" if any(rival.status == "active" for rival in rivals) else "active")
        return
    about.become(decision.status, decision.until)
    about.ruling = decision
    for rival in rivals if decision.status == "active" else ():
        if not (rival.decision and rival.decision.status == "active"):
            rival.become("conflict")


def _hear(about: _Candidate, finding: StoredFinding, rivals: list[_Candidate]) -> None:
    day = finding.day
    is_old_news = about.status and (_is_before(day, about.last_said) or about.is_vouched_for_after(day))
    about.absorb(finding)
    if is_old_news:
        return
    later = [rival for rival in rivals if _is_before(day, rival.since)]
    if finding.tense == "past":
        if about.status != "past":
            about.become("past", day or None)
    elif any(rival.detail.get("changed") or _has_aged(finding, rival) for rival in later):
        if not about.ruling:
            about.become("past", later[0].since)
    elif finding.tense == "changed" or (rivals and all(_has_aged(finding, rival) for rival in rivals)):
        staying = [rival for rival in rivals if rival in later or rival.is_vouched_for_after(day)]
        for rival in rivals:
            if rival not in staying:
                rival.become("past", day or None)
        if not (about.ruling and about.status == "active"):
            about.become("conflict" if staying else "active")
        about.detail["changed"] = 1
    elif not about.ruling:
        about.become("conflict" if any(rival.status == "active" for rival in rivals) else "active")


def _is_before(day: str | None, other: str | None) -> bool:
    return bool(day and other and day < other)


def _has_aged(finding: StoredFinding, rival: _Candidate) -> bool:
    """Two ages agree if the years between them explain the difference."""
    if finding.key != "age" or not (finding.day and rival.last_said):
        return False
    age, other = years_in(finding.value), years_in(rival.first.value)
    if age is None or other is None:
        return False
    years = int(finding.day[:4]) - int(rival.last_said[:4])
    gained = age - other
    return abs(gained - years) <= 1 and (gained > 0) == (finding.day >= rival.last_said)
