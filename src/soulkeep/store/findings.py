"""What was read from messages, or adopted, before any rule or decision has been applied."""

from collections.abc import Collection
from typing import Any, Literal, NamedTuple

from soulkeep.store.claims import Origin
from soulkeep.store.database import AMONG, Store, as_json, conditions, id_list

# "changed" says that the value replaces the one before, as "I moved to…" does.
Tense = Literal["now", "changed", "past"]


class StoredFinding(NamedTuple):
    number: int
    subject: str
    dimension: str
    key: str
    value: str
    claim: str
    confidence: float
    origin: Origin
    tense: Tense
    day: str
    detail: dict[str, Any]
    sensitive: str | None
    messages: list[int]
    instant: int | None = None  # of its last message


def add(db: Store, finding: StoredFinding) -> int | None:
    """Its row, which is the old one for a repeat. None if another process has erased one of its messages."""
    numbers = id_list(finding.messages)
    known = f"SELECT count(*) FROM messages WHERE id {AMONG}"
    if db.value(known, (numbers,)) < len(finding.messages):
        return None
    row: int = db.column(
        """INSERT INTO findings VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT DO UPDATE
           SET (claim, confidence, detail) = (excluded.claim, excluded.confidence, excluded.detail)
           RETURNING id""",
        (*finding[1:10], as_json(finding.detail), finding.sensitive, numbers),
    )[0]
    db.execute("INSERT OR IGNORE INTO finding_messages SELECT value, ? FROM json_each(?)", (row, numbers))
    return row


def of_field(db: Store, subject: str, key: str, claim: str | None = None) -> list[StoredFinding]:
    where, parameters = _field(subject, key, claim)
    sql = f"""SELECT *, (SELECT max(instant) FROM finding_messages JOIN messages m ON m.id = message_id
                         WHERE finding = findings.id)
              FROM findings WHERE {where}"""
    return db.records(StoredFinding, sql, parameters)


def has_more_than(db: Store, count: int, subject: str, key: str, claim: str | None) -> bool:
    where, parameters = _field(subject, key, claim)
    return bool(db.one(f"SELECT 1 FROM findings WHERE {where} LIMIT 1 OFFSET ?", (*parameters, count)))


def _field(subject: str, key: str, claim: str | None) -> tuple[str, tuple[str, ...]]:
    return ("claim = ?", (claim,)) if claim else ("subject = ? AND key = ?", (subject, key))


def assign(db: Store, number: int, claim: str) -> None:
    db.execute("UPDATE findings SET claim = ? WHERE id = ?", (claim, number))


def remove(db: Store, subject: str, origin: Origin, *, voice: bool | None = None) -> set[str]:
    """Returns their keys. `voice` takes only the findings of that dimension, or only the others."""
    filters = {"subject": subject, "origin": origin, "voice": voice}
    where, parameters = conditions(filters, {"voice": "dimension = 'voice'"})
    return set(db.column(f"DELETE FROM findings WHERE {where} RETURNING key", parameters))


def remove_of_claims(db: Store, ids: Collection[str]) -> None:
    db.execute(f"DELETE FROM findings WHERE claim {AMONG}", (id_list(ids),))


def disown(db: Store, subject: str, numbers: Collection[int]) -> None:
    """Remove what was read from messages that turned out not to be the subject's."""
    cited = f"SELECT finding FROM finding_messages WHERE message_id {AMONG}"
    db.execute(f"DELETE FROM findings WHERE subject = ? AND id IN ({cited})", (subject, id_list(numbers)))


def fields(db: Store, subject: str | None = None) -> list[tuple[str, str]]:
    """Each subject and key that has a finding, a decision or a claim."""
    tables = (f"SELECT subject, key FROM {table}" for table in ("findings", "decisions", "claims"))
    sql = f"SELECT * FROM ({' UNION '.join(tables)}) WHERE subject = coalesce(?, subject)"
    return db.all(sql, (subject,))
