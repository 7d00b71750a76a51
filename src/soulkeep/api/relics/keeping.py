"""Looking into a Relic, editing what it remembers, and erasing it."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from soulkeep.errors import SoulError, UsageError
from soulkeep.keep import Keep
from soulkeep.persona import state
from soulkeep.persona.evolution import growth, snapshots
from soulkeep.persona.evolution.drift import Drift
from soulkeep.persona.memory import editing, records
from soulkeep.persona.profile import Persona, Recollection
from soulkeep.persona.relics import catalogue, consent, interview, writing
from soulkeep.persona.relics.files import fingerprint, is_memory_file, read_folder
from soulkeep.persona.talk import modes
from soulkeep.store import messages, persona_corrections, persona_snapshots, persona_turns, personas
from soulkeep.store.persona_corrections import Correction

if TYPE_CHECKING:
    from soulkeep.api.forgetting import Selection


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
    told: list[records.Memory]
    corrections: list[Correction]


@dataclass(frozen=True)
class Erased:
    id: str
    folder_removed: bool
    messages_kept: int  # of the chats that it was made from


def summary(keep: Keep, persona: Persona) -> RelicSummary:
    return RelicSummary(
        id=persona.id,
        name=persona.name,
        kind=persona.kind,
        language=persona.language,
        relationship=modes.relationship(persona),
        folder=persona.folder,
        status=catalogue.status(keep, persona),
        consent="not_needed" if persona.is_clone else consent.standing(keep, persona),
        proactive=bool(state.read(keep.db, persona.id).get("opted_in")),
        memories=len(persona.memories),
        turns=persona_turns.count(keep.db, persona.id),
    )


def list_relics(keep: Keep) -> list[RelicSummary]:
    return [summary(keep, persona) for persona in catalogue.every_relic(keep)]


def show(keep: Keep, persona: Persona) -> RelicDetails:
    return RelicDetails(
        **vars(summary(keep, persona)),
        summary=persona.summary,
        never_says=persona.never_says,
        taboos=persona.taboos,
        own_modes=list(persona.scenes),
        consent_records=consent.records(keep, persona),
        corrections=persona_corrections.in_force(keep.db, persona.id),
        drift=growth.current_drift(keep, persona),
        fingerprint=fingerprint(read_folder(persona.folder, keep.db)) if persona.folder else None,
    )


def file_text(keep: Keep, persona: Persona, name: str) -> str:
    files = read_folder(persona.folder, keep.db) if persona.folder else {}
    if name not in files:
        raise UsageError("persona.unknown_file", name=name, known=", ".join(files))
    return files[name]


def memories(keep: Keep, persona: Persona) -> Memories:
    in_force = [] if keep.for_agent else persona_corrections.in_force(keep.db, persona.id)
    return Memories(persona.memories, records.held(keep, persona.id), in_force)


def confirm_memory(keep: Keep, persona: Persona, memory_id: str) -> None:
    """The user vouches for something that they told a Relic: it joins `memory.md`, and may be recalled."""
    memory = editing.find(keep, persona, memory_id)
    if persona.folder is None:
        raise UsageError("persona.relics_only")
    before = snapshots.take(keep, persona, "before_learning")
    section = interview.recounted(persona.language, memory.content)
    writing.append(keep.db, persona.folder / "memory.md", before.files.get("memory.md", ""), [section])
    personas.remove_memory(keep.db, memory.id)


def pinned(keep: Keep, persona: Persona) -> set[str]:
    told = (memory.id for memory in records.held(keep, persona.id) if memory.pinned)
    return {*told, *(memory.id for memory in records.pinned_own(keep.db, persona))}


def pin_memory(keep: Keep, persona: Persona, memory_id: str, pinned: bool = True) -> None:
    """A pinned memory is in every prompt."""
    (editing.pin_own if editing.own(persona, memory_id) else editing.pin)(keep, persona, memory_id, pinned)


def correct_memory(keep: Keep, persona: Persona, memory_id: str, text: str) -> records.Memory | None:
    """Gives the new record. One of the Relic's own is rewritten in its folder, after a snapshot."""
    if old := editing.own(persona, memory_id):
        editing.correct_own(keep, persona, old, text)
        return None
    return editing.correct(keep, persona, memory_id, text)


def selection_for(keep: Keep, persona: Persona, memory_id: str) -> Selection:
    """What forgetting a memory takes. One of its own goes with the message that it was made from."""
    from soulkeep.api.forgetting import Selection
    from soulkeep.persona.memory.chat import written_from

    if not (persona.folder and (memory := editing.own(persona, memory_id))):
        return Selection((editing.find(keep, persona, memory_id).id,))
    numbers = written_from([memory]).values() if personas.sources(keep.db, persona.id) else ()
    if said := messages.by_numbers(keep.db, numbers):
        return Selection((said[0].id,))
    for name, content in read_folder(persona.folder, keep.db).items():
        for wording in (memory.text, memory.quote, memory.title) if is_memory_file(name) else ():
            if wording and wording in content:
                return Selection(matching=wording, also=(persona.folder / name,))
    raise SoulError("persona.memory_in_folder", id=memory_id, path=persona.folder)


def forget_memory(keep: Keep, persona: Persona, memory_id: str) -> None:
    """Erase something that it was told. A memory of its own reaches further: plan its `selection_for`."""
    from soulkeep.api.forgetting import Selection, forget

    forget(keep, Selection((editing.find(keep, persona, memory_id).id,)))


def undo_correction(keep: Keep, persona: Persona, item: str) -> None:
    if item not in [correction.id for correction in persona_corrections.in_force(keep.db, persona.id)]:
        raise SoulError("core.unknown_id", id=item)
    personas.undo_correction(keep.db, persona.id, item)


def list_snapshots(keep: Keep, persona: Persona) -> list[persona_snapshots.Snapshot]:
    return persona_snapshots.listed(keep.db, persona.id)


def erase(keep: Keep, persona: Persona) -> Erased:
    """Erase a Relic, here and in the backups. Its folder goes only if it is in the home."""
    from soulkeep.api.forgetting import Selection, forget

    kept = personas.count_in_sources(keep.db, persona.id)
    return Erased(persona.id, bool(forget(keep, Selection(relic=persona.id)).deleted_relics), kept)
