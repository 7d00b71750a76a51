"""Taking messages out of one store, with all that was derived from them."""

import json
import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import apsw

from soulkeep import rapport
from soulkeep.archive import ledger, pipeline, voice
from soulkeep.archive.subjects import Subject
from soulkeep.forge import forgetting as forge
from soulkeep.intake.owner import NAMES_SETTING
from soulkeep.keep import Keep
from soulkeep.persona import forgetting as personas
from soulkeep.recall import index
from soulkeep.safety.selection import Doomed, Holds
from soulkeep.sources import USER
from soulkeep.store import Store, claims, decisions, evidence
from soulkeep.store.claims import Claim
from soulkeep.store.database import id_list
from soulkeep.store.markers import Markers, claim_marker
from soulkeep.store.messages import ASSISTANT

UNSCRUBBED = "safety.unscrubbed"  # set until the bytes of what was erased have left the files
WRITTEN_OUT = "safety.written_out"  # the exports, reports and backups that were put outside the home
BLANK = "…"

_FIELD_NAME = re.compile("[a-z_]+")
_AMONG = "IN (SELECT value FROM json_each(?))"

# Names and labels, which are blanked where they hold the text: table, column, what stays.
_LABELS = (
    ("conversations", "name", f"'{BLANK}' || id"),
    ("conversations", "part", "hex(randomblob(8))"),
    ("chats", "key", "hex(randomblob(16))"),
    ("chats", "title", f"'{BLANK}'"),
    ("chats", "me", "NULL"),
    ("chats", "project", "NULL"),
    ("chats", "origin", "NULL"),
    ("chats", "peer", "NULL"),
    ("messages", "speaker", f"'{BLANK}'"),
    ("messages", "sender_id", "NULL"),
    ("persona_sources", "speaker", f"'{BLANK}'"),
    ("rate_days", "note", "NULL"),
    ("changelog", "summary", "NULL"),
    ("changelog", "notes", "NULL"),
    ("voice_samples", "name", f"'{BLANK}'"),
)


@dataclass
class Erased:
    messages: int = 0
    claims: list[Claim] = field(default_factory=list)
    elsewhere: list[Path] = field(default_factory=list)  # the person's own files that still hold it


def doomed_claims(db: Store, doomed: Doomed, *, for_good: bool = True) -> list[Claim]:
    """A claim goes if it holds the text, or if the messages that bore it out are gone."""
    found = []
    for claim in claims.select(db):
        lost = doomed.messages.intersection(claim.evidence)
        # What a model quoted, or a count rested on, is not known message by message.
        unfounded = lost and (len(lost) == len(claim.evidence) or claim.origin in ("model", "inferred"))
        has_own_ground = claim.origin in ("entered", "imported")
        if not for_good:
            goes = unfounded and not has_own_ground
        else:
            holds = doomed.holds(claim.value) or holds_within(_said_in(claim), doomed.holds)
            goes = claim.id in doomed.claims or holds or (unfounded and not has_own_ground)
        if goes:
            found.append(claim)
    return found


def _said_in(claim: Claim) -> list[Any]:
    """Its details, less our own bookkeeping: forgetting "memory" must spare what came from memory/."""
    return [value for name, value in claim.detail.items() if name not in ("file", "meta")]


def holds_within(value: Any, holds: Holds) -> bool:
    if isinstance(value, dict):
        # A key may be the person's own word, as in {"Quillfeather": "expert"}. The formats' are lower case.
        own = (name for name in value if not _FIELD_NAME.fullmatch(name))
        return any(map(holds, own)) or any(holds_within(item, holds) for item in value.values())
    if isinstance(value, list):
        return any(holds_within(item, holds) for item in value)
    return isinstance(value, str) and holds(value)


def erase(keep: Keep, doomed: Doomed, *, for_good: bool = True) -> Erased:
    """One transaction. `for_good` leaves markers, so that none of it is learned again."""
    db, found = keep.db, set[str]()

    def holds(text: str) -> bool:
        # Each text that held it gets a marker too, by which a restored backup is cleaned.
        if result := bool(text) and doomed.holds(text):
            found.add(text)
        return result

    with db.transaction():
        if doomed.everywhere:
            doomed.messages.update(
                n for n, text in db.execute("SELECT id, text FROM messages") if doomed.holds(text)
            )
        numbers = id_list(doomed.messages)
        texts = db.all(f"SELECT text, time FROM messages WHERE id {_AMONG}", (numbers,))
        erased = Erased(len(texts), doomed_claims(db, doomed, for_good=for_good))
        for relic in doomed.relics:
            _erase_relic(keep, relic)
        erased.elsewhere += personas.forget(keep, doomed.messages, holds).untouched
        erased.elsewhere += forge.forget(keep, doomed.messages, holds)
        rapport.note_erased(keep, doomed.messages, still_count=True)
        db.execute(f"DELETE FROM messages WHERE id {_AMONG}", (numbers,))
        _erase_claims(keep, erased.claims)
        db.execute("DELETE FROM conversations WHERE id NOT IN (SELECT conversation_id FROM messages)")
        db.execute("DELETE FROM chats WHERE id NOT IN (SELECT chat_id FROM conversations)")
        if doomed.recordings:
            db.execute(f"DELETE FROM voice_samples WHERE id {_AMONG}", (id_list(doomed.recordings),))
            voice.describe_voice(keep)
        _erase_labels(db, holds)
        if for_good:
            markers = Markers(db)
            markers.add((pair for pair in texts if not doomed.holds(pair[0])), anywhere=False)
            found.update(text for text, _ in texts if doomed.holds(text))
            found.update(
                claim_marker(claim.key, claim.value) for claim in erased.claims if _stays_away(claim, doomed)
            )
            markers.add(((text, None) for text in found | doomed.recordings | doomed.relics), anywhere=True)
        else:
            db.execute("DELETE FROM read_files")  # so that importing the same file again brings it back
        if erased.messages or erased.claims:
            pipeline.infer_again(db)
        db.set(UNSCRUBBED, True)
    return erased


def scrub(db: Store) -> None:
    """Rewrite the file and empty its log, so that no freed page or old frame keeps what was erased."""
    with db.transaction():
        index.scrub(db)
    db.execute("VACUUM")
    is_blocked = db.all("PRAGMA wal_checkpoint(TRUNCATE)")[0][0]
    if is_blocked:
        raise apsw.BusyError
    db.set(UNSCRUBBED, None)


def _stays_away(claim: Claim, doomed: Doomed) -> bool:
    """One that merely lost its messages may be learned again from new ones."""
    return claim.origin in ("imported", "entered") or (
        claim.origin == "inferred" and claim.id in doomed.claims
    )


def _erase_relic(keep: Keep, relic: str) -> None:
    db = keep.db
    pipeline.forget_subject(keep, Subject(relic, "0"))
    evidence.remove(db, relic)
    if folder := db.value("SELECT folder FROM personas WHERE id = ?", (relic,)):
        file = str((keep.home / folder).resolve() / "personality.md")
        for table in ("file_versions", "proposals"):
            db.execute(f"DELETE FROM {table} WHERE file = ?", (file,))
    db.execute("DELETE FROM personas WHERE id = ?", (relic,))


def _erase_claims(keep: Keep, gone: list[Claim]) -> None:
    db = keep.db
    for claim in gone:
        db.execute("DELETE FROM findings WHERE claim = ?", (claim.id,))
    for decision in ledger.decisions_of(db, undone_too=True):
        if any(claim.id == decision.claim for claim in gone):
            decisions.drop_words(db, decision)
    ledger.settle_everyone(keep)
    # An id is a hash of the value, and a short value could be guessed from it.
    ids = {claim.id for claim in gone}
    for row, changes in db.all("SELECT id, changes FROM changelog") if ids else ():
        kept = {item: status for item, status in json.loads(changes).items() if item not in ids}
        db.execute("UPDATE changelog SET changes = ? WHERE id = ?", (json.dumps(kept), row))


def _erase_labels(db: Store, holds: Holds) -> None:
    for table, column, instead in _LABELS:
        values = db.column(f"SELECT DISTINCT {column} FROM {table} WHERE {column} NOT NULL")
        held = [value for value in values if value not in (USER, ASSISTANT) and holds(value)]
        db.execute(
            f"UPDATE OR REPLACE {table} SET {column} = {instead} WHERE {column} {_AMONG}", (id_list(held),)
        )
    paths = [path for path in db.column("SELECT path FROM read_files") if holds(path)]
    paths += [path for path, key in db.all("SELECT path, key FROM read_parts") if holds(key)]
    db.execute(f"DELETE FROM read_files WHERE path {_AMONG}", (id_list(paths),))
    for file, name, value in db.all("SELECT file, name, value FROM adopted_extras"):
        if holds(name) or holds_within(json.loads(value), holds):
            db.execute("DELETE FROM adopted_extras WHERE file = ? AND name = ?", (file, name))
    for setting in (NAMES_SETTING, WRITTEN_OUT):
        db.set(setting, [name for name in db.get(setting, []) if not holds(name)] or None)
