"""What the hosts have in common: their log files, their databases, and what counts as a turn."""

import io
import shutil
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, closing, contextmanager
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO, Any

import apsw

from soulkeep.sources import ASSISTANT, Checkpoint, Dropped, Message, Problem, Record, Source, limits
from soulkeep.sources.cleaning import notice, pattern
from soulkeep.sources.jsonstream import Json, json_rows
from soulkeep.sources.records import SESSION_READ, Stop
from soulkeep.sources.times import instant_of

ZSTANDARD = b"\x28\xb5\x2f\xfd"

_SQLITE = b"SQLite format 3\0"
_WAL_VERSION = slice(18, 19)
_BUSY_MILLISECONDS = 10_000


def named_folder(environment: Mapping[str, str], variable: str, default: Path) -> list[Path]:
    return [Path(environment[variable]).expanduser() if environment.get(variable) else default]


def files(folder: Path, *globs: str) -> list[Path]:
    return [file for glob in globs for file in sorted(folder.glob(glob)) if not file.is_dir()]


def prompt(host: str, message: Message) -> Record:
    """The message, unless it is a command or the host wrote it."""
    text = message.text.strip()
    reason = notice(host, text) or ("command" if pattern("hosts", "command").match(text) else None)
    return Dropped(reason, prompt=True, message=message) if reason else message


def typed_prompt(host: str, message: Message) -> Record:
    """Like `prompt`, less the elements that a host or a plugin puts around what was typed."""
    if isinstance(record := prompt(host, message), Dropped):
        return record
    text, start = pattern("hosts", "pasted").sub("", message.text), 0
    while found := pattern("hosts", "element").match(text, start):
        start = found.end()
    if text[start:] == message.text:
        return message
    message.uncut, message.text = message.uncut or message.text, text[start:]
    return prompt(host, message) if message.text.strip() else Dropped("host", prompt=True, message=message)


def after_request_heading(text: str) -> str:
    """Codex's apps put their context first, and what was typed under a last heading."""
    return pattern("codex", "request").split(text)[-1] if text.lstrip().startswith(("#", "<")) else text


def with_stops(records: Iterable[Record]) -> Iterator[Record]:
    """Mark what the person typed next after refusing a tool or stopping the agent."""
    stop: Stop | None = None
    for record in records:
        if isinstance(record, Dropped) and record.reason in ("refusal", "interruption"):
            if stop and record.reason == "interruption":
                continue  # a host logs one stop in two ways
            stop = "refusal" if record.reason == "refusal" else "interruption"
        elif isinstance(record, Message) and record.speaker != ASSISTANT:
            record.follows, stop = stop, None
        yield record


def with_checkpoint(records: Iterable[Record]) -> Iterator[Record]:
    """Record how far one session was read, so that other files' copies of it can be told."""
    chat, until = None, 0
    for record in records:
        if isinstance(record, Message) and record.time:
            chat, until = record.chat, max(until, instant_of(record.time))
        yield record
    if chat and chat.key:
        yield Checkpoint(f"{SESSION_READ}{chat.key}", str(until))


def session(records: Iterable[Record]) -> Iterator[Record]:
    """Leave out the replies that nobody saw: silent ones, and those in a session where no person spoke."""
    attended = False
    for record in records:
        if isinstance(record, Message) and record.speaker == ASSISTANT and record.mine is False:
            text = record.text.strip()
            if attended and text and not pattern("hosts", "silent").fullmatch(text):
                yield record
            continue
        attended |= isinstance(record, Message) or (isinstance(record, Dropped) and record.reason != "host")
        yield record


def unpacked(source: Source) -> Source:
    """The same file, decompressed as it is read if it is Zstandard."""
    if not source.magic.startswith(ZSTANDARD):
        return source
    import zstandard

    class Unpacking(io.RawIOBase):
        def __init__(self) -> None:
            self._file = source.open()
            self._stream = zstandard.ZstdDecompressor().stream_reader(self._file, read_across_frames=True)

        def readable(self) -> bool:
            return True

        def readinto(self, buffer: Any) -> int:
            try:
                count = self._stream.readinto(buffer)
            except zstandard.ZstdError:
                raise source.error("bad_zip") from None
            if self._stream.tell() > min(limits.UNPACKED_BYTES, limits.most_unpacked(source.size)):
                raise source.unpacks_too_large()
            return count

        def close(self) -> None:
            self._file.close()
            super().close()

    def opener() -> IO[bytes]:
        return io.BufferedReader(Unpacking())

    return replace(source, open=opener, on_progress=None)


def events(source: Source) -> Iterator[Json | Problem]:
    """Hosts write UTF-8, so nobody is asked: a line that cannot be decoded is a damaged line."""
    source = unpacked(source)
    encoding, is_sure = source.likely_encoding
    return json_rows(source, encoding if is_sure else "utf-8")


def is_database(source: Source) -> bool:
    return source.magic.startswith(_SQLITE)


@contextmanager
def database(source: Source) -> Iterator[apsw.Connection]:
    """One consistent, read-only view of a database that its host may be writing to."""
    try:
        with ExitStack() as stack:
            try:
                db = _connect(source.path, source, stack) if source.path else None
            except (apsw.CantOpenError, apsw.ReadOnlyError):
                db = None  # a log in a folder where its index cannot be made
            yield db or _connect(_copy(source, stack), source, stack)
    except apsw.Error as error:
        raise source.error("bad_database", cause=error) from None


def _connect(path: Path, source: Source, stack: ExitStack) -> apsw.Connection:
    # With no log there is no writer, and an ordinary open would leave files in the host's folder.
    at_rest = source.magic[_WAL_VERSION] == b"\2" and not Path(f"{path.resolve()}-wal").exists()
    address = f"{path.resolve().as_uri()}?{'immutable=1' if at_rest else 'mode=ro'}"
    db = apsw.Connection(address, flags=apsw.SQLITE_OPEN_READONLY | apsw.SQLITE_OPEN_URI)
    stack.enter_context(closing(db))
    db.set_busy_timeout(_BUSY_MILLISECONDS)
    db.execute("BEGIN; SELECT count(*) FROM sqlite_master").fetchall()
    return db


def _copy(source: Source, stack: ExitStack) -> Path:
    copy = Path(stack.enter_context(TemporaryDirectory())) / "copy"
    with source.open() as original, copy.open("wb") as target:
        shutil.copyfileobj(original, target)
    if source.path and Path(f"{source.path}-wal").exists():
        shutil.copyfile(f"{source.path}-wal", f"{copy}-wal")
    return copy


def columns(db: apsw.Connection, table: str) -> set[str]:
    return {str(name) for (name,) in db.execute("SELECT name FROM pragma_table_info(?)", (table,))}


def select(db: apsw.Connection, table: str, *wanted: str) -> str:
    """A query for these columns, with NULL for each one that this version of the host lacks."""
    present = columns(db, table)
    return f"SELECT {', '.join(name if name in present else 'NULL' for name in wanted)} FROM {table}"


def has_columns(source: Source, table: str, *wanted: str) -> bool:
    if not is_database(source):
        return False
    with database(source) as db:
        return columns(db, table) >= set(wanted)
