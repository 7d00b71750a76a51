"""The person's own say: confirming, rejecting, adding and correcting claims. Their decisions stick."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

from soulkeep.archive import settling, typed_values, values
from soulkeep.archive.fields import FIELDS
from soulkeep.archive.ledger import Ledger
from soulkeep.archive.pipeline import infer_again, note_run
from soulkeep.archive.screening import release_confirmed, withhold
from soulkeep.archive.sensitive import topic_of_claim
from soulkeep.archive.subjects import Subject
from soulkeep.errors import SoulError, UsageError
from soulkeep.home import Home
from soulkeep.nlp.secrets import mask_secrets
from soulkeep.printable import one_line
from soulkeep.store import claims, decisions
from soulkeep.store.claims import OWNER, Claim

_LONGEST_VALUE = 500


def waiting(home: Home, subject: str = OWNER) -> list[Claim]:
    """Conflicts, and sensitive or doubted claims, that need a decision."""
    return claims.select(home.db, subject=subject, status=("conflict", "pending"))


def rivals(home: Home, claim: Claim) -> list[Claim]:
    """What a claim would replace."""
    return _others(home, claim, "active", *(["conflict"] if claim.status == "active" else []))


def confirm(home: Home, claim_id: str, *, beside: bool = False) -> Claim:
    """Make a claim active. What it conflicts with becomes past, unless both are true (`beside`)."""
    with home.as_owner():
        claim = find(home, claim_id)
    with _deciding(home, claim) as today:
        claim = find(home, claim_id)
        if claim.status == "pending" and claim.until:  # "I used to…" is confirmed as that
            decisions.add(home.db, replace(claim, status="past"), today)
        else:
            for rival in rivals(home, claim):
                ruled = (
                    replace(rival, status="active") if beside else replace(rival, status="past", until=today)
                )
                decisions.add(home.db, ruled, today)
            decisions.add(home.db, replace(claim, status="active", until=None), today)
    return find(home, claim_id)


def reject(home: Home, claim_id: str) -> Claim:
    """Strike a claim out for good. Saying the same again does not bring it back."""
    shown = find(home, claim_id)
    with _deciding(home, shown) as today:
        decisions.add(home.db, replace(find(home, claim_id), status="rejected", until=None), today)
    return replace(shown, status="rejected", decided=True, until=None)


def add(home: Home, key: str, value: str) -> Claim:
    """Enter a fact about the owner. In a field that holds one value, it replaces the old one."""
    new = _entered(home, OWNER, key, value)
    with _deciding(home, new) as today:
        for rival in _others(home, new, "active", "conflict"):
            if rival.origin != "inferred" or rival.decided:
                decisions.add(home.db, replace(rival, status="past", until=today), today)
        decided = replace(new, since=today, detail={**new.detail, "last_said": today})
        if known := claims.by_id(home.db, new.id):
            since, sensitive = known.since or today, known.sensitive or new.sensitive
            decided = replace(decided, since=since, sensitive=sensitive, evidence=known.evidence)
        decisions.add(home.db, decided, today)
    return claims.by_id(home.db, new.id) or new


def correct(home: Home, claim_id: str, value: str) -> Claim:
    """Put a claim into the person's words. It keeps its standing, its dates and its quotes."""
    db, shown = home.db, find(home, claim_id)
    new = _entered(home, shown.subject, shown.key, value)
    with _deciding(home, new):
        old = find(home, claim_id)
        # What it had put in the past stays there, though its own findings are now struck out.
        for earlier in _others(home, old, "past"):
            if not earlier.decided and earlier.id != new.id:
                decisions.add(db, earlier, None)
        is_hidden = old.status in ("pending", "rejected")
        if new.id != old.id:
            sensitive = old.sensitive if is_hidden else None
            decisions.add(db, replace(old, status="rejected", sensitive=sensitive, until=None), None, new.id)
        kept = {name: part for name, part in old.detail.items() if name not in settling.WORDING}
        twin = claims.by_id(db, new.id)
        is_present = is_hidden or (twin is not None and twin.status == "active")
        reworded = replace(
            new,
            status="active" if is_present else old.status,
            detail=kept | new.detail,
            sensitive=old.sensitive or new.sensitive,
            since=old.since,
            until=None if is_present else old.until,
            evidence=old.evidence,
        )
        decisions.add(db, reworded, None, old.id)
    return claims.by_id(db, new.id) or new


def take_back(home: Home, claim: Claim, turns: range) -> None:
    """Undo the decisions of those turns, which were about this claim."""
    with _deciding(home, claim):
        decisions.undo(home.db, turns)


@contextmanager
def _deciding(home: Home, about: Claim) -> Iterator[str]:
    """Gives today's date. Afterwards the claims, and what is withheld with them, follow the decisions."""
    db = home.db
    with home.as_owner(), db.transaction():
        before = claims.statuses(db)
        yield home.today()
        Ledger(home, Subject(about.subject)).settle()
        claims.withdraw_proposals(db, about.key)
        if (claim := claims.by_id(db, about.id)) and claim.sensitive:
            (withhold if claim.status in ("pending", "rejected") else release_confirmed)(db, claim.evidence)
            infer_again(db)
        note_run(home, before)


def _entered(home: Home, subject: str, key: str, value: str) -> Claim:
    if key not in FIELDS:
        raise UsageError("archive.unknown_field", key=one_line(key))
    value = mask_secrets(" ".join(value.split()))
    if not value or len(value) > _LONGEST_VALUE:
        raise UsageError("archive.bad_value", most=_LONGEST_VALUE)
    dimension = FIELDS[key].dimension
    if subject == OWNER and not home.config[f"extract_dimensions.{dimension}"]:
        raise SoulError("archive.dimension_off", dimension=dimension)
    detail = {"score": typed_values.test_score(value)} if key.startswith("big_five.") else {}
    value = f"{detail['score']:g}" if detail else typed_values.checked(key, value, home.now().date())
    return Claim(
        *(values.claim_id(subject, key, value), subject, dimension, key, value, detail, 1.0, "active"),
        *("entered", topic_of_claim(key, value), True, None, None, home.stamp(), []),
    )


def _others(home: Home, claim: Claim, *statuses: str) -> list[Claim]:
    """The other values of a field that holds one."""
    if claim.key not in FIELDS or not FIELDS[claim.key].single:
        return []
    found = claims.select(home.db, subject=claim.subject, key=claim.key)
    return [other for other in found if other.id != claim.id and other.status in statuses]


def find(home: Home, claim_id: str) -> Claim:
    claim = claims.by_id(home.db, claim_id)
    if claim is None:
        raise SoulError("core.unknown_id", id=one_line(claim_id))
    return claim
