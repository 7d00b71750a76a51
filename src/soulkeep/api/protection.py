"""Encrypting the store, and holding its passphrase."""

import os
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from soulkeep.api.moving import adopt_home
from soulkeep.api.opening import Part, operation
from soulkeep.errors import SoulError
from soulkeep.keep import Keep
from soulkeep.safety import protection
from soulkeep.safety.protection import Protection as ProtectionChange

__all__ = ["ProtectionChange"]


@dataclass(frozen=True)
class ProtectionStatus:
    protected: bool
    keyring: bool  # whether it holds the passphrase
    can_lock: bool  # whether the store would stay shut after `lock`
    key_file: Path


def status(keep: Keep) -> ProtectionStatus:
    keyring = bool(keep.config["keyring"])
    can_lock = bool(keep.given_passphrase) and not (keyring or os.environ.get("SOUL_PASSWORD"))
    return ProtectionStatus(
        protection.is_protected(keep), keyring, can_lock, keep.store_path.with_suffix(".key")
    )


def protect(keep: Keep, passphrase: str | Callable[[], str]) -> ProtectionChange:
    """Encrypt the store. A callable `passphrase` is asked only if the store has none yet."""
    if callable(passphrase):
        passphrase = (keep.passphrase() or "") if protection.is_protected(keep) else passphrase()
    return protection.protect(keep, passphrase)


def change_passphrase(keep: Keep, new: str | Callable[[], str]) -> ProtectionChange:
    """Change the passphrase and the key. A callable `new` is asked once the old one has worked."""
    try:
        _ = keep.db
    except SoulError as error:
        if error.key != "core.wrong_passphrase" or callable(new):
            raise
        keep.use_passphrase(new, None)  # a run that was killed may already have changed it
    return protection.change_passphrase(keep, new() if callable(new) else new)


def unlock(keep: Keep, passphrase: str) -> None:
    """Use this passphrase from now on, if it opens the store."""
    before = keep.given_passphrase, keep.page_key
    keep.use_passphrase(passphrase, None)
    try:
        _ = keep.db
    except SoulError:
        keep.use_passphrase(*before)
        raise
    adopt_home(keep)


def lock(keep: Keep) -> None:
    """Drop the passphrase and the key that this `Soul` holds."""
    keep.use_passphrase(None, None)


class Protection(Part):
    status = operation(status, adopt=False)
    protect = operation(protect)
    unprotect = operation(protection.unprotect)
    change_passphrase = operation(change_passphrase)
    use_keyring = operation(protection.use_keyring)
    unlock = operation(unlock, adopt=False)
    lock = operation(lock, adopt=False)
