"""What the person decided about claims. It is kept apart from them, and outlives every reading."""

import os
from typing import Any, NamedTuple

from soulkeep.store.claims import Claim, Origin, Status
from soulkeep.store.database import AMONG, Store, as_json, id_list


class Decision(NamedTuple):
    id: str
    turn: int
    subject: str
    dimension: str
    key: str
    value: str
    claim: str
    status: Status
    origin: Origin
    confidence: float
    detail: dict[str, Any]
    sensitive: str | None
    since: str | None
    until: str | None
    day: str | None
    last_message: int
    evidence: list[int]  # those of its messages that are in the store
    apart: list[str]


def add(db: Store, claim: Claim, day: str | None, about: str | None = None) -> None:
    """Record that the claim is to stand like this. `about` is the claim that it rewords."""
    numbers = id_list(claim.evidence)
    db.execute(
        f"""INSERT INTO decisions VALUES (
                ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, (SELECT coalesce(max(id), 0) FROM messages),
                (SELECT json_group_array(hex(fingerprint)) FROM messages WHERE id {AMONG}),
                (SELECT json_group_array(DISTINCT item) FROM evidence CROSS JOIN claims ON claims.id = item
                 WHERE message_id {AMONG} AND item NOT IN (?, ?)),
                0)""",
        (
            *(os.urandom(8).hex(), latest_turn(db) + 1, claim.subject, claim.dimension, claim.key),
            *(claim.value, claim.id, claim.status, claim.origin, claim.confidence),
            *(as_json(claim.detail), claim.sensitive, claim.since, claim.until, day),
            *(numbers, numbers, claim.id, about or claim.id),
        ),
    )


def latest_turn(db: Store) -> int:
    return int(db.value("SELECT max(turn) FROM decisions") or 0)


def select(db: Store, subject: str | None = None, *, undone_too: bool = False) -> list[Decision]:
    """Oldest first."""
    sql = f"""SELECT {", ".join(Decision._fields[:-2])},
                     (SELECT json_group_array(m.id) FROM json_each(decisions.evidence) cited
                      CROSS JOIN messages m ON m.fingerprint = unhex(cited.value)), apart
              FROM decisions WHERE subject = coalesce(?, subject) AND (? OR NOT undone) ORDER BY turn, id"""
    return db.records(Decision, sql, (subject, undone_too))


def undo(db: Store, turns: range) -> None:
    """They stay on record, so that a backup cannot put them back in force."""
    db.execute("UPDATE decisions SET undone = 1 WHERE turn >= ? AND turn < ?", (turns.start, turns.stop))


def drop_words(db: Store, decision: Decision) -> None:
    """It says nothing by itself any more, and holds again if the claim is ever found again."""
    sql = "UPDATE decisions SET value = '', claim = ?, detail = '{}', evidence = '[]' WHERE id = ?"
    db.execute(sql, (decision.claim, decision.id))
