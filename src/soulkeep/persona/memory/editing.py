"""The user's own hand on a persona's memories."""

import os
from dataclasses import replace

from soulkeep.errors import SoulError, UsageError
from soulkeep.home import Home
from soulkeep.nlp.secrets import mask_secrets
from soulkeep.persona.evolution import snapshots
from soulkeep.persona.memory import records
from soulkeep.persona.memory.learning import entity_of
from soulkeep.persona.profile import Persona, Recollection
from soulkeep.persona.relics import writing
from soulkeep.persona.relics.files import is_memory_file, read_folder
from soulkeep.persona.relics.memories import read_memories, with_replaced
from soulkeep.printable import one_line
from soulkeep.store import persona_memories, personas, relic_files
from soulkeep.store.persona_memories import Memory


def find(home: Home, persona: Persona, memory_id: str) -> Memory:
    for memory in records.held(home, persona.id):
        if memory.id == memory_id:
            return memory
    if any(item.id == memory_id for item in persona.memories):
        key = "persona.memory_is_claim" if persona.is_clone else "persona.memory_in_folder"
        raise SoulError(key, id=memory_id, path=persona.folder)
    raise SoulError("persona.unknown_memory", id=memory_id)


def pin(home: Home, persona: Persona, memory_id: str, pinned: bool = True) -> None:
    """A pinned memory is in every prompt, and never cools or expires."""
    if own(persona, memory_id):
        others = [item.id for item in records.pinned_own(home.db, persona) if item.id != memory_id]
        personas.change_state(home.db, persona.id, pinned=others + [memory_id] * pinned or None)
        return
    memory = find(home, persona, memory_id)
    memory.pinned = pinned
    if pinned:
        memory.status, memory.layer = "active", "long_term" if memory.layer == "working" else memory.layer
    persona_memories.save(home.db, memory)


def correct(home: Home, persona: Persona, memory_id: str, text: str) -> Memory | None:
    """Gives the new record, and marks the old as contradicted. One of a Relic's own is rewritten instead."""
    if written := own(persona, memory_id):
        _correct_own(home, persona, written, text)
        return None
    old, now = find(home, persona, memory_id), home.instant()
    if not (text := one_line(mask_secrets(text), 400)):
        raise UsageError("persona.empty_memory")
    new = replace(
        old,
        id=f"k{os.urandom(5).hex()}",
        layer="long_term" if old.layer == "working" else old.layer,
        content=text,
        entity=entity_of(text),
        private=records.is_private(home, text),
        confidence=0.98,
        status="active",
        created=now,
        confirmed=now,
    )
    with home.db.transaction():
        persona_memories.save(home.db, replace(old, status="contradicted", pinned=False))
        persona_memories.save(home.db, new)
    return new


def own(persona: Persona, memory_id: str) -> Recollection | None:
    """The memory, if it is one of those in a Relic's folder."""
    return next((item for item in persona.memories if item.id == memory_id and persona.folder), None)


def _correct_own(home: Home, persona: Persona, old: Recollection, text: str) -> None:
    """The new wording is the user's account, and no longer a quotation. A snapshot keeps the old."""
    assert persona.folder
    if not (text := one_line(mask_secrets(text), 2000)):
        raise UsageError("persona.empty_memory")
    title = text if old.title.rstrip("… ") in f"{old.text} {old.quote}" else old.title
    source = writing.say(persona.language, "creator")
    new = Recollection("", text, title=title, when=old.when, level="impression", source=source)
    section = writing.section(persona.language, new)
    for name, content in read_folder(persona.folder, home.db).items():
        if is_memory_file(name) and (edited := with_replaced(persona.id, content, old.id, section)):
            snapshots.take(home, persona, "before_editing")
            relic_files.write(home.db, persona.folder / name, edited)
            if old in (pinned := records.pinned_own(home.db, persona)):
                before, after = ({m.id for m in read_memories(persona.id, t)} for t in (content, edited))
                personas.change_state(
                    home.db, persona.id, pinned=[*(item.id for item in pinned), *(after - before)]
                )
            return
    raise SoulError("persona.memory_in_folder", id=old.id, path=persona.folder)
