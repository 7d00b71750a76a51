"""Finding and sharing the chats that were learned."""

from dataclasses import replace

from soulkeep.errors import SoulError, UsageError
from soulkeep.keep import Keep
from soulkeep.language.printable import one_line
from soulkeep.store import chats
from soulkeep.store.chats import Source


def find(keep: Keep, source_id: str) -> Source:
    if source := chats.by_id(keep.db, source_id.strip()):
        return source
    raise SoulError("safety.sources.unknown", id=one_line(source_id))


def change(keep: Keep, source_id: str, *, share: bool | None = None) -> Source:
    if share is None:
        raise UsageError("safety.sources.nothing_to_set")
    if share and keep.for_agent:
        raise SoulError("safety.sources.owner_shares", id=one_line(source_id))
    source = find(keep, source_id)
    with keep.as_owner():
        chats.share(keep.db, source.number, share)
    return replace(source, shared=share)
