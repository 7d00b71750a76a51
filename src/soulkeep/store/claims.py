"""Claims. `archive.ledger` derives them from findings and decisions."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import astuple, dataclass, replace
from typing import Any, Literal, TypedDict, Unpack

from soulkeep.jsonable import fields_of
from soulkeep.store import evidence, messages
from soulkeep.store.database import AMONG, Parameters, Store, conditions, id_list
from soulkeep.store.messages import message_id

OWNER = messages.OWNER

Status = Literal["active", "pending", "conflict", "past", "rejected"]
Origin = Literal["stated", "inferred", "model", "imported", "entered"]


@dataclass(frozen=True, slots=True)
class Claim:
    """One thing that is believed about a person, and why."""

    id: str
    subject: str
    dimension: str
    key: str
    value: str
    detail: dict[str, Any]
    confidence: float
    status: Status
    origin: Origin
    sensitive: str | None
    decided: bool
    since: str | None
    until: str | None
    updated: str
    evidence: list[int]  # message numbers

    def to_json(self) -> dict[str, Any]:
        return {
            **fields_of(self, "id", "dimension", "key", "value", "confidence", "status"),
            "evidence": [message_id(number) for number in self.evidence],
            **fields_of(self, "origin", "sensitive", "since", "until", "detail"),
        }


_SELECT = """
    SELECT id, subject, dimension, key, value, detail, confidence, status, origin, sensitive, decided,
           since, until, updated,
           (SELECT json_group_array(message_id) FROM evidence WHERE item = claims.id{visible})
    FROM claims
"""
_VISIBLE = " AND EXISTS (SELECT 1 FROM messages WHERE id = message_id)"


class Filters(TypedDict, total=False):
    id: Iterable[str]
    subject: str
    dimension: str | None
    key: str | Iterable[str] | None
    status: Status | Iterable[Status] | None
    origin: Origin | None


def select(db: Store, **filters: Unpack[Filters]) -> list[Claim]:
    """The surest first within each key."""
    return _matching(db, *conditions(filters, {}))


def _matching(db: Store, where: str, parameters: Parameters) -> list[Claim]:
    columns = _SELECT.format(visible=_VISIBLE if db.for_agent else "")
    return db.records(
        Claim, f"{columns} WHERE {where} ORDER BY dimension, key, confidence DESC, id", parameters
    )


def by_id(db: Store, claim_id: str) -> Claim | None:
    return next(iter(_matching(db, "id = ?", (claim_id,))), None)


def statuses(db: Store, subject: str = OWNER) -> dict[str, str]:
    """By claim id."""
    return dict(db.all("SELECT id, status FROM claims WHERE subject = ?", (subject,)))


def active_by_key(db: Store) -> Counter[str]:
    """How many active claims about the owner each key has."""
    sql = "SELECT key, count(*) FROM claims WHERE subject = ? AND status = 'active' GROUP BY key"
    return Counter(dict(db.all(sql, (OWNER,))))


def search_texts(
    db: Store, subject: str, wanted: Iterable[Status], *, hide_withheld: bool
) -> list[tuple[str, str | None, str]]:
    """Each claim's id, its first day, and its words followed by the start of its two latest messages.

    The evidence often holds the words that a terse value lacks.
    """
    sql = """
        SELECT id, since, replace(key, '_', ' ') || ' ' || value || ' ' || coalesce((
            SELECT group_concat(substr(coalesce(own_text, text), 1, 200), ' ') FROM messages WHERE id IN (
                SELECT message_id FROM evidence WHERE item = claims.id ORDER BY message_id DESC LIMIT 2
            ) AND NOT (?3 AND withheld)), '')
        FROM claims WHERE subject = ?1 AND status IN (SELECT value FROM json_each(?2))
        ORDER BY dimension, key, confidence DESC, id"""
    return db.all(sql, (subject, id_list(wanted), hide_withheld))


def first_waiting(db: Store, limit: int) -> list[Claim]:
    """Conflicts come first."""
    chosen = """id IN (SELECT id FROM claims WHERE subject = ? AND status IN ('conflict', 'pending')
                ORDER BY status, since DESC, id LIMIT ?)"""
    return sorted(_matching(db, chosen, (OWNER, limit)), key=lambda claim: claim.status)


def count_waiting(db: Store) -> int:
    sql = "SELECT count(*) FROM claims WHERE subject = ? AND status IN ('conflict', 'pending')"
    return int(db.value(sql, (OWNER,)))


def topics_claimed(db: Store, subject: str, message: int) -> set[str]:
    """The sensitive topics of the claims that cite a message."""
    sql = """SELECT sensitive FROM evidence CROSS JOIN claims ON claims.id = item
        WHERE message_id = ? AND subject = ? AND sensitive NOT NULL"""
    return set(db.column(sql, (message, subject)))


def messages_awaiting_consent(db: Store, first: int, last: int, topics: Iterable[str]) -> list[int]:
    """Those in a range that an undecided claim on one of the topics cites."""
    sql = f"""SELECT DISTINCT message_id FROM evidence CROSS JOIN claims ON claims.id = item
        WHERE message_id BETWEEN ? AND ? AND status = 'pending' AND sensitive {AMONG}"""
    return db.column(sql, (first, last, id_list(topics)))


def replace_field(db: Store, subject: str, key: str, only: str | None, settled: list[Claim]) -> None:
    """Make these the claims of a field, or of one id in it. A claim that is the same is not touched."""
    scope = ("id = ?", (only,)) if only else ("subject = ? AND key = ?", (subject, key))
    old = {claim.id: claim for claim in _matching(db, *scope)}
    for claim in settled:
        was = old.pop(claim.id, None)
        if was is None or replace(was, updated=claim.updated) != claim:
            db.put("claims", *astuple(claim)[:-1])
        if was is None or was.evidence != claim.evidence:
            evidence.replace(db, claim.id, claim.evidence)
    for item in old:
        evidence.remove(db, item)
        db.execute("DELETE FROM claims WHERE id = ?", (item,))


def remove_subject(db: Store, subject: str) -> None:
    db.execute("DELETE FROM evidence WHERE item IN (SELECT id FROM claims WHERE subject = ?)", (subject,))
    for table in ("claims", "findings", "decisions"):
        db.execute(f"DELETE FROM {table} WHERE subject = ?", (subject,))


def withdraw_proposals(db: Store, key: str) -> None:
    """Take back the open proposals to write this field into a file, since the field has changed."""
    stale = "SELECT id FROM proposals WHERE kind = 'fact' AND status = 'open' AND subject GLOB ?1 || ' *'"
    db.execute(f"DELETE FROM evidence WHERE item IN ({stale})", (key,))
    db.execute(f"DELETE FROM proposals WHERE id IN ({stale})", (key,))
