"""Text chunks in a PNG file, where character cards are kept."""

import struct
import zlib
from collections.abc import Iterator

SIGNATURE = b"\x89PNG\r\n\x1a\n"
_TEXT = (b"tEXt", b"zTXt", b"iTXt")
_LARGEST_TEXT = 20_000_000
_WIDTH, _HEIGHT = 400, 600


def chunks(content: bytes) -> Iterator[tuple[bytes, bytes]]:
    """Raises ValueError if the file is not a whole PNG."""
    at, kind = len(SIGNATURE), b""
    while kind != b"IEND":
        size = int.from_bytes(content[at : at + 4])
        if not content.startswith(SIGNATURE) or at + size + 12 > len(content):
            raise ValueError("PNG")
        kind = content[at + 4 : at + 8]
        yield kind, content[at + 8 : at + 8 + size]
        at += size + 12


def texts(content: bytes) -> dict[bytes, bytes]:
    found = {}
    for kind, data in chunks(content):
        if kind in _TEXT:
            keyword, _, text = data.partition(b"\0")
            packed = kind == b"zTXt" or (kind == b"iTXt" and text[:1] == b"\1")
            text = text[1:] if kind == b"zTXt" else text[2:].split(b"\0", 2)[-1] if kind == b"iTXt" else text
            found[keyword.lower()] = zlib.decompressobj().decompress(text, _LARGEST_TEXT) if packed else text
    return found


def with_texts(picture: bytes, added: dict[bytes, bytes]) -> bytes:
    """The picture with these texts in place of its own, and without its camera data."""
    kept = [chunk for chunk in chunks(picture) if chunk[0] not in (*_TEXT, b"eXIf")]
    return _written([*kept[:-1], *((b"tEXt", key + b"\0" + text) for key, text in added.items()), kept[-1]])


def plain_picture(seed: str) -> bytes:
    """One muted colour, chosen by the seed."""
    colour = bytes(96 + byte % 96 for byte in zlib.crc32(seed.encode()).to_bytes(4)[:3])
    header = struct.pack(">IIBBBBB", _WIDTH, _HEIGHT, 8, 2, 0, 0, 0)
    return _written(
        [(b"IHDR", header), (b"IDAT", zlib.compress((b"\0" + colour * _WIDTH) * _HEIGHT)), (b"IEND", b"")]
    )


def _written(parts: list[tuple[bytes, bytes]]) -> bytes:
    return SIGNATURE + b"".join(
        len(data).to_bytes(4) + kind + data + zlib.crc32(kind + data).to_bytes(4) for kind, data in parts
    )
