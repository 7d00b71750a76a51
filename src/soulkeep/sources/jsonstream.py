"""JSON read a record at a time.

The standard decoder does the parsing, so that what browsers write (half an emoji, NaN) is accepted.
"""

import json
import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO, Any

from soulkeep.errors import SoulError
from soulkeep.sources import limits
from soulkeep.sources.records import Problem
from soulkeep.sources.source import WRAPPING, Source
from soulkeep.sources.tables import whole_number

Json = dict[str, Any]

_DECODER = json.JSONDecoder(strict=False)
_NOT_SPACE = re.compile(r"[^ \t\r\n\ufeff\x1a]")
_LONGEST_TOKEN = 16
_REPORTED_LINES = 5


class JsonStream:
    """A cursor. Each step of `items` or `keys` stops before a value, which the caller must consume."""

    def __init__(self, source: Source, stream: IO[str]) -> None:
        self._source = source
        self._stream = stream
        self._buffer = ""
        self._at = 0
        self._lines_passed = 0

    def peek(self) -> str:
        while not (found := _NOT_SPACE.search(self._buffer, self._at)):
            self._at = len(self._buffer)
            if not self._fill():
                return ""
        self._at = found.start()
        return found[0]

    def value(self) -> Any:
        self.peek()
        while True:
            try:
                value, end = _DECODER.raw_decode(self._buffer, self._at)
            except json.JSONDecodeError as error:
                near_end = error.pos + _LONGEST_TOKEN >= len(self._buffer)
                if not near_end and not error.msg.startswith("Unterminated"):
                    raise self._malformed(error.pos) from None
                if not self._fill():
                    raise self._source.error("cut_off") from None
            except RecursionError:
                raise self._source.error("too_deep") from None
            else:
                # A number at the end of the buffer may go on.
                start = self._at
                if end + _LONGEST_TOKEN < len(self._buffer) or not self._fill():
                    self._at += end - start
                    return value

    def items(self) -> Iterator[None]:
        return self._members("[", "]")

    def keys(self) -> Iterator[str]:
        for _ in self._members("{", "}"):
            key = self.value()
            self._expect(":")
            yield str(key)

    def objects(self) -> Iterator[Json]:
        """The objects of an array, or a lone object."""
        for _ in self.items() if self.peek() == "[" else [None]:
            if isinstance(value := self.value(), dict):
                yield value

    def skip(self, depth: int = 2) -> None:
        """Pass over a value without holding all of it."""
        opening = self.peek()
        if not depth or opening not in ("[", "{"):
            self.value()
            return
        for _ in self.items() if opening == "[" else self.keys():
            self.skip(depth - 1)

    def next_document(self) -> str:
        """Like `peek`, past any code fence or comment."""
        if self.peek() and (found := WRAPPING.match(self._buffer, self._at)):
            self._at = found.end()
        return self.peek()

    def finish(self) -> None:
        if self.next_document():
            raise self._malformed(self._at)

    def _members(self, opening: str, closing: str) -> Iterator[None]:
        self._expect(opening)
        while self.peek() != closing:
            yield None
            if self.peek() != closing:
                self._expect(",")
        self._at += 1

    def _expect(self, character: str) -> None:
        found = self.peek()
        if found != character:
            raise self._malformed(self._at) if found else self._source.error("cut_off")
        self._at += 1

    def _fill(self) -> bool:
        pending = len(self._buffer) - self._at
        if pending >= limits.RECORD_CHARACTERS:
            raise self._source.record_too_large()
        block = self._stream.read(max(limits.MEGABYTE, pending))
        if block:
            self._lines_passed += self._buffer.count("\n", 0, self._at)
            self._buffer, self._at = self._buffer[self._at :] + block, 0
        return bool(block)

    def _malformed(self, position: int) -> SoulError:
        line = self._lines_passed + self._buffer.count("\n", 0, position) + 1
        return self._source.error("malformed_json", line=line)


@contextmanager
def open_json(source: Source) -> Iterator[JsonStream]:
    # A cut through a character must be reported as a cut, so the decoder lets it pass.
    with source.text(errors="replace") as stream:
        cursor = JsonStream(source, stream)
        cursor.next_document()
        yield cursor
        cursor.finish()


def documents(source: Source) -> Iterator[Json]:
    """The objects of an array, or objects one after another."""
    with open_json(source) as stream:
        while stream.next_document():
            yield from stream.objects()


def rows_under(source: Source, key: str) -> Iterator[Json]:
    """The objects in one array of the file's object. Without that array, its layout is unknown."""
    is_there = False
    with open_json(source) as stream:
        for name in stream.keys():  # noqa: SIM118
            if name == key and stream.peek() == "[":
                is_there = True
                yield from stream.objects()
            else:
                stream.skip()
    if not is_there:
        raise KeyError(key)


def fields_of(source: Source, *keys: str) -> Json:
    """These fields of the file's object. It is read only as far as the last of them."""
    found: Json = {}
    with source.text(errors="replace") as text:
        stream = JsonStream(source, text)
        for key in stream.keys() if stream.next_document() == "{" else ():
            if key not in keys:
                stream.skip()
                continue
            found[key] = stream.value()
            if len(found) == len(keys):
                break
    return found


def is_one_document(source: Source) -> bool:
    """As against JSON Lines."""
    first, _, rest = source.head.strip().partition("\n")
    return first.startswith("[") or first.strip() == "{" or (not rest and source.has_keys("messages"))


def json_rows(source: Source, encoding: str | None = None) -> Iterator[Json | Problem]:
    """JSON Lines, or the same objects saved again as an array or with indents."""
    if is_one_document(source):
        yield from documents(source)
    else:
        yield from (line if isinstance(line, Problem) else line[1] for line in json_lines(source, encoding))


def json_fault(source: Source) -> SoulError | None:
    """Why the file is not JSON, if it is not."""
    try:
        with open_json(source) as stream:
            while stream.next_document():
                stream.skip()
    except SoulError as error:
        return error
    return None


def json_lines(source: Source, encoding: str | None = None) -> Iterator[tuple[int, Json] | Problem]:
    """Numbered objects, one a line. A bad line is a problem, and the rest is still read."""
    bad = 0
    # UTF-8 with a damaged line is still UTF-8.
    encoding = encoding or ("utf-8" if source.likely_encoding.encoding == "utf-8" else source.encoding)
    for number, line in enumerate(source.lines(encoding, "surrogateescape"), 1):
        line = line.strip(" \t\x1a,")
        if not line or line.startswith(("#", "//", "```")):
            continue
        try:
            if not line.isascii():
                line.encode()  # fails on the bytes that could not be decoded
            value = _DECODER.decode(line)
        except (ValueError, RecursionError):
            value = None
        if isinstance(value, dict):
            yield number, value
        elif (bad := bad + 1) <= _REPORTED_LINES:
            yield Problem(source.error("bad_line", line=number))
    if bad > _REPORTED_LINES:
        yield Problem(source.error("more_bad_lines", count=bad - _REPORTED_LINES))


def mapping(value: object) -> Json:
    return value if isinstance(value, dict) else {}


def sequence(value: object) -> list[Any]:
    return value if isinstance(value, list) else []


def string(value: object) -> str:
    """Text for a string or a number; empty for anything else."""
    if isinstance(value, str):
        return value
    return str(value) if isinstance(value, int | float) and not isinstance(value, bool) else ""


def is_true(value: object) -> bool:
    """A flag, as JSON or a spreadsheet spells it."""
    return str(value).strip().lower() in ("true", "yes") or whole_number(value) == "1"


def text_blocks(content: object, separator: str = "\n") -> str:
    """A string, or the visible text of a list of content blocks."""
    if not isinstance(content, list):
        return string(content)
    texts = (
        string(block.get("text"))
        if isinstance(block, dict) and string(block.get("type", "text")).lower().endswith("text")
        else string(block)
        for block in content
    )
    return separator.join(text for text in texts if text)


def joined_pieces(pieces: list[Any]) -> str:
    """The styled pieces of one text, each a string or an object with `text`."""
    return "".join(string(piece.get("text") if isinstance(piece, dict) else piece) for piece in pieces)
