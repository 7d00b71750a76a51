"""The stored messages, and the evidence behind any printed id."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from soulkeep.api.opening import Part, operation, streaming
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


def count(home: Home) -> int:
    return messages.count(home.db)


@as_owner
def is_empty(home: Home) -> bool:
    """Whether nothing has been learned, not even messages that an agent may not see."""
    return not progress.newest_message(home.db)


def has_unstudied(home: Home) -> bool:
    return study.has_unread(home.db)


def quotes(home: Home, item: str, limit: int = -1) -> list[Message]:
    """The first messages that a claim or a proposal cites."""
    return evidence.messages_of(home.db, item, limit=limit)


def cited_numbers(home: Home, item: str) -> list[int]:
    return evidence.numbers_of(home.db, item)


def by_numbers(home: Home, numbers: Iterable[int]) -> list[Message]:
    return messages.by_numbers(home.db, numbers)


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
    elif (cited := evidence.messages_of(db, item)) or _is_known(home, item):
        return Explanation(item, cited)
    raise SoulError("core.unknown_id", id=one_line(item))


def _of_persona(home: Home, item: str) -> list[Message] | None:
    if item[:1] not in ("r", "k", "x"):
        return None
    from soulkeep.persona.explaining import sources_of

    return sources_of(home, item)


def _is_known(home: Home, item: str) -> bool:
    """Whether the id exists. Some cite no message: a quiet day, or a lesson that the agent submitted."""
    return item == home.db.get("rapport.state", {}).get("start_id") or evidence.is_known(home.db, item)


class History(Part):
    messages = streaming(listed)
    count = operation(count)
    is_empty = operation(is_empty)
    has_unstudied = operation(has_unstudied)
    why = operation(explain)
    quotes = operation(quotes)
    cited_numbers = operation(cited_numbers)
    by_numbers = operation(by_numbers)
