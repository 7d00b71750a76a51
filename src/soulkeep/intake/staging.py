"""A bundle's messages, held outside the store until all of it has been read and every question answered.

So a refused file changes nothing, memory stays flat, and other processes wait only for the write.
"""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from datetime import UTC, datetime
from hashlib import blake2b
from itertools import islice
from typing import Any, NamedTuple

from soulkeep.errors import SoulError
from soulkeep.home import Home
from soulkeep.intake.copies import without_copies
from soulkeep.intake.misreads import Misreads
from soulkeep.intake.turns import Retracted, screen
from soulkeep.nlp.names import pseudonym
from soulkeep.nlp.secrets import mask_secrets
from soulkeep.sources import (
    ASSISTANT,
    Chat,
    Checkpoint,
    Dropped,
    Message,
    Owner,
    Problem,
    Record,
    Source,
    limits,
)
from soulkeep.sources.cleaning import clean
from soulkeep.sources.times import instant_of
from soulkeep.store.markers import Markers, minute_of
from soulkeep.store.staging import StagedRows

CONTENT_BYTES = 10

_BATCH_ROWS = 2000
_BATCH_CHARACTERS = 4 * limits.MEGABYTE
_IN_MEMORY_BYTES = 24 * limits.MEGABYTE


class Row(NamedTuple):
    content: bytes  # a hash of what makes it this message
    identified: bool  # by an id, so that a second copy is no repeat
    shared: bool  # the same message in whichever chat it turns up
    retracted: bool
    person: int
    part: str
    source_id: str | None
    scripted: bool
    time: str | None
    instant: int | None
    day: str | None
    hour: int | None
    text: str
    follows: str | None
    number: int


@dataclass(eq=False)
class Person:
    number: int
    name: str  # the latest
    id: str | None
    mine: bool | None
    in_host: bool
    names: set[str] = field(default_factory=set)
    messages: int = 0
    last_seen: int = 0

    @property
    def is_assistant(self) -> bool:
        return self.name == ASSISTANT and self.id is None


@dataclass(slots=True, eq=False)
class StagedChat:
    number: int
    chat: Chat
    reader: str
    origin: str
    people: set[int] = field(default_factory=set)
    last_instant: int | None = None
    has_ids: bool = False
    file: str = ""  # as it is shown
    date_order: str | None = None  # where the file left that open
    owners: set[int] = field(default_factory=set)  # of `people`
    me: list[str] | None = None  # their names or ids, if these are to be stored


def digest(*parts: object, size: int = CONTENT_BYTES) -> bytes:
    return blake2b("\0".join(map(str, parts)).encode(errors="replace"), digest_size=size).digest()


class Stage:
    def __init__(self, home: Home, size: int, *, scripted: bool, oldest_day: str = "") -> None:
        self.chats: dict[Chat, StagedChat] = {}
        self.people: list[Person] = []
        self.read: Counter[str] = Counter()  # by reader
        self.dropped: Counter[str] = Counter()
        self.problems: list[SoulError] = []
        self.checkpoints: dict[str, str] = {}
        self.owner_ids: set[str] = set()
        self.other_files = 0
        self.misreads = Misreads(home.db)
        self._home = home
        self._oldest_day = oldest_day
        self._count = 0
        self._keeps_scripted = scripted
        self.markers = Markers(home.db)
        self._people: dict[tuple[object, ...], Person] = {}
        self._pending: list[tuple[Any, ...]] = []
        self._pending_characters = 0
        self._rows = StagedRows(Row._fields, None if size < _IN_MEMORY_BYTES else home.folder)

    def close(self) -> None:
        self._rows.close()

    def take(
        self, records: Iterable[Record], reader: str, source: Source, origin: str, *, in_host: bool
    ) -> None:
        chats_before = len(self.chats)
        records = without_copies(self._home.db, reader, self.misreads.watch(reader, source, records))
        for record in screen(records):
            match record:
                case Message():
                    self._add(record, reader, origin, in_host)
                case Retracted(message):
                    self.dropped["persona"] += 1
                    self._add(message, reader, origin, in_host, retracted=True)
                case Dropped(reason):
                    self.dropped[reason] += 1
                case Problem(error):
                    self.problems.append(error)
                case Owner(sender_id):
                    self.owner_ids.add(sender_id)
                case Checkpoint(key, stamp):
                    self.checkpoints[key] = stamp
        for chat in islice(reversed(self.chats.values()), len(self.chats) - chats_before):
            chat.file, chat.date_order = source.name, source.date_order

    def seal(self) -> None:
        self._flush()
        self._rows.index()

    def drop(self, rows: list[Row], chat: StagedChat, reason: str) -> None:
        self._rows.remove(row.number for row in rows)
        for row in rows:
            self.dropped[reason] += 1
            self.read[chat.reader] -= not row.retracted
            self.people[row.person].messages -= not row.retracted

    def rows(self, chat: StagedChat, start: int = -(2**62)) -> Iterator[Row]:
        """In time order; ties, and messages with no time, keep the file's order."""
        return map(Row._make, self._rows.between(chat.number, start, 2**62))

    def count_between(self, chat: StagedChat, start: int, end: int) -> int:
        return self._rows.count_between(chat.number, start, end)

    def span(self, chat: StagedChat) -> tuple[int, int]:
        return self._rows.span(chat.number)

    def _add(
        self, message: Message, reader: str, origin: str, in_host: bool, retracted: bool = False
    ) -> None:
        if len(message.text) > limits.MESSAGE_CHARACTERS:
            self.dropped["too_long"] += 1
            self.problems.append(SoulError("sources.too_long", path=origin, limit=limits.MESSAGE_CHARACTERS))
            return
        typed = clean(message.text)
        if not typed or (message.scripted and not self._keeps_scripted):
            self.dropped["scripted" if typed else "empty"] += message.speaker != ASSISTANT or not typed
            return
        text = mask_secrets(typed)
        time, instant, day, hour = self._times(message.time)
        if self.markers and self._was_forgotten_in_another_form(message, typed, text, time, instant):
            self.dropped["forgotten"] += 1
            return
        if day and day < self._oldest_day:
            self.dropped["expired"] += 1
            return
        chat = self.chats.get(message.chat)
        if chat is None:
            chat = self.chats[message.chat] = StagedChat(len(self.chats), message.chat, reader, origin)
        if instant is not None:
            chat.last_instant = instant
        person = self._person(message, in_host, instant or 0)
        chat.people.add(person.number)
        chat.has_ids |= message.id is not None
        if not retracted:
            person.messages += 1
            self.read[reader] += 1
        self._count += 1
        self._pending.append(
            (
                chat.number,
                chat.last_instant or 0,
                _content(message, typed, time),
                bool(message.id or message.identity),
                bool(message.identity),
                retracted,
                person.number,
                clean(message.part),
                message.id and clean(message.id),
                message.scripted,
                time,
                instant,
                day,
                hour,
                text,
                message.follows,
                self._count,
            )
        )
        self._pending_characters += len(text)
        if len(self._pending) >= _BATCH_ROWS or self._pending_characters > _BATCH_CHARACTERS:
            self._flush()

    def _was_forgotten_in_another_form(
        self, message: Message, typed: str, text: str, time: str | None, instant: int | None
    ) -> bool:
        """Earlier releases masked less, and left in words that are now cut out."""
        uncut = [mask_secrets(clean(message.uncut))] if message.uncut else []
        return any(self.markers.blocks_as_format_8_did(form, time) for form in {text, typed, *uncut}) or any(
            self.markers.was_said_at(form, minute_of(instant), pseudonym(message.speaker)) for form in uncut
        )

    def _times(self, moment: datetime | None) -> tuple[str | None, int | None, str | None, int | None]:
        if moment is None:
            return None, None, None, None
        local = moment
        if moment.tzinfo:
            try:
                local, moment = moment.astimezone(self._home.zone), moment.astimezone(UTC)
            except OverflowError:  # year 1 or 9999: an app's way to say that it has no time
                return None, None, None, None

        return moment.isoformat("T", "seconds"), instant_of(moment), local.date().isoformat(), local.hour

    def _person(self, message: Message, in_host: bool, instant: int) -> Person:
        key = (message.sender_id, None if message.sender_id else message.speaker, message.mine)
        person = self._people.get(key)
        if person is None:
            sender_id = message.sender_id and clean(message.sender_id)
            person = Person(
                len(self.people), clean(message.speaker), sender_id or None, message.mine, in_host
            )
            self.people.append(person)
            self._people[key] = person
        if message.speaker != person.name and instant >= person.last_seen:
            person.name = clean(message.speaker) or person.name
        person.names.add(message.speaker)
        person.last_seen = max(person.last_seen, instant)
        return person

    def _flush(self) -> None:
        self._rows.add(self._pending)
        self._pending, self._pending_characters = [], 0


def _content(message: Message, text: str, time: str | None) -> bytes:
    if message.identity:
        return digest(message.identity)
    if message.id and message.chat.key:
        return digest(message.id, time or text)
    if time and not message.chat.key:
        return digest(message.id, time, text)  # not the name: contacts are renamed between exports
    return digest(message.id, time, text, message.sender_id or message.speaker)
