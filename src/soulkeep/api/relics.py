"""Personas for every door. Questions for the user come in as arguments or callbacks.

`summon` gives the persona that the other functions take, once consent, age and status allow it.
"""

from __future__ import annotations

import json
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from soulkeep.api.opening import Part, operation
from soulkeep.errors import SoulError, UsageError
from soulkeep.files import write_atomically
from soulkeep.keep import Keep, as_owner
from soulkeep.persona import state
from soulkeep.persona.clone import load_clone
from soulkeep.persona.evolution import corrections, growth, snapshots
from soulkeep.persona.memory import editing, records
from soulkeep.persona.memory.unsaying import Unsaid
from soulkeep.persona.profile import Persona
from soulkeep.persona.relics import catalogue, consent, interview, writing
from soulkeep.persona.relics.catalogue import Choose
from soulkeep.persona.relics.consent import AskConsent, Consent
from soulkeep.persona.relics.files import fingerprint, read_folder
from soulkeep.persona.talk import history, modes, notices, turn
from soulkeep.persona.talk.reply import draft_reply
from soulkeep.persona.talk.turn import Checked, Reply, prepare
from soulkeep.store import personas

# What only makes Relics or writes first is imported where it is used, so that a turn starts sooner.
if TYPE_CHECKING:
    from soulkeep.intake import Asker, Options, Outcome
    from soulkeep.persona.proactive import due
    from soulkeep.persona.relics.making import Made, Review

__all__ = ["check_draft", "draft_reply", "prepare", "take_turn"]

Adult = bool | Callable[[], bool]
_LARGEST_CARD = 50_000_000


def find(keep: Keep, relic: str | None, choose: Choose | None = None) -> Persona:
    """A Relic by name, id or folder, or with None the owner's clone. It asks for no permission."""
    return load_clone(keep) if relic is None else catalogue.find(keep, relic, choose)


def summon(
    keep: Keep,
    relic: str | None,
    *,
    adult: Adult = False,
    given: Consent | AskConsent | None = None,
    choose: Choose | None = None,
    said: str = "",
) -> Persona:
    """`given` is used only if the Relic's consent is missing. A refusal answers crisis talk in `said`."""
    with notices.line_if_refused(keep, said):
        persona = find(keep, relic, choose)
        if not persona.is_clone:
            consent.require(keep, persona, (lambda name: given) if isinstance(given, Consent) else given)
            if (status := catalogue.status(keep, persona)) != "active":
                raise SoulError(f"persona.{status}", name=persona.name, relic=persona.slug)
            consent.require_adult(keep, adult)
    return persona


def take_turn(keep: Keep, persona: Persona, said: str) -> Reply:
    """One checked turn, with the configured model or with none."""
    return turn.take_turn(keep, persona, said, partial(_unsay, keep, persona))


def check_draft(keep: Keep, persona: Persona, said: str, draft: str, *, last: bool = False) -> Checked:
    """A good draft completes the turn. So does the third bad one, or the `last`, with a safe line."""
    return turn.check_draft(keep, persona, said, draft, partial(_unsay, keep, persona), last=last)


def _unsay(keep: Keep, persona: Persona, unsaid: Unsaid) -> None:
    from soulkeep.api.forgetting import Selection, forget

    forget(keep, Selection(tuple(unsaid.memories), said_to=persona.id, texts=tuple(unsaid.texts)))


def undo_correction(keep: Keep, persona: Persona, item: str) -> None:
    if item not in [correction.id for correction in corrections.in_force(keep.db, persona.id)]:
        raise SoulError("core.unknown_id", id=item)
    personas.undo_correction(keep.db, persona.id, item)


def summary(keep: Keep, persona: Persona) -> dict[str, Any]:
    return {
        "id": persona.id,
        "name": persona.name,
        "kind": persona.kind,
        "language": persona.language,
        "relationship": modes.relationship(persona),
        "folder": persona.folder,
        "status": catalogue.status(keep, persona),
        "consent": "not_needed" if persona.is_clone else consent.standing(keep, persona),
        "proactive": bool(state.read(keep.db, persona.id).get("opted_in")),
        "memories": len(persona.memories),
        "turns": history.count(keep.db, persona.id),
    }


def list_relics(keep: Keep) -> list[dict[str, Any]]:
    return [summary(keep, persona) for persona in catalogue.every_relic(keep)]


def show(keep: Keep, persona: Persona) -> dict[str, Any]:
    return summary(keep, persona) | {
        "summary": persona.summary,
        "never_says": persona.never_says,
        "taboos": persona.taboos,
        "own_modes": list(persona.scenes),
        "consent_records": consent.records(keep, persona),
        "corrections": corrections.in_force(keep.db, persona.id),
        "drift": growth.current_drift(keep, persona),
        "fingerprint": persona.folder and fingerprint(read_folder(persona.folder, keep.db)),
    }


def memories(keep: Keep, persona: Persona) -> dict[str, Any]:
    """Those in its folder (for the clone, the portrait's claims), what it was told, and corrections."""
    in_force = [] if keep.for_agent else corrections.in_force(keep.db, persona.id)
    return {"own": persona.memories, "told": records.held(keep, persona.id), "corrections": in_force}


def forget_memory(keep: Keep, persona: Persona, memory_id: str) -> None:
    from soulkeep.api.forgetting import Selection, forget

    forget(keep, Selection((editing.find(keep, persona, memory_id).id,)))


def erase(keep: Keep, persona: Persona) -> bool:
    """Erase a Relic, here and in the backups. Its folder goes only if it is in the home; says if so."""
    from soulkeep.api.forgetting import Selection, forget

    return bool(forget(keep, Selection(relic=persona.id)).deleted_relics)


def file_text(keep: Keep, persona: Persona, name: str) -> str:
    files = read_folder(persona.folder, keep.db) if persona.folder else {}
    if name not in files:
        raise UsageError("persona.unknown_file", name=name, known=", ".join(files))
    return files[name]


def confirm_memory(keep: Keep, persona: Persona, memory_id: str) -> None:
    """The user vouches for something that they told a Relic: it joins `memory.md`, and may be recalled."""
    memory = editing.find(keep, persona, memory_id)
    if persona.folder is None:
        raise UsageError("persona.relics_only")
    before = snapshots.take(keep, persona, "before_learning")
    section = interview.recounted(persona.language, memory.content)
    writing.append(keep.db, persona.folder / "memory.md", before.files.get("memory.md", ""), [section])
    keep.db.execute("DELETE FROM persona_memories WHERE id = ?", (memory.id,))


@as_owner
def create(
    keep: Keep,
    name: str,
    *,
    exports: Sequence[Path] = (),
    speaker: str | Callable[[list[str]], str] | None = None,
    answers: interview.Answers | Callable[[], interview.Answers] | None = None,
    kind: str = "human",
    relation: str = "",
    given: Consent | AskConsent | None = None,
    review: Review | None = None,
    options: Options | None = None,
    asker: Asker | None = None,
) -> Made:
    """From exports and one of their speakers, or else from the answers to `interview.questions`."""
    from soulkeep.persona.relics import making

    outline = making.begin(keep, name, kind, relation, given)
    if not exports:
        return making.from_answers(keep, outline, answers() if callable(answers) else answers or {})
    who, chats, outcome = _take_in(keep, exports, speaker or name, options, asker)
    return _reported(making.from_chats(keep, outline, who, chats, review), outcome)


@as_owner
def teach(
    keep: Keep,
    persona: Persona,
    exports: Sequence[Path],
    speaker: str | Callable[[list[str]], str] | None = None,
    *,
    review: Review | None = None,
    options: Options | None = None,
    asker: Asker | None = None,
) -> Made:
    from soulkeep.persona.relics import making

    consent.require(keep, persona)
    earlier = keep.db.value("SELECT speaker FROM persona_sources WHERE persona = ?", (persona.id,))
    who, chats, outcome = _take_in(keep, exports, speaker or earlier or persona.name, options, asker)
    return _reported(making.add_chats(keep, persona, who, chats, review), outcome)


def _take_in(
    keep: Keep,
    exports: Sequence[Path],
    speaker: str | Callable[[list[str]], str],
    options: Options | None,
    asker: Asker | None,
) -> tuple[str, list[int], Outcome]:
    """The speaker is settled first, so that a mistyped name imports nothing."""
    from soulkeep.api.analysis import analyse
    from soulkeep.intake.options import nobody_to_ask
    from soulkeep.intake.run import import_unowned, list_speakers

    asker = asker or nobody_to_ask
    people = [person for path in exports for person in list_speakers(keep, path, options, asker)]
    names = list(dict.fromkeys(person.name for person in people))
    wanted = (speaker(names) if callable(speaker) else speaker).strip().casefold()
    who = next((p.name for p in people if wanted in (p.name.casefold(), (p.id or p.name).casefold())), None)
    if who is None:
        raise UsageError("persona.unknown_speaker", name=wanted, known=", ".join(names[:12]))
    outcome, chats = import_unowned(keep, exports, options, asker)
    analyse(keep, extract=False)
    return who, chats, outcome


def _reported(made: Made, outcome: Outcome) -> Made:
    made.voice_notes_skipped = outcome.dropped["voice"]
    made.problems = [problem.reason for problem in outcome.problems]
    return made


def import_relic(
    keep: Keep, path: Path, *, passphrase: Callable[[], str] = str, real_person: bool = False
) -> Made:
    """Copy a folder, a character card or a sealed Relic into the home."""
    from soulkeep.persona.relics import bequest, cards, making

    ignored = []
    if path.is_dir():
        files = read_folder(path, keep.db)
    elif path.stat().st_size > _LARGEST_CARD:
        raise SoulError("persona.too_large", path=path, megabytes=_LARGEST_CARD // 1_000_000)
    elif bequest.is_sealed(content := path.read_bytes()):
        files = bequest.unsealed(content, passphrase(), path)
    else:
        card = cards.read_card(content, path)
        files = cards.files_from(card, path, keep.stamp(), real_person=real_person)
        ignored = [keep.say("persona.card_ignored", field=name) for name in cards.IGNORED if card.get(name)]
    made = making.made(making.shelve(keep, making.name_in(files, path), files))
    made.problems = ignored
    return made


def export_card(
    keep: Keep,
    persona: Persona,
    target: Path,
    *,
    version: int = 3,
    picture: Path | None = None,
    agreed: bool | Callable[[], bool] = False,
) -> None:
    """A PNG if the name ends so, else JSON. Consent for personal use does not cover it unless `agreed`."""
    from soulkeep.persona.relics import cards

    consent.require(keep, persona)
    personal = all(
        record.get("use_scope", "personal") == "personal" for record in consent.records(keep, persona)
    )
    real = consent.is_real_person(persona.kind, persona.status)
    if real and personal and not (agreed() if callable(agreed) else agreed):
        raise SoulError("persona.beyond_consent", name=persona.name)
    if target.suffix.lower() != ".png":
        write_atomically(
            target, json.dumps(cards.card_of(persona, version, keep.db), ensure_ascii=False, indent=2) + "\n"
        )
        return
    try:
        write_atomically(
            target, cards.as_png(persona, version, picture.read_bytes() if picture else None, keep.db)
        )
    except ValueError:
        raise SoulError("persona.bad_picture", path=picture) from None


def set_proactive(
    keep: Keep, persona: Persona, on: bool, *, less_often: bool | None = None, place: str | None = None
) -> None:
    """The recipient's opt-in; `summon` the persona before turning it on.

    `place` is "LAT,LON", for weather.
    """
    from soulkeep.persona.proactive import weather

    changes: dict[str, Any] = {"opted_in": None, "place": None, "forecast": None, "deferred": None}
    if on:
        changes = {"opted_in": state.read(keep.db, persona.id).get("opted_in") or state.instant(keep)}
        changes |= {"place": weather.coordinates(place), "forecast": None} if place else {}
    state.change(keep.db, persona.id, **changes, **({} if less_often is None else {"less_often": less_often}))


def due_messages(keep: Keep, persona: Persona) -> list[due.Message]:
    """Each is handed out once. Nothing comes from a Relic that could not be talked with."""
    from soulkeep.persona.proactive import due

    if consent.standing(keep, persona) not in consent.USABLE or not consent.is_adult(keep):
        return []
    return due.hand_out(keep, persona)


class Relics(Part):
    find = operation(find)
    open = operation(summon)
    say = operation(take_turn)
    prepare = operation(prepare)
    check_draft = operation(check_draft)
