"""Encryption on, off, or under a new passphrase. A kill at any point leaves a store that opens."""

import os
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path

from soulkeep.errors import SoulError
from soulkeep.files import move_into_place, write_atomically
from soulkeep.forge.rules import approval
from soulkeep.forge.rules.files import GREETINGS_FILE
from soulkeep.home import Home, as_owner
from soulkeep.privacy import backups, relic_folders
from soulkeep.privacy.leftovers import plaintext_originals
from soulkeep.rapport.soulsync_files import write_views
from soulkeep.store import Store
from soulkeep.store.copies import copy_store, scratch_file
from soulkeep.store.keys import KEY_BYTES, key_path, remember_passphrase, wrap_key
from soulkeep.store.locking import StoreLock

_PLAIN_HEADER = b"SQLite format 3\0"


@dataclass(frozen=True)
class Protection:
    protected: bool
    changed: bool
    still_plain: list[Path]  # originals, and backups that would not open


def is_protected(home: Home) -> bool:
    try:
        with home.store_path.open("rb") as file:
            return file.read(len(_PLAIN_HEADER)) not in (_PLAIN_HEADER, b"")
    except FileNotFoundError:
        return False


@as_owner
def protect(home: Home, passphrase: str) -> Protection:
    """On a store that is already protected, this only finishes what a kill interrupted."""
    key_file = key_path(home.store_path)
    home.use_passphrase(passphrase, None)
    page_key = home.db.page_key
    changed = page_key is None
    if page_key is None:
        page_key = os.urandom(KEY_BYTES)
        with _alone(home) as db:
            # The key goes first: beside a plain store it is ignored, and without it a sealed one is lost.
            write_atomically(key_file, wrap_key(page_key, passphrase))
            replace_store(home, db, page_key)
        home.use_passphrase(passphrase, page_key)
    relic_folders.follow_protection(home)
    approval.publish(home)
    (home.folder / GREETINGS_FILE).unlink(missing_ok=True)
    backups.sweep(home.folder)
    unopened = backups.rewrite_all(home, page_key)
    home.config.set("protection_enabled", True)
    write_views(home)
    return Protection(True, changed, [*plaintext_originals(home.folder), *unopened])


@as_owner
def unprotect(home: Home) -> Protection:
    changed = home.db.page_key is not None
    # First, or a later learn would take the config's word and protect the store again.
    home.config.update({"protection_enabled": False, "encryption": False})
    if changed:
        backups.rewrite_all(home, None)
        with _alone(home) as db:
            replace_store(home, db, None)
    key_path(home.store_path).unlink(missing_ok=True)
    home.use_passphrase(None, None)
    relic_folders.follow_protection(home)
    approval.publish(home)
    if home.config["keyring"]:
        use_keyring(home, False)
    return Protection(False, changed, [])


@as_owner
def change_passphrase(home: Home, new: str) -> Protection:
    """The page key changes too, or an old key file and the old passphrase would still open the store."""
    old_key, page_key = home.db.page_key, os.urandom(KEY_BYTES)
    if old_key is None:
        raise SoulError("safety.not_protected")
    key_file, wrapped = key_path(home.store_path), wrap_key(page_key, new).encode()
    with _alone(home) as db:
        write_atomically(key_file, wrap_key(page_key + old_key, new))
        home.use_passphrase(new, old_key)
        unopened = backups.rewrite_all(home, page_key, key_file=wrapped)
        replace_store(home, db, page_key)
        write_atomically(key_file, wrapped)
    home.use_passphrase(new, page_key)
    if home.config["keyring"]:
        use_keyring(home, True)
    return Protection(True, True, unopened)


def use_keyring(home: Home, wanted: bool) -> None:
    remember_passphrase(home.folder, home.passphrase() if wanted else None)
    home.config.set("keyring", wanted)


def follow_config(home: Home) -> None:
    """A config that asks for protection gets it before anything is learned. Only a command takes it off."""
    if (home.config["encryption"] or home.config["protection_enabled"]) and not is_protected(home):
        if not (passphrase := home.passphrase()):
            raise SoulError("safety.config_wants_protection", path=home.config.path)
        protect(home, passphrase)
        home.warn(home.say("safety.protected_by_config"))


@contextmanager
def _alone(home: Home) -> Iterator[Store]:
    """The store, with every other process shut out."""
    page_key = home.db.page_key
    home.close()
    with closing(StoreLock(home.store_path, exclusive=True)):
        if is_protected(home) != (page_key is not None):  # another process was quicker
            raise SoulError("core.busy")
        with closing(Store(home.store_path, unlock=lambda: page_key or b"", alone=True)) as db:
            yield db


def replace_store(home: Home, source: Store, page_key: bytes | None) -> None:
    """Put a copy of `source` in the store's place. The caller holds the gate; `source` is closed."""
    path = home.store_path
    with scratch_file(path) as copy:
        copy_store(source, copy, page_key)
        source.close()
        for ending in ("-wal", "-shm"):
            Path(f"{path}{ending}").unlink(missing_ok=True)
        if os.name == "nt" or not path.exists():
            move_into_place(copy, path)
            return
        with path.open("r+b") as old:
            move_into_place(copy, path)
            if not (state := os.fstat(old.fileno())).st_nlink:
                for _ in range(0, state.st_size, 1 << 20):
                    old.write(bytes(min(1 << 20, state.st_size - old.tell())))
                old.flush()
                os.fsync(old.fileno())
