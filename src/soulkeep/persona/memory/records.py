"""Memory records, their caps and their ageing."""

from datetime import datetime

from soulkeep.archive.sensitive import guarded_topics, topics_in
from soulkeep.clock import DAY
from soulkeep.home import Home
from soulkeep.persona.profile import Persona, Recollection
from soulkeep.persona.talk.history import WORKING_SECONDS
from soulkeep.store import Store, persona_memories, personas
from soulkeep.store.persona_memories import Layer, Memory

LAYERS: tuple[Layer, ...] = ("working", "emotional", "long_term")  # in order of retrieval
CAPS: dict[Layer, int] = {"long_term": 500, "emotional": 100}
COOLS_AFTER, ARCHIVED_AFTER = 180 * DAY, 365 * DAY
IMPORTANT = 0.7


def recollection(home: Home, memory: Memory) -> Recollection:
    day = datetime.fromtimestamp(memory.created, home.zone).date().isoformat()
    return Recollection(memory.id, memory.content, "told" if memory.kind == "told" else "said", when=day)


def is_private(home: Home, text: str) -> bool:
    return bool(set(guarded_topics(home)).intersection(topics_in(text)))


def held(home: Home, persona: str, *, private_too: bool = False) -> list[Memory]:
    """Every record as it stands now, the oldest first. An agent is not shown sensitive ones."""
    found, now = [], home.instant()
    for memory in persona_memories.select(home.db, persona=persona):
        memory.status = _aged(memory, now)
        expired = memory.layer == "working" and now - memory.confirmed > WORKING_SECONDS
        if not expired and not (home.for_agent and memory.private and not private_too):
            found.append(memory)
    return found


def usable(home: Home, persona: str) -> list[Memory]:
    return [memory for memory in held(home, persona) if memory.status in ("active", "cooling")]


def _aged(memory: Memory, now: int) -> str:
    if memory.layer != "long_term" or memory.pinned or memory.status not in ("active", "cooling"):
        return memory.status
    if now - max(memory.accessed, memory.confirmed) > ARCHIVED_AFTER and memory.kind != "boundary":
        return "archived"
    return "cooling" if now - memory.confirmed > COOLS_AFTER and memory.importance < IMPORTANT else "active"


def tidy(db: Store, persona: str, now: int) -> None:
    """Drop expired working memories, and archive the least of a layer that is over its cap."""
    persona_memories.drop_working(db, persona, before=now - WORKING_SECONDS)
    for layer, cap in CAPS.items():
        persona_memories.archive_beyond(db, persona, layer, cap)


def pinned_own(db: Store, persona: Persona) -> list[Recollection]:
    ids = personas.state(db, persona.id).get("pinned", ())
    return [item for item in persona.memories if item.id in ids]
