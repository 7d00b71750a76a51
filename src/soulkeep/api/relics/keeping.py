"""Looking into a Relic, editing what it remembers, and erasing it."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from soulkeep import api
from soulkeep.errors import SoulError, UsageError
from soulkeep.home import Home
from soulkeep.persona.evolution import growth, snapshots
from soulkeep.persona.evolution.drift import Drift
from soulkeep.persona.memory import editing, records
from soulkeep.persona.memory.chat import written_from
from soulkeep.persona.profile import Persona, Recollection
from soulkeep.persona.relics import catalogue, consent, interview, writing
from soulkeep.persona.relics.files import fingerprint, is_memory_file, read_folder
from soulkeep.persona.talk import modes
from soulkeep.store import (
    chats,
    messages,
    persona_corrections,
    persona_memories,
    persona_snapshots,
    persona_turns,
    personas,
)
from soulkeep.store.persona_corrections import Correction


@dataclass(frozen=True)
class RelicSummary:
    id: str
    name: str
    kind: str
    language: str
    relationship: str
    folder: Path | None
    status: str
    consent: str
    proactive: bool
    memories: int
    turns: int


@dataclass(frozen=True)
class RelicDetails(RelicSummary):
    summary: str
    never_says: list[str]
    taboos: list[str]
    own_modes: list[str]
    consent_records: list[dict[str, Any]]  # as in the folder's manifest
    corrections: list[Correction]
    drift: Drift | None
    fingerprint: str | None


@dataclass(frozen=True)
class Memories:
    own: list[Recollection]  # those in its folder; for the clone, the portrait's claims
    told: list[persona_memories.Memory]
    corrections: list[Correction]


@dataclass(frozen=True)
class Erased:
    id: str
    folder_removed: bool
    messages_kept: int  # of the chats that it was made from


def summary(home: Home, persona: Persona) -> RelicSummary:
    return RelicSummary(
        id=persona.id,
        name=persona.name,
        kind=persona.kind,
        language=persona.language,
        relationship=modes.relationship(persona),
        folder=persona.folder,
        status=catalogue.status(home, persona),
        consent="not_needed" if persona.is_clone else consent.standing(home, persona),
        proactive=bool(personas.state(home.db, persona.id).get("opted_in")),
        memories=len(persona.memories),
        turns=persona_turns.count(home.db, persona.id),
    )


def list_relics(home: Home) -> list[RelicSummary]:
    return [summary(home, persona) for persona in catalogue.every_relic(home)]


def show(home: Home, persona: Persona) -> RelicDetails:
    return RelicDetails(
        **vars(summary(home, persona)),
        summary=persona.summary,
        never_says=persona.never_says,
        taboos=persona.taboos,
        own_modes=list(persona.scenes),
        consent_records=consent.records(home, persona),
        corrections=persona_corrections.in_force(home.db, persona.id),
        drift=growth.current_drift(home, persona),
        fingerprint=fingerprint(read_folder(persona.folder, home.db)) if persona.folder else None,
    )


def file_text(home: Home, persona: Persona, name: str) -> str:
    files = read_folder(persona.folder, home.db) if persona.folder else {}
    if name not in files:
        raise UsageError("persona.unknown_file", name=name, known=", ".join(files))
    return files[name]


def memories(home: Home, persona: Persona) -> Memories:
    in_force = [] if home.for_agent else persona_corrections.in_force(home.db, persona.id)
    return Memories(persona.memories, records.held(home, persona.id), in_force)


def confirm_memory(home: Home, persona: Persona, memory_id: str) -> None:
    """The user vouches for something that they told a Relic: it joins `memory.md`, and may be recalled."""
    memory = editing.find(home, persona, memory_id)
    if persona.folder is None:
        raise UsageError("persona.relics_only")
    before = snapshots.take(home, persona, "before_learning")
    section = interview.recounted(persona.language, memory.content)
    writing.append(home.db, persona.folder / "memory.md", before.files.get("memory.md", ""), [section])
    persona_memories.remove(home.db, memory.id)


def pinned(home: Home, persona: Persona) -> set[str]:
    told = (memory.id for memory in records.held(home, persona.id) if memory.pinned)
    return {*told, *(memory.id for memory in records.pinned_own(home.db, persona))}


def selection_for(home: Home, persona: Persona, memory_id: str) -> api.forgetting.Selection:
    """What forgetting a memory takes. One of its own goes with the message that it was made from."""
    if not (persona.folder and (memory := editing.own(persona, memory_id))):
        return api.forgetting.Selection((editing.find(home, persona, memory_id).id,))
    numbers = written_from([memory]).values() if personas.sources(home.db, persona.id) else ()
    if said := messages.by_numbers(home.db, numbers):
        return api.forgetting.Selection((said[0].id,))
    for name, content in read_folder(persona.folder, home.db).items():
        for wording in (memory.text, memory.quote, memory.title) if is_memory_file(name) else ():
            if wording and wording in content:
                return api.forgetting.Selection(matching=wording, also=(persona.folder / name,))
    raise SoulError("persona.memory_in_folder", id=memory_id, path=persona.folder)


def forget_memory(home: Home, persona: Persona, memory_id: str) -> None:
    """Erase something that it was told. A memory of its own reaches further: plan its `selection_for`."""
    api.forgetting.forget(home, api.forgetting.Selection((editing.find(home, persona, memory_id).id,)))


def undo_correction(home: Home, persona: Persona, item: str) -> None:
    if item not in [correction.id for correction in persona_corrections.in_force(home.db, persona.id)]:
        raise SoulError("core.unknown_id", id=item)
    personas.undo_correction(home.db, persona.id, item)


def list_snapshots(home: Home, persona: Persona) -> list[persona_snapshots.Snapshot]:
    return persona_snapshots.listed(home.db, persona.id)


def erase(home: Home, persona: Persona) -> Erased:
    """Erase a Relic, here and in the backups. Its folder goes only if it is in the home."""
    made_from = dict(personas.sources(home.db, persona.id))
    kept = sum(len(chats.message_numbers(home.db, chat)) for chat in made_from)
    done = api.forgetting.forget(home, api.forgetting.Selection(relic=persona.id))
    return Erased(persona.id, bool(done.deleted_relics), kept)
