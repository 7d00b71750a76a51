"""Making a Relic, and teaching it more."""

import os
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from soulkeep.archive import pipeline, review
from soulkeep.archive.portrait import in_order
from soulkeep.archive.subjects import Subject
from soulkeep.errors import SoulError, UsageError
from soulkeep.keep import Keep
from soulkeep.language.segment import language_of
from soulkeep.persona import state
from soulkeep.persona.cues import has
from soulkeep.persona.evolution import snapshots
from soulkeep.persona.forgetting import erase_relic
from soulkeep.persona.memory.chat import written_from
from soulkeep.persona.profile import Persona
from soulkeep.persona.relics import catalogue, consent, distil, interview, writing
from soulkeep.persona.relics.consent import AskConsent, Consent
from soulkeep.persona.relics.files import Files, read_folder
from soulkeep.persona.relics.folder import KINDS, load
from soulkeep.persona.relics.memories import read_memories
from soulkeep.persona.relics.writing import Outline
from soulkeep.store import claims, evidence, personas
from soulkeep.store.claims import Claim

# True keeps a sensitive memory, False rejects it for good, None leaves it out for now.
Review = Callable[[Claim], bool | None]


@dataclass
class Made:
    id: str
    name: str
    folder: str
    memories: int  # new ones
    sensitive_left_out: int = 0
    voice_notes_skipped: int = 0
    conflicts: list[Claim] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)


def begin(keep: Keep, name: str, kind: str, relation: str, given: Consent | AskConsent | None) -> Outline:
    """Settles consent, before anything is read."""
    if not name.strip():
        raise UsageError("persona.no_name")
    if kind not in KINDS:
        raise UsageError("persona.bad_kind", kind=kind, known=", ".join(KINDS))
    if kind == "public-figure" and has("folder.politician", f"{name} {relation}"):
        raise SoulError("persona.consent_denied", name=name)
    outline = Outline(name.strip(), keep.language, kind, relation=writing.inert(relation))
    if given or consent.is_real_person(kind, ""):
        if given is None:
            raise SoulError("persona.consent_missing", name=name)
        answers = given if isinstance(given, Consent) else given(name)
        outline.consent = answers.record(name, keep.now().date())
        if (found := consent.verdict(outline.consent, keep.now().date())) != "given":
            raise SoulError(f"persona.consent_{found}", name=name)
        outline.status = "memorial" if answers.agreement == "relative" else "living"
    return outline


def shelve(keep: Keep, name: str, files: Files, persona_id: str | None = None) -> Persona:
    place = writing.free_place(keep, name)
    writing.write_folder(place, files, keep.db)
    stored = place.relative_to(keep.home).as_posix()
    with keep.db.transaction():
        personas.place(keep.db, persona_id or _new_id(), stored)
    persona = catalogue.open_folder(keep, place)
    snapshots.take(keep, persona, "created")
    return persona


def name_in(files: Files, path: Path) -> str:
    if not files.get("SKILL.md", "").strip():
        raise SoulError("persona.no_skill", path=path)
    return load("", path, files).slug


def from_answers(keep: Keep, outline: Outline, answers: interview.Answers) -> Made:
    outline.language = language_of(" ".join(str(answer) for answer in answers.values()))
    interview.add_answers(outline, answers)
    return made(shelve(keep, outline.name, writing.files_of(outline, keep.stamp())))


def from_chats(keep: Keep, outline: Outline, speaker: str, chats: list[int], decide: Review | None) -> Made:
    persona_id = _new_id()
    personas.add(keep.db, persona_id)
    try:
        left_out, conflicts, seen = _distil(keep, outline, persona_id, speaker, chats, decide, new=True)
        persona = shelve(keep, outline.name, writing.files_of(outline, keep.stamp()), persona_id)
    except BaseException:
        erase_relic(keep, persona_id)
        raise
    _note_seen(keep, persona_id, seen)
    return made(persona, sensitive_left_out=left_out, conflicts=conflicts)


def add_chats(keep: Keep, persona: Persona, speaker: str, chats: list[int], decide: Review | None) -> Made:
    """Only appends: what people edited or deleted in the folder stays as they left it."""
    assert persona.folder
    outline = Outline(persona.name, persona.language)
    left_out, conflicts, seen = _distil(keep, outline, persona.id, speaker, chats, decide, new=False)
    lines = [*outline.identity, *(line for lines in outline.personality.values() for line in lines)]
    if lines or outline.memories:
        snapshots.take(keep, persona, "before_learning")
        files = read_folder(persona.folder, keep.db)
        heading = writing.say(persona.language, "learned", day=keep.now().date())
        traits = [heading, "\n".join(lines)] if lines else []
        writing.append(keep.db, persona.folder / "personality.md", files.get("personality.md", ""), traits)
        writing.append(keep.db, persona.folder / "memory.md", files.get("memory.md", ""), outline.memories)
        learned = written_from(read_memories(persona.id, "\n\n".join(outline.memories)))
        state.change(
            keep.db, persona.id, learned=state.read(keep.db, persona.id).get("learned", {}) | learned
        )
    _note_seen(keep, persona.id, seen)
    return Made(persona.id, persona.name, str(persona.folder), len(outline.memories), left_out, 0, conflicts)


def made(persona: Persona, sensitive_left_out: int = 0, conflicts: list[Claim] | None = None) -> Made:
    count = len(persona.memories)
    return Made(persona.id, persona.name, str(persona.folder), count, sensitive_left_out, 0, conflicts or [])


def _new_id() -> str:
    return f"p{os.urandom(4).hex()}"


def _distil(
    keep: Keep,
    outline: Outline,
    persona: str,
    speaker: str,
    chats: list[int],
    decide: Review | None,
    *,
    new: bool,
) -> tuple[int, list[Claim], list[int]]:
    db = keep.db
    personas.add_sources(db, persona, chats, speaker)
    subject = Subject(persona, relationships=True)
    known = {item for item, status in claims.statuses(db, persona).items() if status != "pending"}
    pipeline.analyse(keep, subject)
    for claim in [] if keep.for_agent else review.waiting(keep, persona):
        if claim.status == "pending" and claim.sensitive and decide and (kept := decide(claim)) is not None:
            (review.confirm if kept else review.reject)(keep, claim.id)
    said = distil.own_messages(keep, subject)
    anothers = personas.sensitive_for(db, persona, [message.number for message in said])
    said = [message for message in said if message.number not in anothers]
    if new:
        if not said:
            raise SoulError("persona.nothing_said", speaker=speaker)
        outline.language = distil.main_language(said)
    found = in_order(claims.select(db, subject=persona))
    fresh = [claim for claim in found if claim.id not in known and claim.status in ("active", "conflict")]
    seen = set(evidence.numbers_of(db, persona))
    fresh = [claim for claim in fresh if not seen.issuperset(claim.evidence) or not claim.evidence]
    seen |= distil.add_claims(keep, outline, fresh)
    distil.add_stories(outline, (message for message in said if message.number not in seen))
    if new:
        distil.add_examples(outline, said)
    left_out = sum(claim.status == "pending" and bool(claim.sensitive) for claim in found)
    return (
        left_out,
        [claim for claim in fresh if claim.status == "conflict"],
        [message.number for message in said],
    )


def _note_seen(keep: Keep, persona: str, numbers: list[int]) -> None:
    with keep.db.transaction():
        evidence.add(keep.db, persona, numbers)
