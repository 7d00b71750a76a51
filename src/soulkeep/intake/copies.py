"""Files that repeat a host's transcripts, such as its prompt history. The transcript always wins."""

from collections.abc import Iterable, Iterator, Mapping

from soulkeep.nlp.secrets import mask_secrets
from soulkeep.sources import Dropped, Message, Record
from soulkeep.sources.cleaning import clean
from soulkeep.sources.records import SESSION_READ, UNNAMED_SESSION
from soulkeep.sources.registry import installed
from soulkeep.sources.times import instant_of
from soulkeep.store import Store, corrections

_CLOCK_SECONDS = 10  # the two files are stamped separately
_QUEUE_SECONDS = 600  # a prompt that is typed ahead reaches the transcript later


def _originals(reader: str) -> tuple[str, ...]:
    return tuple(getattr(installed().readers[reader], "COPY_OF", ()))


class _Transcripts:
    """What has been read from some hosts' own transcripts."""

    def __init__(self, db: Store, readers: tuple[str, ...], checkpoints: Mapping[str, str]) -> None:
        self._db = db
        self._readers = readers
        self._read_until = corrections.sessions_stored(db, readers)
        # Checkpoints also cover what was read and left out, such as a conversation with a persona.
        for key, stamp in (*corrections.checkpoints(db, SESSION_READ), *checkpoints.items()):
            if key.startswith(SESSION_READ):
                session = key.removeprefix(SESSION_READ)
                self._read_until[session] = max(int(stamp), self._read_until.get(session, 0))

    def hold(self, session: str | None, instant: int | None, text: str) -> bool:
        if not self._read_until or instant is None:
            return False
        if instant <= self._read_until.get(session or "", 0):
            return True
        # Another session's prompt is the same one only if this copy could not name its own.
        is_unnamed = not session or session.startswith(UNNAMED_SESSION)
        if not is_unnamed and session not in self._read_until:
            return False
        end = instant + (_QUEUE_SECONDS if is_unnamed else 0)
        return any(
            stored.text.split() == text.split()
            or (abs((stored.instant or 0) - instant) <= _CLOCK_SECONDS and _is_part(text, stored.text))
            for stored in corrections.messages_between(self._db, self._readers, instant - _CLOCK_SECONDS, end)
        )


def _is_part(copy: str, original: str) -> bool:
    """A history leaves out what was pasted."""
    words = iter(original.split())
    return all(word in words for word in copy.split())


def without_copies(db: Store, reader: str, records: Iterable[Record]) -> Iterator[Record]:
    if not _originals(reader):
        yield from records
        return
    transcripts = _Transcripts(db, _originals(reader), {})
    for record in records:
        is_copy = isinstance(record, Message) and transcripts.hold(
            record.chat.key,
            instant_of(record.time) if record.time else None,
            mask_secrets(clean(record.text)),
        )
        yield Dropped("copy", prompt=True) if is_copy else record


def stored_copies(
    db: Store, reader: str, session: str, span: tuple[int, int], checkpoints: Mapping[str, str]
) -> list[int]:
    """The ids of the stored copies of a session whose transcript has just been written."""
    found = []
    for copier in installed().readers:
        if reader in _originals(copier):
            start, end = span[0] - _QUEUE_SECONDS, span[1] + _CLOCK_SECONDS
            if near := corrections.copies_near(db, copier, session, UNNAMED_SESSION, start, end):
                transcripts = _Transcripts(db, (reader,), checkpoints)
                found += [copy.id for key, copy in near if transcripts.hold(key, copy.instant, copy.text)]
    return found
