"""The proposals that wait for the person, and those that they have decided."""

import json
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path

from soulkeep.errors import SoulError
from soulkeep.forge.editing import document, versions
from soulkeep.keep import Keep
from soulkeep.language.printable import one_line
from soulkeep.store import evidence as links
from soulkeep.store.database import Parameters, Store
from soulkeep.store.messages import message_id
from soulkeep.store.views import cites_only_open_messages

OWN_KINDS = ("gap", "order", "fact")

# A rejected proposal returns once it has this many new messages, and as many new as it had in all.
_MUCH_NEW_EVIDENCE = 5
_SHAREABLE = cites_only_open_messages("proposals.id")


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
        return {
            "id": self.id,
            "file": self.file,
            "current": self.current,
            "proposed": self.written if self.status == "accepted" else self.proposed,
            "reason": self.reason,
            "evidence": [message_id(number) for number in self.evidence],
            "kind": self.kind,
            "status": self.status,
        }


def file_proposal(
    keep: Keep,
    file: Path,
    current: str | None,
    proposed: str,
    reason: str,
    evidence: Iterable[int] = (),
    *,
    kind: str = "other",
    subject: str | None = None,
    section: str | None = None,
) -> Proposal | None:
    """Put an edit before the person. Nothing is written until they accept it.

    `current` is one or more whole lines of the file, or None to add `proposed` under the heading `section`.
    Filing the same `subject` again updates the proposal. Returns None if they have already decided it.
    """
    db, file, numbers = keep.db, file.absolute(), set(evidence)
    subject = subject or links.stable_id("", current or "", proposed)
    seen = document.read(file, db)
    with keep.as_owner(), db.transaction():
        earlier = select(db, "file = ? AND subject = ?", (str(file), subject))
        if any(_still_stands(old, numbers, seen) for old in earlier):
            return None
        # An accepted proposal stays as a record, so a later one on the same subject takes a new id.
        accepted = sum(old.status == "accepted" for old in earlier)
        taken = {old.id for old in earlier if old.status == "accepted"}
        ids = (links.stable_id("p", str(file), subject, str(turn)) for turn in range(accepted + 1))
        item = next((old.id for old in earlier if old.id not in taken), None) or next(
            candidate for candidate in ids if candidate not in taken
        )
        db.execute(
            """INSERT INTO proposals (id, kind, subject, file, current, proposed, reason, section, seen, made)
               VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10)
               ON CONFLICT DO UPDATE SET (kind, current, proposed, reason, section, seen, status, decided)
                   = (?2, ?5, ?6, ?7, ?8, ?9, 'open', NULL)""",
            (item, kind, subject, str(file), current, proposed, reason, section, seen.digest, keep.stamp()),
        )
        links.replace(db, item, numbers)
        if seen.exists:
            versions.note(keep, seen)
    return by_id(db, item)


def _still_stands(old: Proposal, numbers: set[int], seen: document.Document) -> bool:
    new = len(numbers - set(old.evidence))
    if old.status == "open":
        return False
    if old.status == "accepted" and old.written and document.replaced(seen.body, old.written, "") is not None:
        return True
    # Taking an accepted line out by hand counts as rejecting it.
    return new < max(_MUCH_NEW_EVIDENCE, len(old.evidence))


def select(db: Store, where: str = "1", parameters: Parameters = ()) -> list[Proposal]:
    sql = f"""SELECT id, kind, subject, file, current, proposed, reason, section, seen, status, written, made,
                     decided, (SELECT json_group_array(message_id) FROM evidence WHERE item = proposals.id)
              FROM proposals WHERE {where} ORDER BY current IS NULL, kind = 'fact', rowid"""
    return [Proposal(*(*row[:-1], json.loads(row[-1]))) for row in db.all(sql, parameters)]


def waiting(keep: Keep) -> list[Proposal]:
    """The open proposals, as they were last filed."""
    return select(keep.db, f"status = 'open' AND {_SHAREABLE}")


def by_id(db: Store, item: str) -> Proposal:
    found = select(db, "id = ?", (item.strip(),))
    if not found:
        raise SoulError("forge.unknown_proposal", id=one_line(item))
    return found[0]


def decide(keep: Keep, item: str, status: str, written: str | None = None) -> Proposal:
    shown, decided = by_id(keep.db, item), None if status == "open" else keep.stamp()
    with keep.as_owner():
        sql = "UPDATE proposals SET status = ?, written = ?, decided = ? WHERE id = ?"
        keep.db.execute(sql, (status, written, decided, item))
    return replace(shown, status=status, written=written, decided=decided)


def remove(db: Store, item: str) -> None:
    db.execute("DELETE FROM proposals WHERE id = ?", (item,))
    links.remove(db, item)
