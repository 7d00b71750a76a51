"""The evidence behind any printed id."""

from dataclasses import dataclass

from soulkeep.errors import SoulError
from soulkeep.keep import Keep
from soulkeep.language.printable import one_line
from soulkeep.store import claims, evidence, messages
from soulkeep.store.claims import Claim
from soulkeep.store.messages import Message


@dataclass(frozen=True)
class Explanation:
    id: str
    evidence: list[Message]
    claim: Claim | None = None


def explain(keep: Keep, item: str) -> Explanation:
    db = keep.db
    if (number := messages.message_number(item)) is not None:
        if found := messages.by_numbers(db, [number]):
            return Explanation(item, found)
    elif claim := claims.by_id(db, item):
        return Explanation(item, evidence.messages_of(db, item), claim)
    elif (sources := _of_persona(keep, item)) is not None:
        return Explanation(item, sources)
    elif (cited := evidence.messages_of(db, item)) or _is_known(keep, item):
        return Explanation(item, cited)
    raise SoulError("core.unknown_id", id=one_line(item))


def _of_persona(keep: Keep, item: str) -> list[Message] | None:
    if item[:1] not in ("r", "k", "x"):
        return None
    from soulkeep.persona.explaining import sources_of

    return sources_of(keep, item)


def _is_known(keep: Keep, item: str) -> bool:
    """Some things rest on no message: a quiet day, or a lesson that the agent submitted."""
    tables = keep.db.column(
        """SELECT t.name FROM sqlite_schema t, pragma_table_info(t.name) c
           WHERE t.type = 'table' AND c.name = 'id' AND c.type = 'TEXT'"""
    )
    start = keep.db.get("rapport.state", {}).get("start_id")
    return item == start or any(
        keep.db.value(f'SELECT 1 FROM "{table}" WHERE id = ?', (item,)) for table in tables
    )
