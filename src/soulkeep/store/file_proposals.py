"""Proposed edits to the person's files, open or decided."""

from dataclasses import astuple, dataclass
from typing import TypedDict, Unpack

from soulkeep.jsonable import fields_of
from soulkeep.store import evidence
from soulkeep.store.database import Store, conditions
from soulkeep.store.messages import message_id
from soulkeep.store.views import cites_only_open_messages


@dataclass(frozen=True)
class Proposal:
    id: str
    kind: str
    subject: str
    file: str
    current: str | None
    proposed: str
    reason: str
    section: str | None
    seen: str
    status: str
    written: str | None
    made: str
    decided: str | None
    evidence: list[int]  # message numbers

    def to_json(self) -> dict[str, object]:
        return fields_of(self, "id", "file", "current", "reason", "kind", "status") | {
            "proposed": self.written if self.status == "accepted" else self.proposed,
            "evidence": [message_id(number) for number in self.evidence],
        }


class Filters(TypedDict, total=False):
    id: str
    kind: str
    subject: str
    file: str
    status: str
    shareable: bool  # no message behind it is withheld


def select(db: Store, **filters: Unpack[Filters]) -> list[Proposal]:
    where, parameters = conditions(filters, {"shareable": cites_only_open_messages("proposals.id")})
    sql = f"""SELECT id, kind, subject, file, current, proposed, reason, section, seen, status, written, made,
                     decided, (SELECT json_group_array(message_id) FROM evidence WHERE item = proposals.id)
              FROM proposals WHERE {where} ORDER BY current IS NULL, kind = 'fact', rowid"""
    return db.records(Proposal, sql, parameters)


def put(db: Store, proposal: Proposal) -> None:
    """Add it as open, or reword and reopen the one with its id."""
    db.execute(
        """INSERT INTO proposals (id, kind, subject, file, current, proposed, reason, section, seen, made)
           VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10)
           ON CONFLICT DO UPDATE SET (kind, current, proposed, reason, section, seen, status, decided)
               = (?2, ?5, ?6, ?7, ?8, ?9, 'open', NULL)""",
        (*astuple(proposal)[:9], proposal.made),
    )
    evidence.replace(db, proposal.id, proposal.evidence)


def update(db: Store, item: str, **columns: str | None) -> None:
    db.update("proposals", item, **columns)


def remove(db: Store, item: str) -> None:
    db.execute("DELETE FROM proposals WHERE id = ?", (item,))
    evidence.remove(db, item)
