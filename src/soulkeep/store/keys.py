"""The store's random page key, wrapped under the passphrase."""

import base64
import hashlib
import json
import os
from contextlib import closing
from pathlib import Path

import apsw

from soulkeep.errors import SoulError
from soulkeep.store.database import connect

ITERATIONS = 600_000
KEY_BYTES = 32
_NONCE_BYTES = 12
_KEYRING_SERVICE = "soulkeep"


def key_path(store_path: Path) -> Path:
    return store_path.with_suffix(".key")


def derive_key(passphrase: str, salt: bytes, iterations: int = ITERATIONS) -> bytes:
    return hashlib.pbkdf2_hmac("sha256", passphrase.encode(errors="surrogateescape"), salt, iterations)


def seal(key: bytes, content: bytes) -> bytes:
    """AES-256-GCM: nonce, ciphertext, tag."""
    from cryptography.hazmat.primitives.ciphers.aead import AESGCM

    nonce = os.urandom(_NONCE_BYTES)
    return nonce + AESGCM(key).encrypt(nonce, content, None)


def unseal(key: bytes, sealed: bytes) -> bytes | None:
    """The content, or None if the key is wrong or a byte has changed."""
    from cryptography.exceptions import InvalidTag
    from cryptography.hazmat.primitives.ciphers.aead import AESGCM

    try:
        return AESGCM(key).decrypt(sealed[:_NONCE_BYTES], sealed[_NONCE_BYTES:], None)
    except (InvalidTag, ValueError):
        return None


def wrap_key(page_key: bytes, passphrase: str) -> str:
    """The contents of a key file."""
    salt = os.urandom(16)
    wrapped = seal(derive_key(passphrase, salt), page_key)
    fields = {
        "format": 1,
        "derivation": "PBKDF2-HMAC-SHA256",
        "iterations": ITERATIONS,
        "salt": base64.b64encode(salt).decode(),
        "key": base64.b64encode(wrapped).decode(),
    }
    return json.dumps(fields, indent=2) + "\n"


def unwrap_key(path: Path, passphrase: str, content: bytes | None = None) -> bytes:
    """The page key in the key file at `path`, or in `content` that was read from there."""
    try:
        fields = json.loads(path.read_bytes() if content is None else content)
        salt, wrapped = base64.b64decode(fields["salt"]), base64.b64decode(fields["key"])
        key = derive_key(passphrase, salt, min(int(fields["iterations"]), 100 * ITERATIONS))
    except (ValueError, KeyError, TypeError):
        raise SoulError("core.damaged_key", path=path) from None
    page_key = unseal(key, wrapped)
    if page_key is None:
        raise SoulError("core.wrong_passphrase")
    return page_key


def opens(store_path: Path, page_key: bytes) -> bool:
    with closing(connect(store_path, page_key)) as connection:
        try:
            connection.pragma("user_version")
        except apsw.NotADBError:
            return False
    return True


def key_for(store_path: Path, unwrapped: bytes) -> bytes:
    """While the key is being changed, the key file holds the new one and then the old one."""
    new, old = unwrapped[:KEY_BYTES], unwrapped[KEY_BYTES:]
    return old if old and opens(store_path, old) else new


def remembered_passphrase(home: Path) -> str | None:
    import keyring

    try:
        return keyring.get_password(_KEYRING_SERVICE, str(home))
    except keyring.errors.KeyringError:
        return None


def remember_passphrase(home: Path, passphrase: str | None) -> None:
    """Keep the passphrase in the system keyring; None takes it out."""
    import keyring

    try:
        if passphrase is not None:
            keyring.set_password(_KEYRING_SERVICE, str(home), passphrase)
        elif keyring.get_password(_KEYRING_SERVICE, str(home)) is not None:
            keyring.delete_password(_KEYRING_SERVICE, str(home))
    except keyring.errors.KeyringError:
        raise SoulError("core.no_keyring") from None
