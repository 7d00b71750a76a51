"""Character cards, V1 to V3, as JSON or inside a PNG. They hold no messages, so they are only recognised."""

import struct
from collections.abc import Iterator

from soulkeep.sources import Record, Source

TITLE = "Character card"
PRIORITY = 55

PNG = b"\x89PNG\r\n\x1a\n"

_TEXT_CHUNKS = (b"tEXt", b"zTXt", b"iTXt")
_KEYWORDS = (b"ccv3\0", b"chara\0")


def recognises(source: Source) -> bool:
    if source.magic.startswith(PNG):
        return _picture_holds_a_card(source)
    return (source.has_keys("spec") and '"chara_card_v' in source.head) or source.has_keys(
        "name", "first_mes"
    )


def read(source: Source) -> Iterator[Record]:
    raise source.error("card")


def _picture_holds_a_card(source: Source) -> bool:
    with source.open() as picture:
        picture.read(len(PNG))
        while len(header := picture.read(8)) == 8:
            length, kind = struct.unpack(">I4s", header)
            start = picture.read(min(length, 6))
            if kind in _TEXT_CHUNKS and start.lower().startswith(_KEYWORDS):
                return True
            picture.seek(length - len(start) + 4, 1)  # past the rest, and the checksum
    return False
