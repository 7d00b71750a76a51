"""The stored messages, and the evidence behind any printed id."""

from collections.abc import Iterator
from dataclasses import dataclass

from soulkeep.api.opening import Part, operation, query, streaming
from soulkeep.errors import SoulError
from soulkeep.home import Home, as_owner
from soulkeep.printable import one_line
from soulkeep.store import claims, evidence, messages, progress, study
from soulkeep.store.claims import Claim
from soulkeep.store.messages import Message

__all__ = ["Explanation", "History", "Message"]


@dataclass(frozen=True)
class Explanation:
    id: str
    evidence: list[Message]
    claim: Claim | None = None


def listed(home: Home, *, mine: bool = False, last: int | None = None) -> Iterator[Message]:
    """In time order. With `last`, only the newest."""
    if last is None:
        return messages.select(home.db, mine=mine or None)
    return reversed(list(messages.select(home.db, mine=mine or None, order="time_reversed", limit=last)))


@as_owner
def is_empty(home: Home) -> bool:
    """Whether nothing has been learned, not even messages that an agent may not see."""
    return not progress.newest_message(home.db)


def explain(home: Home, item: str) -> Explanation:
    """The messages behind any id that soulkeep prints."""
    db = home.db
    if (number := messages.message_number(item)) is not None:
        if found := messages.by_numbers(db, [number]):
            return Explanation(item, found)
    elif claim := claims.by_id(db, item):
        return Explanation(item, evidence.messages_of(db, item), claim)
    elif (sources := _of_persona(home, item)) is not None:
        return Explanation(item, sources)
    elif cited := evidence.messages_of(db, item):
        return Explanation(item, cited)
    elif item == db.get("rapport.state", {}).get("start_id") or evidence.is_known(db, item):
        return Explanation(item, [])  # such as a quiet day, or a lesson that the agent submitted
    raise SoulError("core.unknown_id", id=one_line(item))


def _of_persona(home: Home, item: str) -> list[Message] | None:
    if item[:1] not in ("r", "k", "x"):
        return None
    from soulkeep.persona.explaining import sources_of

    return sources_of(home, item)


class History(Part):
    count = query(messages.count)
    is_empty = operation(is_empty)
    has_unstudied = query(study.has_unread)
    why = operation(explain)
    quotes = query(evidence.messages_of)
    cited_numbers = query(evidence.numbers_of)
    by_numbers = query(messages.by_numbers)
    messages = streaming(listed)  # last, since it hides the module of that name
