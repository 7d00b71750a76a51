"""One file to read, wherever it is: on disk, inside a zip or pasted."""

import fnmatch
import io
import posixpath
import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from glob import escape
from pathlib import Path, PurePath
from typing import IO, Any, TypeVar, cast

from soulkeep.errors import SoulError
from soulkeep.sources import decoding, limits
from soulkeep.sources.questions import Choice, Question, Unanswered
from soulkeep.sources.spool import Spool

MAGIC_BYTES = 4096
HEAD_BYTES = 256 * 1024
_SAMPLE_BYTES = 64 * 1024

T = TypeVar("T")

# A code fence or a comment around JSON that was copied from somewhere.
WRAPPING = re.compile(r"(?:\s*(?:```|//|#)[^\n]*)+")

_JSON_START = re.compile(r'\s*(?:\[\s*)?\{\s*"')
_BINARY = (b"%PDF", b"\x89PNG", b"\xff\xd8\xff", b"GIF8", b"PK\x03\x04", b"SQLite format 3")
_CONTROL = re.compile("[\x00-\x08\x0e-\x19]")
_FOREIGN_WORDS = re.compile(r".{0,15}[^\x00-\x7f].{0,20}")


def _ends_lines_at_cr(text: str) -> bool:
    """As old Mac spreadsheets save, with LF only inside a cell."""
    first = re.search("\r*\n|\r", text)
    return bool(first and first[0] == "\r" and "\r\n" not in text)


def refuse(question: Question) -> str:
    raise Unanswered(question)


@dataclass(frozen=True)
class Hints:
    """What the person has said about their files, and how to ask them more."""

    me: tuple[str, ...] = ()
    speakers: tuple[str, ...] = ()
    date_order: str | None = None
    encoding: str | None = None
    columns: Mapping[str, str] = field(default_factory=dict)
    all_mine: bool = False
    ask: Callable[[Question], str] = refuse
    known: tuple[str, ...] = ()  # the owner's names from earlier runs

    def ask_names(self, question: Question) -> list[str]:
        if names := [name.strip() for name in re.split("[,，、]", self.ask(question)) if name.strip()]:
            return names
        raise Unanswered(question)


@dataclass
class Source:
    name: str  # as shown to the person
    size: int
    open: Callable[[], IO[bytes]]
    hints: Hints = field(default_factory=Hints)
    path: Path | None = None  # set for a real file
    checkpoints: Mapping[str, str] = field(default_factory=dict)
    on_progress: Callable[[int], None] | None = None  # given the bytes read so far
    date_order: str | None = None  # the one that it was read under, if its dates fit both
    members: Mapping[str, "Source"] = field(default_factory=dict, repr=False)  # of its zip, by name
    shared: dict[object, Any] = field(default_factory=dict, repr=False)  # between the files of one export

    @classmethod
    def of_file(cls, path: Path, hints: Hints | None = None) -> "Source":
        return cls(str(path), path.stat().st_size, lambda: path.open("rb"), hints or Hints(), path)

    @classmethod
    def of_bytes(cls, name: str, data: bytes | Spool, hints: Hints | None = None) -> "Source":
        opener = data.open if isinstance(data, Spool) else lambda: io.BytesIO(data)
        return cls(name, len(data), opener, hints or Hints())

    @property
    def stem(self) -> str:
        return PurePath(self.name).stem

    @cached_property
    def magic(self) -> bytes:
        with self.open() as stream:
            return stream.read(MAGIC_BYTES)

    @property
    def is_text(self) -> bool:
        if self.magic.startswith(_BINARY):
            return False
        encoding = self._head_encoding if b"\0" in self.magic else "latin-1"
        start = self.magic.decode(encoding, "ignore").rstrip("\0")
        return len(_CONTROL.findall(start)) * 100 <= len(start) + 100

    @cached_property
    def head_bytes(self) -> bytes:
        with self.open() as stream:
            return stream.read(HEAD_BYTES)

    @cached_property
    def head(self) -> str:
        """The start of the file, for recognising it. Empty for a file that is not text."""
        if not self.is_text:
            return ""
        text = self.head_bytes.decode(self._head_encoding, "replace").lstrip("\ufeff")
        text = text.replace("\r\n", "\n").replace("\r", "\n" if _ends_lines_at_cr(text) else "\r")
        wrapping = WRAPPING.match(text)
        if wrapping and _JSON_START.match(text, wrapping.end()):
            return "\n" * wrapping[0].count("\n") + text[wrapping.end() :]
        return text

    @cached_property
    def head_lines(self) -> list[str]:
        return self.head.split("\n", 400)[:400]

    def has_keys(self, *keys: str) -> bool:
        """Whether the file opens as JSON and every one of these keys comes early in it."""
        head = self.head
        return head.lstrip()[:1] in ("{", "[") and all(
            f'"{key}"' in head and re.search(rf'(?<!\\)"{key}"\s*:', head) for key in keys
        )

    def related(self, glob: str, load: Callable[["Source"], T]) -> T | None:
        """What `load` makes of another file of the same export, named from this one's folder."""
        folder = self.path.absolute().parent.as_posix() if self.path else posixpath.dirname(self.name)
        while glob.startswith("../"):
            folder, glob = posixpath.dirname(folder), glob.removeprefix("../")
        if (folder, glob) not in self.shared:
            if self.path:
                found = [Source.of_file(file) for file in sorted(Path(folder).glob(glob)) if file.is_file()]
            else:
                pattern = f"{escape(folder)}/{glob}"
                names = fnmatch.filter(self.members, pattern) if "*" in glob else [f"{folder}/{glob}"]
                found = [self.members[name] for name in names if name in self.members]
            self.shared[folder, glob] = load(found[0]) if found else None
        return cast("T | None", self.shared[folder, glob])

    def release(self) -> None:
        """Let go of what recognition read, since a folder may hold many thousands of files."""
        for cached in ("magic", "head_bytes", "head", "head_lines"):
            self.__dict__.pop(cached, None)

    def error(self, reason: str, **values: object) -> SoulError:
        return SoulError(f"sources.{reason}", path=self.name, **values)

    @cached_property
    def _head_encoding(self) -> str:
        return self._unless_named(decoding.guess(self.head_bytes)).encoding

    @cached_property
    def likely_encoding(self) -> decoding.Guess:
        return self._unless_named(decoding.guess(self._sample()))

    @cached_property
    def encoding(self) -> str:
        encoding, is_sure = self.likely_encoding
        return encoding if is_sure else self.hints.ask(self._encoding_question())

    def _unless_named(self, guess: decoding.Guess) -> decoding.Guess:
        """The person's word outranks a guess, but not a byte-order mark."""
        is_marked = guess.encoding.startswith("utf") and guess.encoding != "utf-8"
        return decoding.Guess(self.hints.encoding, True) if self.hints.encoding and not is_marked else guess

    def _sample(self) -> bytes:
        """From the first block that is more than plain ASCII."""
        with self.open() as stream:
            while block := stream.read(_SAMPLE_BYTES):
                if not block.isascii() or b"\0" in block:
                    return block + stream.read(_SAMPLE_BYTES)
        return b""

    def _encoding_question(self) -> Question:
        line = next((line for line in self._sample().split(b"\n") if not line.isascii()), b"")
        choices = []
        for encoding in decoding.LEGACY_ENCODINGS:
            try:
                words = _FOREIGN_WORDS.search(line.decode(encoding))
            except UnicodeDecodeError:
                continue
            choices.append(Choice(encoding, words[0].strip() if words else ""))
        return Question("encoding", self.name, tuple(choices))

    @contextmanager
    def text(self, encoding: str | None = None, errors: str = "strict") -> Iterator[IO[str]]:
        """The decoded file. Lines end at LF, or at CR in a file whose first line does."""
        encoding = encoding or self.encoding
        start = self.head_bytes.decode(encoding, "ignore")
        newline = None if _ends_lines_at_cr(start) else "\n"
        try:
            with self.open() as raw:
                watched = io.BufferedReader(_Watched(raw, self.on_progress), 65536)
                yield io.TextIOWrapper(watched, encoding, errors, newline)
        except UnicodeError:
            raise self.error("bad_bytes", encoding=encoding) from None

    def lines(self, encoding: str | None = None, errors: str = "strict") -> Iterator[str]:
        """Each line, without its ending."""
        with self.text(encoding, errors) as stream:
            while line := stream.readline(limits.RECORD_CHARACTERS):
                if len(line) >= limits.RECORD_CHARACTERS:
                    raise self.record_too_large()
                # Files that were joined together have a byte-order mark at each seam.
                yield line.rstrip("\r\n").lstrip("\ufeff")

    def record_too_large(self) -> SoulError:
        return self.error("record_too_large", limit=limits.RECORD_CHARACTERS // limits.MEGABYTE)

    def unpacks_too_large(self) -> SoulError:
        return self.error(
            "unpacks_too_large", limit=limits.UNPACKED_GIGABYTES, ratio=limits.COMPRESSION_RATIO
        )


class _Watched(io.RawIOBase):
    def __init__(self, stream: IO[bytes], report: Callable[[int], None] | None) -> None:
        self._stream = stream
        self._report = report
        self._done = 0

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: "memoryview | bytearray") -> int:  # type: ignore[override]
        block = self._stream.read(len(buffer))
        buffer[: len(block)] = block
        self._done += len(block)
        if self._report:
            self._report(self._done)
        return len(block)
