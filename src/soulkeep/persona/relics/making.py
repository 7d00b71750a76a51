"""Making a Relic, and teaching it more."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace

from soulkeep.archive import pipeline, review
from soulkeep.archive.portrait import in_order
from soulkeep.archive.subjects import Subject
from soulkeep.errors import SoulError, UsageError
from soulkeep.home import Home
from soulkeep.nlp.segment import language_of
from soulkeep.persona.cues import has
from soulkeep.persona.erase_memories import erase_relic
from soulkeep.persona.evolution import snapshots
from soulkeep.persona.memory.chat import written_from
from soulkeep.persona.profile import Persona
from soulkeep.persona.relics import catalogue, consent, distil, interview, writing
from soulkeep.persona.relics.consent import AskConsent, Consent
from soulkeep.persona.relics.files import Files, read_folder
from soulkeep.persona.relics.folder import KINDS
from soulkeep.persona.relics.memories import read_memories
from soulkeep.persona.relics.writing import Outline
from soulkeep.store import claims, evidence, messages, personas
from soulkeep.store.claims import Claim

# True keeps a sensitive memory, False rejects it for good, None leaves it out for now.
Review = Callable[[Claim], bool | None]


@dataclass
class MadeRelic:
    id: str
    name: str
    folder: str
    memories: int  # new ones
    sensitive_left_out: int = 0
    voice_notes_skipped: int = 0
    conflicts: list[Claim] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)


def begin(home: Home, name: str, kind: str, relation: str, given: Consent | AskConsent | None) -> Outline:
    """Settles consent, before anything is read."""
    if not name.strip():
        raise UsageError("persona.no_name")
    if kind not in KINDS:
        raise UsageError("persona.bad_kind", kind=kind, known=", ".join(KINDS))
    if kind == "public-figure" and has("folder.politician", f"{name} {relation}"):
        raise SoulError("persona.consent_denied", name=name)
    outline = Outline(name.strip(), home.language, kind, relation=writing.inert(relation))
    if given or consent.is_real_person(kind, ""):
        if given is None:
            raise SoulError("persona.consent_missing", name=name)
        answers = given if isinstance(given, Consent) else given(name)
        outline.consent = answers.record(name, home.now().date())
        if (found := consent.verdict(outline.consent, home.now().date())) != "given":
            raise SoulError(f"persona.consent_{found}", name=name)
        outline.status = "memorial" if answers.agreement == "relative" else "living"
    return outline


def shelve(home: Home, name: str, files: Files, persona_id: str | None = None) -> Persona:
    place = writing.free_place(home, name)
    writing.write_folder(place, files, home.db)
    stored = place.relative_to(home.folder).as_posix()
    with home.db.transaction():
        personas.place(home.db, persona_id or catalogue.new_id(), stored)
    persona = catalogue.open_folder(home, place)
    snapshots.take(home, persona, "created")
    return persona


def from_answers(home: Home, outline: Outline, answers: interview.Answers) -> MadeRelic:
    outline.language = language_of(" ".join(str(answer) for answer in answers.values()))
    interview.add_answers(outline, answers)
    return made(shelve(home, outline.name, writing.files_of(outline, home.stamp())))


def from_chats(
    home: Home, outline: Outline, speaker: str, chats: list[int], decide: Review | None
) -> MadeRelic:
    persona_id = catalogue.new_id()
    personas.add(home.db, persona_id)
    try:
        left_out, conflicts, seen = _distil(home, outline, persona_id, speaker, chats, decide, new=True)
        persona = shelve(home, outline.name, writing.files_of(outline, home.stamp()), persona_id)
    except BaseException:
        erase_relic(home, persona_id)
        raise
    with home.db.transaction():
        evidence.add(home.db, persona_id, seen)
    return replace(made(persona), sensitive_left_out=left_out, conflicts=conflicts)


def add_chats(
    home: Home, persona: Persona, speaker: str, chats: list[int], decide: Review | None
) -> MadeRelic:
    """Only appends: what people edited or deleted in the folder stays as they left it."""
    assert persona.folder
    outline = Outline(persona.name, persona.language)
    left_out, conflicts, seen = _distil(home, outline, persona.id, speaker, chats, decide, new=False)
    lines = [*outline.identity, *(line for lines in outline.personality.values() for line in lines)]
    if lines or outline.memories:
        snapshots.take(home, persona, "before_learning")
        files = read_folder(persona.folder, home.db)
        heading = writing.say(persona.language, "learned", day=home.now().date())
        traits = [heading, "\n".join(lines)] if lines else []
        writing.append(home.db, persona.folder / "personality.md", files.get("personality.md", ""), traits)
        writing.append(home.db, persona.folder / "memory.md", files.get("memory.md", ""), outline.memories)
        learned = written_from(read_memories(persona.id, "\n\n".join(outline.memories)))
        personas.change_state(
            home.db, persona.id, learned=personas.state(home.db, persona.id).get("learned", {}) | learned
        )
    with home.db.transaction():
        evidence.add(home.db, persona.id, seen)
    return replace(
        made(persona), memories=len(outline.memories), sensitive_left_out=left_out, conflicts=conflicts
    )


def made(persona: Persona) -> MadeRelic:
    return MadeRelic(persona.id, persona.name, str(persona.folder), len(persona.memories))


def _distil(
    home: Home,
    outline: Outline,
    persona: str,
    speaker: str,
    chats: list[int],
    decide: Review | None,
    *,
    new: bool,
) -> tuple[int, list[Claim], list[int]]:
    db = home.db
    personas.add_sources(db, persona, chats, speaker)
    subject = Subject(persona, relationships=True)
    known = {item for item, status in claims.statuses(db, persona).items() if status != "pending"}
    pipeline.analyse(home, subject)
    for claim in [] if home.for_agent else review.waiting(home, persona):
        if claim.status == "pending" and claim.sensitive and decide and (kept := decide(claim)) is not None:
            (review.confirm if kept else review.reject)(home, claim.id)
    said = messages.latest_words(db, persona, distil.READ)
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
    seen |= distil.add_claims(home, outline, fresh)
    distil.add_stories(outline, (message for message in said if message.number not in seen))
    if new:
        distil.add_examples(outline, said)
    left_out = sum(claim.status == "pending" and bool(claim.sensitive) for claim in found)
    conflicts = [claim for claim in fresh if claim.status == "conflict"]
    return left_out, conflicts, [message.number for message in said]
