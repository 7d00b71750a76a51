"""Markers of what was forgotten. They recognise it when it comes back, and do not hold its words."""

import hashlib
import os
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from soulkeep.nlp.names import pseudonym
from soulkeep.store import messages
from soulkeep.store.chats import source_id, swapped
from soulkeep.store.database import Store

SALT_SETTING = "marker_salt"
DISTINCTIVE_BYTES = 20  # a text this long is seldom said twice by chance


class Said(NamedTuple):
    """What a message is known by in any export. Seconds are left out, as some exports have none."""

    chat: str
    speaker: str
    text: str
    minute: int | None


def minute_of(instant: int | None) -> int | None:
    return None if instant is None else instant // 60


def stored_messages(db: Store) -> Iterator[tuple[int, str | None, Said, bool]]:
    """Each message's number and time, what it is known by, and whether its date could be read two ways."""
    sql = f"SELECT m.id, time, source, key, speaker, text, instant, date_order {messages.FROM}"
    for number, time, reader, key, speaker, text, instant, order in db.execute(sql):
        yield number, time, Said(source_id(reader, key), speaker, text, minute_of(instant)), bool(order)


class Markers:
    def __init__(self, db: Store) -> None:
        self._db = db
        self._known = set(db.column("SELECT marker FROM markers"))
        self._salts = [bytes.fromhex(salt) for salt in db.get(SALT_SETTING, [])]

    def __bool__(self) -> bool:
        return bool(self._known)

    def add_texts(self, texts: Iterable[str]) -> None:
        """For anything but messages: names, claims, memories."""
        self._add(_form("text", text) for text in texts)

    def add_message(self, said: Said, *, either_order: bool = False) -> None:
        minutes = {said.minute}
        if either_order and said.minute is not None:
            minutes.add(swapped(said.minute * 60) // 60)
        forms = [_form("said", said.text)]
        for minute in minutes:
            places = (said.chat, pseudonym(said.speaker), "")
            forms += [_form("said", said.text, place, minute) for place in places]
        if len(said.text.encode()) >= DISTINCTIVE_BYTES:  # for a copy that has lost its times
            forms.append(_form("said", said.text, pseudonym(said.speaker), None))
        self._add(forms)

    def holds(self, text: str) -> bool:
        return bool(self._known) and (self._has(_form("text", text)) or self._has(_content(text)))

    def was_said(self, text: str) -> bool:
        """Whether any forgotten message had these words."""
        return bool(self._known) and self._has(_form("said", text))

    def was_said_at(self, text: str, minute: int | None, place: str = "") -> bool:
        """`place` is a source's id, or a speaker's pseudonym."""
        return self._has(_form("said", text, place, minute))

    def blocks_as_format_8_did(self, text: str, time: str | None) -> bool:
        """Its markers knew no speaker and no chat, and a hash cannot be told more."""
        if not self._known:
            return False
        content, when = _content(text), f"{time[:7]} {time[14:19]}" if time else ""
        return self._has(content) or self._has(content + b"\0" + when.encode())

    def copy_into(self, other: Store) -> None:
        """Teach another store, such as an older backup, what this one has forgotten."""
        salts = [*other.get(SALT_SETTING, []), *(salt.hex() for salt in self._salts)]
        other.set(SALT_SETTING, list(dict.fromkeys(salts)) or None)
        other.executemany("INSERT OR IGNORE INTO markers VALUES (?)", ((marker,) for marker in self._known))

    def _has(self, form: bytes) -> bool:
        return any(_marker(salt, form) in self._known for salt in self._salts)

    def _add(self, forms: Iterable[bytes]) -> None:
        for form in forms:
            if not self._salts:
                self._salts = [os.urandom(16)]
                self._db.set(SALT_SETTING, [self._salts[0].hex()])
            self._known.add(marker := _marker(self._salts[0], form))
            self._db.execute("INSERT OR IGNORE INTO markers VALUES (?)", (marker,))


def claim_marker(key: str, value: str) -> str:
    """The text under which a forgotten claim is marked."""
    return f"\0{key}\0{value}"


def _content(text: str) -> bytes:
    return " ".join(text.casefold().split()).encode(errors="replace")


def _form(kind: str, text: str, *context: object) -> bytes:
    return f"\1{kind}{context}\1".encode() + _content(text)


def _marker(salt: bytes, content: bytes) -> bytes:
    return hashlib.blake2b(content, key=salt, digest_size=12).digest()
