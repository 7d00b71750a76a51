"""The stored messages, and the evidence behind any printed id."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from soulkeep.api.opening import Part, operation, streaming
from soulkeep.errors import SoulError
from soulkeep.keep import Keep, as_owner
from soulkeep.language.printable import one_line
from soulkeep.store import claims, evidence, messages, progress, study
from soulkeep.store.claims import Claim
from soulkeep.store.messages import Message

__all__ = ["Explanation", "History", "Message"]


@dataclass(frozen=True)
class Explanation:
    id: str
    evidence: list[Message]
    claim: Claim | None = None


def listed(keep: Keep, *, mine: bool = False, last: int | None = None) -> Iterator[Message]:
    """In time order. With `last`, only the newest."""
    return messages.listed(keep.db, only_mine=mine, last=last)


def count(keep: Keep) -> int:
    return messages.count(keep.db)


@as_owner
def is_empty(keep: Keep) -> bool:
    """Whether nothing has been learned, not even messages that an agent may not see."""
    return not progress.newest_message(keep.db)


def has_unstudied(keep: Keep) -> bool:
    return study.has_unread(keep.db)


def quotes(keep: Keep, item: str, limit: int = -1) -> list[Message]:
    """The first messages that a claim or a proposal cites."""
    return evidence.messages_of(keep.db, item, limit=limit)


def cited_numbers(keep: Keep, item: str) -> list[int]:
    return evidence.numbers_of(keep.db, item)


def by_numbers(keep: Keep, numbers: Iterable[int]) -> list[Message]:
    return messages.by_numbers(keep.db, numbers)


def explain(keep: Keep, item: str) -> Explanation:
    """The messages behind any id that soulkeep prints."""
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
    """Whether the id exists. Some cite no message: a quiet day, or a lesson that the agent submitted."""
    return item == keep.db.get("rapport.state", {}).get("start_id") or evidence.is_known(keep.db, item)


class History(Part):
    messages = streaming(listed)
    count = operation(count)
    is_empty = operation(is_empty)
    has_unstudied = operation(has_unstudied)
    why = operation(explain)
    quotes = operation(quotes)
    cited_numbers = operation(cited_numbers)
    by_numbers = operation(by_numbers)
