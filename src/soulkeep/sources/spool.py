"""A stream that can be read only once, kept in a temporary file so that readers can go over it again."""

import io
import os
import weakref
from tempfile import TemporaryFile
from typing import IO, Any

from soulkeep.errors import SoulError
from soulkeep.sources import limits

_BLOCK = 16  # bytes, of AES


class Spool:
    """The file is encrypted under a key that stays in memory, since the store may be protected."""

    def __init__(self, stream: IO[bytes], name: str) -> None:
        self._key = os.urandom(32)
        self._file = TemporaryFile()  # noqa: SIM115
        weakref.finalize(self, self._file.close)
        self._size = 0
        try:
            while block := stream.read(limits.MEGABYTE):
                if self._size + len(block) > limits.UNPACKED_BYTES:
                    raise SoulError("sources.stream_too_large", path=name, limit=limits.UNPACKED_GIGABYTES)
                self._size += self._file.write(self._crypt(block, self._size))
            self._file.flush()
        except OSError as error:
            raise SoulError("sources.no_room", path=name, cause=error.strerror or error) from None

    def __len__(self) -> int:
        return self._size

    def open(self) -> IO[bytes]:
        return io.BufferedReader(_Cursor(self), 65536)

    def read_at(self, position: int, count: int) -> bytes:
        self._file.seek(position)
        return self._crypt(self._file.read(count), position)

    def _crypt(self, data: bytes, position: int) -> bytes:
        from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes

        counter, offset = divmod(position, _BLOCK)
        cipher = Cipher(algorithms.AES(self._key), modes.CTR(counter.to_bytes(_BLOCK)))
        return cipher.encryptor().update(bytes(offset) + data)[offset:]


class _Cursor(io.RawIOBase):
    def __init__(self, spool: Spool) -> None:
        self._spool = spool
        self._position = 0

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        self._position = max(0, offset + (0, self._position, len(self._spool))[whence])
        return self._position

    def readinto(self, buffer: Any) -> int:
        block = self._spool.read_at(self._position, len(buffer))
        buffer[: len(block)] = block
        self._position += len(block)
        return len(block)
