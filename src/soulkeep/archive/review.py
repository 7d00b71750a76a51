"""The person's own say: confirming, rejecting, adding and correcting claims. Their decisions stick."""

import re

from soulkeep.archive import changelog
from soulkeep.archive.fields import FIELDS
from soulkeep.archive.ledger import Finding, Ledger
from soulkeep.archive.pipeline import infer_again
from soulkeep.archive.screening import release_confirmed
from soulkeep.archive.subjects import THE_OWNER
from soulkeep.errors import SoulError, UsageError
from soulkeep.keep import Keep
from soulkeep.language.printable import one_line
from soulkeep.language.secrets import mask_secrets
from soulkeep.store import claims
from soulkeep.store.claims import OWNER, Claim

_LONGEST_VALUE = 500


def waiting(keep: Keep, subject: str = OWNER) -> list[Claim]:
    """Conflicts and sensitive claims that need a decision."""
    return claims.select(keep.db, "subject = ? AND status IN ('conflict', 'pending')", (subject,))


def rivals(keep: Keep, claim: Claim) -> list[Claim]:
    """What a claim would replace."""
    if claim.key not in FIELDS or not FIELDS[claim.key].single:
        return []
    where = "subject = ? AND key = ? AND status = 'active' AND id != ?"
    return claims.select(keep.db, where, (claim.subject, claim.key, claim.id))


def confirm(keep: Keep, claim_id: str, *, beside: bool = False) -> Claim:
    """Make a claim active. What it conflicts with becomes past, unless both are true (`beside`)."""
    db = keep.db
    with keep.as_owner(), db.transaction():
        claim, before = _claim(keep, claim_id), changelog.standing(db)
        for rival in [] if beside else rivals(keep, claim):
            _decide(keep, rival, "past")
        _decide(keep, claim, "active")
        if claim.sensitive:
            release_confirmed(db, claim.evidence)
            infer_again(db)
        changelog.note_run(keep, before)
    return _claim(keep, claim_id)


def reject(keep: Keep, claim_id: str) -> Claim:
    """Strike a claim out for good. Saying the same again does not bring it back."""
    claim = _claim(keep, claim_id)
    with keep.as_owner(), keep.db.transaction():
        before = changelog.standing(keep.db)
        _decide(keep, claim, "rejected")
        promote_challenger(keep, claim)
        changelog.note_run(keep, before)
        return _claim(keep, claim_id)


def add(keep: Keep, key: str, value: str) -> Claim:
    """Enter a fact about the owner. In a field that holds one value, it replaces the old one."""
    if key not in FIELDS:
        raise UsageError("archive.unknown_field", key=one_line(key))
    value = mask_secrets(" ".join(value.split()))
    if not value or len(value) > _LONGEST_VALUE:
        raise UsageError("archive.bad_value", most=_LONGEST_VALUE)
    finding = Finding(key, value, 1.0, origin="entered", day=keep.now().date().isoformat())
    if key.startswith("big_five."):
        finding.detail["score"] = _test_score(value)
        finding.value = f"{finding.detail['score']:g}"
    with keep.as_owner(), keep.db.transaction():
        before, ledger = changelog.standing(keep.db), Ledger(keep, THE_OWNER)
        if FIELDS[key].single:
            ledger.drop("key = ? AND origin = 'inferred'", (key,))
        claim_id = ledger.record(finding)
        if claim_id is None:
            raise SoulError("archive.dimension_off", dimension=FIELDS[key].dimension)
        release_confirmed(keep.db, _claim(keep, claim_id).evidence)
        changelog.note_run(keep, before)
        return _claim(keep, claim_id)


def correct(keep: Keep, claim_id: str, value: str) -> Claim:
    """Reject a claim, and enter the right value in its place."""
    wrong = _claim(keep, claim_id)
    with keep.as_owner(), keep.db.transaction():
        _decide(keep, wrong, "rejected")
        return add(keep, wrong.key, value)


def promote_challenger(keep: Keep, gone: Claim) -> None:
    """With the standing value gone, the surest value that conflicted with it takes its place."""
    if gone.status == "active" and not rivals(keep, gone):
        keep.db.execute(
            """UPDATE claims SET status = 'active' WHERE id = (SELECT id FROM claims
               WHERE subject = ? AND key = ? AND status = 'conflict' ORDER BY confidence DESC, since, id)""",
            (gone.subject, gone.key),
        )


def _claim(keep: Keep, claim_id: str) -> Claim:
    claim = claims.by_id(keep.db, claim_id)
    if claim is None:
        raise SoulError("core.unknown_id", id=one_line(claim_id))
    return claim


def _decide(keep: Keep, claim: Claim, status: str) -> None:
    until = keep.now().date().isoformat() if status == "past" else None
    keep.db.execute(
        "UPDATE claims SET status = ?, decided = 1, until = ?, updated = ? WHERE id = ?",
        (status, until, keep.stamp(), claim.id),
    )


def _test_score(value: str) -> float:
    match = re.fullmatch(r"(\d{1,3}(?:[.,]\d+)?) ?(%?)", value)
    score = float(match[1].replace(",", ".")) if match else -1
    score = score / 100 if match and (match[2] or score > 5) else score
    if not 0 <= score <= 1:
        raise UsageError("archive.bad_score", value=value)
    return round(score, 2)
