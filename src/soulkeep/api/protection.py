"""Encrypting the store, and holding its passphrase."""

import os
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from soulkeep.api.moving import adopt_home
from soulkeep.api.opening import Part, operation
from soulkeep.errors import SoulError
from soulkeep.home import Home
from soulkeep.privacy import protection
from soulkeep.privacy.protection import Protection as ProtectionChange

__all__ = ["ProtectionChange"]


@dataclass(frozen=True)
class ProtectionStatus:
    protected: bool
    keyring: bool  # whether it holds the passphrase
    can_lock: bool  # whether the store would stay shut after `lock`
    key_file: Path


def status(home: Home) -> ProtectionStatus:
    keyring = bool(home.config["keyring"])
    can_lock = bool(home.given_passphrase) and not (keyring or os.environ.get("SOUL_PASSWORD"))
    return ProtectionStatus(
        protection.is_protected(home), keyring, can_lock, home.store_path.with_suffix(".key")
    )


def protect(home: Home, passphrase: str | Callable[[], str]) -> ProtectionChange:
    """Encrypt the store. A callable `passphrase` is asked only if the store has none yet."""
    if callable(passphrase):
        passphrase = (home.passphrase() or "") if protection.is_protected(home) else passphrase()
    return protection.protect(home, passphrase)


def change_passphrase(home: Home, new: str | Callable[[], str]) -> ProtectionChange:
    """Change the passphrase and the key. A callable `new` is asked once the old one has worked."""
    try:
        _ = home.db
    except SoulError as error:
        if error.key != "core.wrong_passphrase" or callable(new):
            raise
        home.use_passphrase(new, None)  # a run that was killed may already have changed it
    return protection.change_passphrase(home, new() if callable(new) else new)


def unlock(home: Home, passphrase: str) -> None:
    """Use this passphrase from now on, if it opens the store."""
    before = home.given_passphrase, home.page_key
    home.use_passphrase(passphrase, None)
    try:
        _ = home.db
    except SoulError:
        home.use_passphrase(*before)
        raise
    adopt_home(home)


def lock(home: Home) -> None:
    """Drop the passphrase and the key that this `Soul` holds."""
    home.use_passphrase(None, None)


class Protection(Part):
    status = operation(status, adopt=False)
    protect = operation(protect)
    unprotect = operation(protection.unprotect)
    change_passphrase = operation(change_passphrase)
    use_keyring = operation(protection.use_keyring)
    unlock = operation(unlock, adopt=False)
    lock = operation(lock, adopt=False)
