"""soul-archive's files, plain or in its AES-256-GCM format."""

import base64
import binascii
import json
import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

from soulkeep.compat import layout
from soulkeep.config import Config, parse_config
from soulkeep.errors import SoulError
from soulkeep.jsontext import object_in
from soulkeep.store.keys import derive_key, seal, unseal
from soulkeep.store.masking import masked_within

Content = dict[str, Any] | list[dict[str, Any]]
VERIFY_TEXT = "soul-archive-verify"

_MARK = b"SOUL"
_ENCODED_MARK = base64.b64encode(_MARK)[:5]


def is_sealed(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(len(_ENCODED_MARK)).startswith((_MARK, _ENCODED_MARK))


class Reader:
    """Reads one archive. The passphrase is asked for at the first sealed file."""

    def __init__(self, folder: Path, passphrase: Callable[[], str | None], *, masked: bool = True) -> None:
        self.folder = folder
        self._masked = masked
        self.config = Config(folder / layout.CONFIG)
        self.passphrase: str | None = None
        self._ask = passphrase
        self._key: bytes | None = None

    def document(self, name: str) -> dict[str, Any]:
        path = self.folder / name
        content = path.read_bytes() if path.is_file() else b""
        return self._parsed(path, content) if content.strip() else {}

    def records(self, name: str) -> list[dict[str, Any]]:
        path = self.folder / name
        content = path.read_bytes() if path.is_file() else b""
        lines = (
            content.decode(json.detect_encoding(content), errors="replace").replace("\r", "\n").split("\n")
        )
        found = []
        for line in (line.strip().encode() for line in lines if line.strip()):
            try:
                found.append(
                    self._parsed(path, base64.b64decode(line) if line.startswith(_ENCODED_MARK) else line)
                )
            except binascii.Error:
                raise SoulError("safety.damaged_original", path=path) from None
        return found

    def encoded(self, name: str, content: Content) -> bytes:
        """New bytes for one of its files, sealed if the file is."""
        return _encoded(name, content, self._unlock() if is_sealed(self.folder / name) else None)

    def _parsed(self, path: Path, content: bytes) -> dict[str, Any]:
        if content.startswith(_MARK):
            content = unseal(self._unlock(), content[len(_MARK) :]) or b""
        # People edit these by hand too.
        found = object_in(path, lambda: parse_config(content), "safety.damaged_original")
        return dict(masked_within(found)) if self._masked else found

    def _unlock(self) -> bytes:
        if self._key is None:
            try:
                salt = base64.b64decode(self.config.raw["encryption_salt"])
                proof = base64.b64decode(self.config.raw.get("encryption_verify") or "")
            except (KeyError, TypeError, ValueError):
                raise SoulError("safety.no_salt", path=self.config.path) from None
            if not (passphrase := self._ask()):
                raise SoulError("safety.locked_file", path=self.folder)
            verify = self.folder / layout.VERIFY
            if verify.is_file() and is_sealed(verify):
                proof = verify.read_bytes()[len(_MARK) :]
            key = derive_key(passphrase, salt)
            if proof and unseal(key, proof) is None:
                raise SoulError("safety.wrong_for_original", path=self.folder)
            self._key, self.passphrase = key, passphrase
        return self._key


class Sealer:
    """Turns documents and records into a file's bytes. With no passphrase they stay plain."""

    def __init__(self, passphrase: str | None) -> None:
        self._salt = os.urandom(16)
        self._key = derive_key(passphrase, self._salt) if passphrase else None

    def config_fields(self) -> dict[str, Any]:
        if self._key is None:
            return {"encryption": False}
        return {
            "encryption": True,
            "encryption_algorithm": "AES-256-GCM",
            "encryption_key_derivation": "PBKDF2-SHA256",
            "encryption_salt": base64.b64encode(self._salt).decode(),
            "encryption_verify": base64.b64encode(seal(self._key, VERIFY_TEXT.encode())).decode(),
        }

    def encoded(self, name: str, content: Content) -> bytes:
        return _encoded(name, content, None if layout.is_never_sealed(name) else self._key)


def _encoded(name: str, content: Content, key: bytes | None) -> bytes:
    if isinstance(content, dict):
        text = json.dumps(content, ensure_ascii=False, indent=None if name == layout.VERIFY else 2).encode()
        return _MARK + seal(key, text) if key else text
    lines = [json.dumps(record, ensure_ascii=False).encode() for record in content]
    return b"".join((base64.b64encode(_MARK + seal(key, line)) if key else line) + b"\n" for line in lines)
