"""Putting a backup or a JSON export in the store's place. What was forgotten or decided since still holds."""

import zipfile
from collections.abc import Callable
from contextlib import closing, suppress
from dataclasses import dataclass
from pathlib import Path

import apsw

from soulkeep.archive.ledger import settle_everyone
from soulkeep.archive.values import marker_of
from soulkeep.config import Config, parse_config
from soulkeep.errors import SoulError
from soulkeep.files import write_atomically
from soulkeep.forge.rules import book
from soulkeep.intake import owner
from soulkeep.keep import Keep
from soulkeep.language.names import pseudonym
from soulkeep.safety import backups, relic_folders, whole_export
from soulkeep.safety.erasure import WRITTEN_OUT, erase, scrub
from soulkeep.safety.leftovers import DAMAGED_SUFFIX
from soulkeep.safety.protection import replace_store
from soulkeep.safety.selection import Target
from soulkeep.store import (
    Store,
    carrying,
    chats,
    claims,
    erasing,
    integrity,
    messages,
    persona_memories,
    personas,
    progress,
    voice_samples,
)
from soulkeep.store.copies import CONFIG_ENTRY, KEY_ENTRY, automatic_backup, backups_folder
from soulkeep.store.gate import Gate
from soulkeep.store.keys import key_path
from soulkeep.store.markers import Markers, Said, stored_messages

_DAMAGE = ("core.no_key_file", "core.damaged_key")


@dataclass(frozen=True)
class Restored:
    messages: int
    left_out: int  # messages that were forgotten after the backup was made
    previous: Path | None  # where the store that was replaced now is


def restore(keep: Keep, path: Path, ask_passphrase: Callable[[], str | None] | None = None) -> Restored:
    """`ask_passphrase` is for a backup whose passphrase is not the store's."""
    path.stat()
    is_sound = _is_sound(keep)
    live_key = keep.page_key if is_sound else None
    keep.close()
    is_zip = zipfile.is_zipfile(path)
    source = (
        backups.opened(keep, path, ask_passphrase or keep.passphrase)
        if is_zip
        else whole_export.loaded(keep, path)
    )
    with closing(Gate(keep.store_path, exclusive=True)), source as (db, files):
        if not integrity.passes_quick_check(db):
            raise SoulError("safety.bad_backup", path=path)
        if is_sound:
            with closing(Store(keep.store_path, unlock=lambda: live_key or b"", alone=True)) as live:
                left_out = _forget_again(keep, db, live)
                _decide_again(keep, db, live)
                previous = (
                    automatic_backup(live, "before-restore") if integrity.holds_anything(live) else None
                )
        else:
            left_out, previous = _forget_as_backups_did(keep, db), _set_aside(keep)
        chats.mark_files_unread(db)  # they may have been read only into the store that goes
        count = messages.count(db)
        page_key = live_key or db.page_key
        if page_key and not live_key and KEY_ENTRY in files:
            write_atomically(key_path(keep.store_path), files[KEY_ENTRY])
        replace_store(keep, db, page_key)
    keep.page_key = page_key
    if page_key and not live_key:
        backups.rewrite_all(keep, lambda db: None, page_key, key_path(keep.store_path).read_bytes())
    _restore_config(keep, files.get(CONFIG_ENTRY), protected=page_key is not None)
    relic_folders.bring_back(keep)
    book.publish(keep)
    return Restored(count, left_out, previous)


def _is_sound(keep: Keep) -> bool:
    try:
        return integrity.passes_quick_check(keep.db)
    except (apsw.CorruptError, apsw.NotADBError):
        return False
    except SoulError as error:
        if error.key not in _DAMAGE:
            raise
        return False


def _forget_again(keep: Keep, db: Store, knowing: Store) -> int:
    """Erase from `db` whatever the other store has markers for and does not itself hold."""
    integrity.continue_numbering(db, knowing)
    db.set(
        WRITTEN_OUT, list(dict.fromkeys([*db.get(WRITTEN_OUT, []), *knowing.get(WRITTEN_OUT, [])])) or None
    )
    markers = Markers(knowing)
    if not markers:
        return 0
    markers.copy_into(db)
    kept = messages.with_fingerprints(db, messages.fingerprints(knowing))
    said_since = erasing.texts_for(knowing, markers.holds)

    def is_forgotten(time: str | None, said: Said) -> bool:
        places = (said.chat, pseudonym(said.speaker))
        is_marked = any(markers.was_said_at(said.text, said.minute, place) for place in places)
        return is_marked or markers.blocks_as_format_8_did(said.text, time)

    target = Target(
        {n for n, time, said, _ in stored_messages(db) if n not in kept and is_forgotten(time, said)},
        {claim.id for claim in claims.select(db) if markers.holds(marker_of(claim.key, claim.value))},
        set(filter(markers.holds, voice_samples.ids(db))),
        lambda text: text not in said_since and markers.holds(text),
        set(filter(markers.holds, (persona.id for persona in personas.listed(db)))),
        set(filter(markers.holds, persona_memories.ids(db))),
    )
    erased = erase(keep.over(db), target)
    scrub(db)
    return erased.messages


def _decide_again(keep: Keep, db: Store, live: Store) -> None:
    with db.transaction():
        is_changed = carrying.carry_decisions(live, db)
        for number, (me, order) in carrying.corrected_chats(live, db).items():
            if me is not None:
                owner.set_owner(db, number, me)
            if order:
                chats.redate(db, number, order)
        if is_changed:
            settle_everyone(keep.over(db))
            progress.restart(db)


def _forget_as_backups_did(keep: Keep, db: Store) -> int:
    """With the store unreadable, the backups in the home are what is left of the markers."""
    left_out = 0
    for path in backups.backups_in(keep.home):
        with suppress(SoulError), backups.opened(keep, path, keep.passphrase) as (other, _):
            left_out += _forget_again(keep, db, other)
    return left_out


def _set_aside(keep: Keep) -> Path:
    folder = backups_folder(keep.store_path)
    stamp = f"{keep.now():%Y-%m-%d_%H-%M-%S}"
    for path in (keep.store_path, Path(f"{keep.store_path}-wal"), key_path(keep.store_path)):
        if path.exists():
            write_atomically(folder / f"{stamp}-{path.name}{DAMAGED_SUFFIX}", path.read_bytes())
    return folder / f"{stamp}-{keep.store_path.name}{DAMAGED_SUFFIX}"


def _restore_config(keep: Keep, content: bytes | None, *, protected: bool) -> None:
    """Settings come back only to a home that has none of its own."""
    if content and not keep.config.raw:
        with suppress(ValueError, RecursionError):
            if (found := parse_config(content)) and isinstance(found, dict):
                write_atomically(keep.config.path, content)
                keep.config = Config(keep.config.path)
    for name in ("protection_enabled", "encryption"):
        if keep.config[name] and not protected:
            keep.config.set(name, False)
