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
from soulkeep.forge.rules import approval
from soulkeep.home import Home
from soulkeep.intake import owner
from soulkeep.nlp.names import pseudonym
from soulkeep.privacy import backups, relic_folders, whole_export
from soulkeep.privacy.erasure import WRITTEN_OUT, erase, scrub
from soulkeep.privacy.leftovers import DAMAGED_SUFFIX
from soulkeep.privacy.protection import replace_store
from soulkeep.privacy.selection import ErasureTarget
from soulkeep.store import (
    Store,
    chats,
    claims,
    decision_transfer,
    erasing,
    integrity,
    messages,
    persona_memories,
    personas,
    progress,
    voice_samples,
)
from soulkeep.store.copies import CONFIG_ENTRY, KEY_ENTRY, automatic_backup, backups_folder
from soulkeep.store.keys import key_path
from soulkeep.store.locking import StoreLock
from soulkeep.store.markers import Markers, Said, stored_messages

_DAMAGE = ("core.no_key_file", "core.damaged_key")


@dataclass(frozen=True)
class Restored:
    messages: int
    left_out: int  # messages that were forgotten after the backup was made
    previous: Path | None  # where the store that was replaced now is


def restore(home: Home, path: Path, ask_passphrase: Callable[[], str | None] | None = None) -> Restored:
    """`ask_passphrase` is for a backup whose passphrase is not the store's."""
    path.stat()
    is_sound = _is_sound(home)
    live_key = home.page_key if is_sound else None
    home.close()
    is_zip = zipfile.is_zipfile(path)
    source = (
        backups.opened(home, path, ask_passphrase or home.passphrase)
        if is_zip
        else whole_export.loaded(home, path)
    )
    with closing(StoreLock(home.store_path, exclusive=True)), source as (db, files):
        if not integrity.passes_quick_check(db):
            raise SoulError("safety.bad_backup", path=path)
        if is_sound:
            with closing(Store(home.store_path, unlock=lambda: live_key or b"", alone=True)) as live:
                left_out = _forget_again(home, db, live)
                _decide_again(home, db, live)
                previous = (
                    automatic_backup(live, "before-restore") if integrity.holds_anything(live) else None
                )
        else:
            left_out, previous = _forget_as_backups_did(home, db), _set_aside(home)
        chats.mark_files_unread(db)  # they may have been read only into the store that goes
        count = messages.count(db)
        page_key = live_key or db.page_key
        if page_key and not live_key and KEY_ENTRY in files:
            write_atomically(key_path(home.store_path), files[KEY_ENTRY])
        replace_store(home, db, page_key)
    home.page_key = page_key
    if page_key and not live_key:
        backups.rewrite_all(home, page_key)
    _restore_config(home, files.get(CONFIG_ENTRY), protected=page_key is not None)
    relic_folders.bring_back(home)
    approval.publish(home)
    return Restored(count, left_out, previous)


def _is_sound(home: Home) -> bool:
    try:
        return integrity.passes_quick_check(home.db)
    except (apsw.CorruptError, apsw.NotADBError):
        return False
    except SoulError as error:
        if error.key not in _DAMAGE:
            raise
        return False


def _forget_again(home: Home, db: Store, knowing: Store) -> int:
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

    target = ErasureTarget(
        {n for n, time, said, _ in stored_messages(db) if n not in kept and is_forgotten(time, said)},
        {claim.id for claim in claims.select(db) if markers.holds(marker_of(claim.key, claim.value))},
        set(filter(markers.holds, voice_samples.ids(db))),
        lambda text: text not in said_since and markers.holds(text),
        set(filter(markers.holds, (persona.id for persona in personas.listed(db)))),
        set(filter(markers.holds, (memory.id for memory in persona_memories.select(db)))),
    )
    erased = erase(home.over(db), target)
    scrub(db)
    return erased.messages


def _decide_again(home: Home, db: Store, live: Store) -> None:
    with db.transaction():
        is_changed = decision_transfer.carry_decisions(live, db)
        for number, chat in decision_transfer.same_chats(live, db).items():
            if chat.me is not None:
                owner.set_owner(db, number, chat.me)
            if chat.date_order:
                chats.redate(db, number, chat.date_order)
        if is_changed:
            settle_everyone(home.over(db))
            progress.restart(db)


def _forget_as_backups_did(home: Home, db: Store) -> int:
    """With the store unreadable, the backups in the home are what is left of the markers."""
    left_out = 0
    for path in backups.backups_in(home.folder):
        with suppress(SoulError), backups.opened(home, path, home.passphrase) as (other, _):
            left_out += _forget_again(home, db, other)
    return left_out


def _set_aside(home: Home) -> Path:
    folder = backups_folder(home.store_path)
    stamp = f"{home.now():%Y-%m-%d_%H-%M-%S}"
    for path in (home.store_path, Path(f"{home.store_path}-wal"), key_path(home.store_path)):
        if path.exists():
            write_atomically(folder / f"{stamp}-{path.name}{DAMAGED_SUFFIX}", path.read_bytes())
    return folder / f"{stamp}-{home.store_path.name}{DAMAGED_SUFFIX}"


def _restore_config(home: Home, content: bytes | None, *, protected: bool) -> None:
    """Settings come back only to a home that has none of its own."""
    if content and not home.config.raw:
        with suppress(ValueError, RecursionError):
            if (found := parse_config(content)) and isinstance(found, dict):
                write_atomically(home.config.path, content)
                home.config = Config(home.config.path)
    for name in ("protection_enabled", "encryption"):
        if home.config[name] and not protected:
            home.config.set(name, False)
