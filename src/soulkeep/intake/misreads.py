"""Stored messages that an earlier reading of a file got wrong. Reading it again replaces them."""

import html
import re
from collections.abc import Iterable, Iterator
from functools import cached_property
from pathlib import PureWindowsPath

from soulkeep.nlp.secrets import mask_secrets
from soulkeep.sources import Dropped, Message, Record, Source
from soulkeep.sources.cleaning import clean, readable_name
from soulkeep.sources.times import instant_of
from soulkeep.store import Store, corrections
from soulkeep.store.chats import Chat, select
from soulkeep.store.corrections import Stored

# These readers go by a file's general shape, so they may have taken one that now has its own reader.
_LENIENT = ("plain", "csv", "transcript", "text", "wechat-text")
_OPENING_MESSAGES = 20
_DAY = 24 * 3600  # wall time and UTC differ by less
_WORD = re.compile(r"\w+")
_JSON_ESCAPE = re.compile(r"\\u([0-9a-fA-F]{4})|\\[nrt]")


class Misreads:
    def __init__(self, db: Store) -> None:
        self.message_ids: set[int] = set()
        self._db = db
        self._readers_used = corrections.sources(db)

    def watch(self, reader: str, source: Source, records: Iterable[Record]) -> Iterator[Record]:
        """Pass a file's records on, and note the stored messages that they overrule."""
        opening: list[str] = []
        span: list[int] = []
        all_timed = True
        for record in records:
            if isinstance(record, Message):
                if len(opening) < _OPENING_MESSAGES:
                    opening.append(mask_secrets(clean(record.text)).partition("\n")[0])
                all_timed &= record.time is not None
                if record.time and self._readers_used:
                    instant = instant_of(record.time)
                    span = [min([instant, *span]), max([instant, *span])]
                if record.uncut and clean(record.uncut) != clean(record.text):
                    self._overrule(reader, record)
            elif isinstance(record, Dropped) and record.message:
                self._overrule(reader, record.message)
            yield record
        if reader != "text":
            self._overrule_other_readers(reader, source, opening, span if all_timed else [])

    def _overrule(self, reader: str, message: Message) -> None:
        """The reader now cuts or drops these words, so a stored message that is all of them is wrong."""
        if message.time and reader in self._readers_used:
            instant = instant_of(message.time)
            if found := corrections.messages_between(self._db, [reader], instant, instant):
                whole = mask_secrets(clean(message.uncut or message.text))
                self.message_ids.update(stored.id for stored in found if stored.text == whole)

    def _overrule_other_readers(
        self, reader: str, source: Source, opening: list[str], span: list[int]
    ) -> None:
        """Find what another reader made of this file, or what this one stored without its times."""
        path = readable_name(source.name)
        for origin, chats in self._lenient_chats.get(PureWindowsPath(path).name, {}).items():
            suspects = [
                stored
                for chat in chats
                if chat.source != reader or span
                for stored in corrections.messages_of(self._db, chat.number, untimed=chat.source == reader)
                if not span or stored.instant is None or span[0] - _DAY <= stored.instant <= span[1] + _DAY
            ]
            is_same_file = bool(source.path or source.members) and origin == path
            if suspects and (_open_alike(opening, suspects) if opening else is_same_file):
                self.message_ids.update(_found_in(source, suspects))

    @cached_property
    def _lenient_chats(self) -> dict[str, dict[str, list[Chat]]]:
        """By their file's name, and then its whole path."""
        found: dict[str, dict[str, list[Chat]]] = {}
        for chat in select(self._db, source=_LENIENT):
            if (origin := chat.origin) is not None:
                found.setdefault(PureWindowsPath(origin).name, {}).setdefault(origin, []).append(chat)
        return found


def _open_alike(opening: list[str], suspects: list[Stored]) -> bool:
    """Many files share a name, so the stored messages must hold most of what this one opens with."""
    everything = html.unescape("\n".join(stored.text for stored in suspects))
    shared = sum(len(line) for line in set(opening) if line in everything)
    return 2 * shared > min(sum(map(len, set(opening))), len(everything))


def _found_in(source: Source, suspects: list[Stored]) -> Iterator[int]:
    """The messages whose words are in the file. The others came from an earlier file of that name."""
    missing = {word for stored in suspects for word in _WORD.findall(stored.text)}
    missing.discard("secret")  # what masking left
    for line in source.lines(errors="replace"):
        unescaped = _JSON_ESCAPE.sub(lambda found: chr(int(found[1], 16)) if found[1] else " ", line)
        missing.difference_update(_WORD.findall(line), _WORD.findall(unescaped))
    return (stored.id for stored in suspects if missing.isdisjoint(_WORD.findall(stored.text)))
