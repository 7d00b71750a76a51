"""Forgetting, from the plan to the last byte."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from soulkeep.errors import SoulError
from soulkeep.forge.erase_rules import derived_lines
from soulkeep.forge.rules import approval
from soulkeep.forge.rules.files import GREETINGS_FILE
from soulkeep.home import Home, as_owner
from soulkeep.persona.relics import catalogue
from soulkeep.printable import one_line
from soulkeep.privacy import backups, leftovers
from soulkeep.privacy.erasure import erase, scrub
from soulkeep.privacy.file_edits import FileEdit, file_edits, note_versions
from soulkeep.privacy.people import TwoPeople
from soulkeep.privacy.selection import ErasureTarget, Selection, select
from soulkeep.rapport.soulsync_files import write_views
from soulkeep.store import Store, claims, messages
from soulkeep.store.claims import Claim
from soulkeep.store.erasing import Change
from soulkeep.store.markers import Markers
from soulkeep.store.masking import UNSCRUBBED
from soulkeep.store.messages import Message


@dataclass(frozen=True)
class ErasurePlan:
    """Everything that a forget will change. For an agent, the lists lack what it may not read."""

    target: ErasureTarget
    messages: int
    claims: int
    erased_messages: list[Message]
    erased_claims: list[Claim]
    recounted_claims: list[Claim]  # habits that cite one of the messages
    changed_claims: list[Claim]
    records: list[Change]
    edits: list[FileEdit]
    backups: list[Path]
    doubtful: list[Message]  # these stay
    offers: list[FileEdit]  # and so do these, unless the selection has them under `also`
    speakers: tuple[str, ...]

    @property
    def is_empty(self) -> bool:
        return not (self.messages or self.claims or self.records or self.edits or self.target.recordings)

    def to_json(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "target"} | {
            "records": [{"kind": kind, "text": one_line(text, 200)} for kind, text in self.records],
            "first_messages": self.erased_messages[:10],
            "first_claims": self.erased_claims[:10],
            "recordings": len(self.target.recordings),
            "relics": [edit.path for edit in self.edits if edit.kind == "relic"],
            "originals": [edit.path for edit in self.edits if edit.kind in ("entries", "file")],
        }


@dataclass(frozen=True)
class Forgotten:
    messages: int
    claims: int
    deleted_originals: list[Path] = field(default_factory=list)
    still_held: list[Path] = field(default_factory=list)  # places that are not ours to change
    deleted_relics: list[Path] = field(default_factory=list)
    edited: list[Path] = field(default_factory=list)
    doubtful: list[str] = field(default_factory=list)  # the ids of messages that stayed


def plan(home: Home, selection: Selection) -> ErasurePlan:
    """Found by erasing and rolling back, so it cannot differ from what erasing does."""
    db = home.db
    with home.as_owner(), db.scratch():
        catalogue.every_relic(home)  # so that a folder that was never opened is known by its name
        target = _target(home, selection)
        edits = file_edits(home, selection, target)
        with db.rolled_back():
            note_versions(home, target)
            erased = erase(home, target)

    def visible(found: list[Claim]) -> list[Claim]:
        return [seen for claim in found if (seen := claims.by_id(db, claim.id))] if home.for_agent else found

    habits = [
        claim
        for claim in erased.claims
        if claim.origin == "inferred" and claim.id not in target.claims and not target.holds(claim.value)
    ]
    records = list(dict.fromkeys(erased.records))
    if home.for_agent:
        records, edits = [Change(kind, "") for kind, _ in records], [replace(e, texts=[]) for e in edits]
    return ErasurePlan(
        target,
        erased.messages,
        len(erased.claims),
        messages.by_numbers(db, sorted(target.messages)),
        visible([claim for claim in erased.claims if claim not in habits]),
        visible(habits),
        visible(erased.changed_claims),
        records,
        [edit for edit in edits if edit.apply],
        backups.backups_in(home.folder),
        messages.by_numbers(db, sorted(target.doubtful)),
        [edit for edit in edits if not edit.apply],
        () if home.for_agent else target.speakers,
    )


@as_owner
def forget(home: Home, selection: Selection, planned: ErasurePlan | None = None) -> Forgotten:
    """With the plan that the person saw, it erases those messages, and none that were learned since."""
    finish_scrubbing(home)
    db = home.db
    catalogue.every_relic(home)
    target = planned.target if planned else _target(home, selection)
    edits = file_edits(home, selection, target)
    sources = [*leftovers.sources_of(db, target.messages), *leftovers.written_out(db)]

    def chosen_in(backup: Store) -> ErasureTarget:
        # The name means in a backup whom it meant here.
        with suppress(SoulError):
            if not selection.ids:
                return select(
                    backup, replace(selection, speakers=selection.speakers or target.speakers or None)
                )
        return ErasureTarget()

    # The live store is changed last, so that after a kill the same command still finds its ids.
    unopened = erase_in_backups(home, target, chosen_in, for_good=True)
    with db.transaction():
        note_versions(home, target)
        for edit in edits:
            if edit.apply:
                edit.apply()
        erased = erase(home, target)
    finish_scrubbing(home)

    def paths(*kinds: str) -> list[Path]:
        return [edit.path for edit in edits if edit.apply and edit.kind in kinds]

    held = [*sources, *(edit.path for edit in edits if not edit.apply), *unopened]
    held += [] if target.persona else leftovers.files_holding(home, target.holds)
    held += [folder for folder in paths("relic") if folder.exists()]
    return Forgotten(
        erased.messages,
        len(erased.claims),
        paths("file"),
        list(dict.fromkeys(held)),
        [folder for folder in paths("relic") if not folder.exists()],
        paths("lines", "entries"),
        [messages.message_id(number) for number in sorted(target.doubtful)],
    )


def finish_scrubbing(home: Home) -> None:
    if home.db.get(UNSCRUBBED):
        backups.sweep(home.folder)
        (home.folder / GREETINGS_FILE).unlink(missing_ok=True)
        approval.publish(home)
        write_views(home)
        scrub(home.db)


def erase_in_backups(
    home: Home, target: ErasureTarget, chosen_in: Callable[[Store], ErasureTarget], *, for_good: bool
) -> list[Path]:
    """A backup may hold messages that the store does not, so `chosen_in` asks each one the same question."""
    if not backups.backups_in(home.folder):
        return []
    fingerprints = messages.fingerprints(home.db, target.messages)
    staying = messages.fingerprints(home.db) - fingerprints

    def clean(db: Store) -> bool:
        own, shared = chosen_in(db), messages.with_fingerprints(db, fingerprints)
        only_there = own.messages - shared - messages.with_fingerprints(db, staying)
        both = replace(
            target, messages=shared | only_there, holds=lambda text: target.holds(text) or own.holds(text)
        )
        erase(home.over(db), both, for_good=for_good)
        scrub(db)
        if only_there:
            with home.db.transaction():
                Markers(db).copy_into(home.db)
        return True

    return backups.rewrite_all(home, home.db.page_key, clean)


def _target(home: Home, selection: Selection) -> ErasureTarget:
    try:
        target = select(home.db, selection)
    except SoulError as error:
        # Its choices are names and titles from private chats.
        if home.for_agent and (isinstance(error, TwoPeople) or error.key == "safety.two_sources"):
            raise SoulError("safety.owner_chooses") from None
        raise
    lines, holds = derived_lines(home.db, target.messages), target.holds
    target.holds = lambda text: text in lines or holds(text)
    return target
