"""Taking messages out of one store, with all that was derived from them. Nothing else erases."""

from dataclasses import dataclass, field

from soulkeep.archive import ledger, pipeline, voice
from soulkeep.archive.values import marker_of
from soulkeep.forge import erase_rules as forge
from soulkeep.home import Home
from soulkeep.persona import erase_memories as relics
from soulkeep.privacy.selection import ErasureTarget
from soulkeep.rapport.scoring import note_erased
from soulkeep.store import (
    Store,
    claims,
    decisions,
    erasing,
    evidence,
    findings,
    integrity,
    markers,
    messages,
    personas,
    portrait_changes,
    search_index,
    voice_samples,
)
from soulkeep.store.claims import Claim
from soulkeep.store.erasing import Change
from soulkeep.store.markers import Markers
from soulkeep.store.masking import UNSCRUBBED
from soulkeep.store.pruning import Holds

WRITTEN_OUT = "safety.written_out"  # the exports, reports and backups that were put outside the home


@dataclass
class Erased:
    messages: int = 0
    claims: list[Claim] = field(default_factory=list)
    changed_claims: list[Claim] = field(default_factory=list)  # as they now stand
    records: list[Change] = field(default_factory=list)


def erase(home: Home, target: ErasureTarget, *, for_good: bool = True, still_count: bool = True) -> Erased:
    """One transaction. `for_good` leaves markers, so that none of it is learned again.

    `still_count` says whether the sync rate keeps what the messages added to it.
    """
    db, erased, held = home.db, Erased(), set[str]()

    def holds(text: str) -> bool:
        # Each text that held it gets a marker too, by which a restored backup is cleaned.
        if result := bool(text) and target.holds(text):
            held.add(text)
        return result

    with db.transaction():
        before = {claim.id: claim for claim in claims.select(db) if claim.subject not in target.relics}
        listed, cited = erasing.listed_items(db), erasing.citing(db, target.messages)
        erased.claims = [claim for claim in before.values() if _goes(claim, target, holds)]
        if for_good:
            _mark_messages(db, target.messages)

        for relic in target.relics:
            relics.erase_relic(home, relic)
        items = {*cited, *target.memories, *map(messages.message_id, target.messages)}
        erased.records += personas.erase_dependents(db, items, holds, target.persona)
        if target.persona is None:
            erased.records += forge.erase(db, target.messages, holds, for_good=for_good)
            erased.records += erasing.delete_cited(db, cited)
            if for_good:
                erased.records += relics.erase_copies(db, target.messages, holds, target.spared)
                _forget_outside_folders(home, holds)
        note_erased(home, target.messages, still_count=still_count)
        erased.messages = erasing.delete_messages(db, target.messages)
        if target.recordings:
            voice_samples.remove(db, target.recordings)
            voice.describe_voice(home)
        _erase_claims(db, erased.claims)
        changes = erasing.apply_policies(db, holds, target.persona)
        erased.records += [change for change in changes if change.table not in ("findings", "decisions")]
        ledger.settle_everyone(home)
        for item in listed - erasing.listed_items(db):
            evidence.remove(db, item)

        gone = {claim.id for claim in erased.claims}
        after = {claim.id: claim for claim in claims.select(db)}
        erased.claims += [claim for item, claim in before.items() if item not in after and item not in gone]
        erased.changed_claims = [
            claim
            for item, claim in after.items()
            if item not in gone and _standing(claim) != _standing(before.get(item))
        ]
        if for_good:
            away = [
                marker_of(claim.key, claim.value) for claim in erased.claims if _stays_away(claim, target)
            ]
            told = [change.text for change in erased.records if change.table == "persona_turns"]
            Markers(db).add_texts([*held, *away, *told, *target.recordings, *target.relics, *target.memories])
        if erased.messages or erased.claims:
            pipeline.infer_again(db)
        db.set(UNSCRUBBED, True)
    return erased


def scrub(db: Store) -> None:
    """Rewrite the file and empty its log, so that no freed page or old frame keeps what was erased."""
    with db.transaction():
        search_index.scrub(db)
    integrity.rewrite(db)
    db.set(UNSCRUBBED, None)


def _goes(claim: Claim, target: ErasureTarget, holds: Holds) -> bool:
    """A claim goes if it holds the text, or if the messages that bore it out are gone."""
    if target.persona:
        return False
    lost = target.messages.intersection(claim.evidence)
    # What a model quoted, or a count rested on, is not known message by message.
    unfounded = bool(lost) and (len(lost) == len(claim.evidence) or claim.origin in ("model", "inferred"))
    is_named = claim.id in target.claims or holds(claim.value)
    return is_named or (unfounded and claim.origin not in ("entered", "imported"))


def _standing(claim: Claim | None) -> object:
    return claim and (claim.status, claim.detail, claim.evidence)


def _stays_away(claim: Claim, target: ErasureTarget) -> bool:
    """One that merely lost its messages may be learned again from new ones."""
    is_named = claim.id in target.claims or target.holds(claim.value)
    return claim.origin in ("imported", "entered") or (claim.origin == "inferred" and is_named)


def _mark_messages(db: Store, numbers: set[int]) -> None:
    known = Markers(db)
    for number, _, said, either_order in markers.stored_messages(db) if numbers else ():
        if number in numbers:
            known.add_message(said, either_order=either_order)


def _forget_outside_folders(home: Home, holds: Holds) -> None:
    for relic in personas.relics(home.db):
        if relic.folder and home.folder not in (home.folder / relic.folder).parents and holds(relic.folder):
            personas.forget_folder(home.db, relic.id)


def _erase_claims(db: Store, gone: list[Claim]) -> None:
    ids = {claim.id for claim in gone}
    findings.remove_of_claims(db, ids)
    for decision in ledger.decisions_of(db, undone_too=True):
        if decision.claim in ids:
            decisions.drop_words(db, decision)
    # An id is a hash of the value, and a short value could be guessed from it.
    portrait_changes.remove_claims(db, ids)
