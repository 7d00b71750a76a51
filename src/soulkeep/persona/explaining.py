"""What stands behind the id of a persona's memory or correction."""

from datetime import UTC, datetime

from soulkeep.home import Home
from soulkeep.persona.relics import catalogue
from soulkeep.store import messages, persona_memories, personas
from soulkeep.store.messages import Message


class Quotation(Message):
    """Words from a Relic's folder or conversation, in the shape of a message. They are not in the archive."""

    @property
    def id(self) -> str:
        return self.source_id or ""


def sources_of(home: Home, item: str) -> list[Message] | None:
    """None if the id is not a persona's."""
    db = home.db
    if row := persona_memories.told(db, item):
        persona, text, instant, private = row
        time, local = datetime.fromtimestamp(instant, UTC), datetime.fromtimestamp(instant, home.zone)
        when = (instant, local.date().isoformat(), local.hour)
        said = Quotation(0, item, persona, "user", True, time.isoformat(), text, text, 0, *when, False)
        return [] if private and home.for_agent else [said]
    for relic in catalogue.every_relic(home) if item.startswith("r") else ():
        for memory in (memory for memory in (*relic.memories, *relic.facts) if memory.id == item):
            ours = personas.sources(db, relic.id)
            numbers = filter(None, map(messages.message_number, memory.source.split() if ours else ()))
            found = messages.by_numbers(db, numbers)
            text = "\n".join(filter(None, (memory.whole, memory.level, memory.source)))
            undated = (None, None, None)
            quoted = Quotation(
                0, item, str(relic.folder), relic.name, False, None, text, text, 0, *undated, False
            )
            return found or [quoted]
    return None
