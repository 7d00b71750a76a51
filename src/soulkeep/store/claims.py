"""Reading claims. `archive.ledger` writes them, and enforces the rules there."""

import json
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, Literal

from soulkeep.store.database import Parameters, Store, id_list
from soulkeep.store.messages import message_id

OWNER = "owner"  # the subject of the user's own portrait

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
            "id": self.id,
            "dimension": self.dimension,
            "key": self.key,
            "value": self.value,
            "confidence": self.confidence,
            "status": self.status,
            "evidence": [message_id(number) for number in self.evidence],
            "origin": self.origin,
            "sensitive": self.sensitive,
            "since": self.since,
            "until": self.until,
            "detail": self.detail,
        }


_SELECT = """
    SELECT id, subject, dimension, key, value, detail, confidence, status, origin, sensitive, decided,
           since, until, updated,
           (SELECT json_group_array(message_id) FROM evidence WHERE item = claims.id{visible})
    FROM claims
"""
_VISIBLE = " AND EXISTS (SELECT 1 FROM messages WHERE id = message_id)"


def select(db: Store, where: str = "1", parameters: Parameters = ()) -> list[Claim]:
    """Claims that meet an SQL condition, the surest first within each key."""
    found = []
    columns = _SELECT.format(visible=_VISIBLE if db.for_agent else "")
    for row in db.execute(
        f"{columns} WHERE {where} ORDER BY dimension, key, confidence DESC, id", parameters
    ):
        fields: list[Any] = list(row)
        fields[5], fields[10], fields[14] = json.loads(row[5]), bool(row[10]), json.loads(row[14])
        found.append(Claim(*fields))
    return found


def by_id(db: Store, claim_id: str) -> Claim | None:
    return next(iter(select(db, "id = ?", (claim_id,))), None)


def active(db: Store, subject: str = OWNER, keys: Iterable[str] | None = None) -> list[Claim]:
    where = "subject = ?1 AND status = 'active' AND (?2 ISNULL OR key IN (SELECT value FROM json_each(?2)))"
    return select(db, where, (subject, None if keys is None else id_list(keys)))


def of_owner(db: Store, *, everything: bool) -> list[Claim]:
    return select(db, "subject = ? AND (status = 'active' OR ?)", (OWNER, everything))
