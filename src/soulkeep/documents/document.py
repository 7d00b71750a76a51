"""A text file, read so that writing it back changes no byte that was not meant."""

import hashlib
import os
import re
from dataclasses import dataclass
from pathlib import Path

from soulkeep.documents import markdown, tone_block
from soulkeep.errors import SoulError
from soulkeep.files import write_atomically
from soulkeep.sources import decoding
from soulkeep.store import Store, relic_files

BOM = "\ufeff"
_LARGEST = 5_000_000
_LINE = re.compile(r"[^\r\n]*(?:\r\n|\r|\n)|[^\r\n]+")


@dataclass(frozen=True)
class Document:
    path: Path
    exists: bool
    encoding: str
    body: str  # less the tone block
    block: str
    block_at: int

    @property
    def content(self) -> bytes | None:
        """What a version keeps."""
        return self.encoded(self.body) if self.exists else None

    @property
    def digest(self) -> str:
        return hashlib.blake2b(self.content or b"", digest_size=8).hexdigest()

    @property
    def lines(self) -> list[str]:
        return [line.rstrip("\r\n") for line in lines_of(self.body.removeprefix(BOM))]

    def encoded(self, text: str) -> bytes:
        try:
            return text.encode(self.encoding, _errors(self.encoding))
        except UnicodeError:
            raise SoulError("forge.bad_encoding", path=self.path, encoding=self.encoding) from None


def read(path: Path, db: Store | None = None) -> Document:
    """`db` is for a file that may be a protected Relic's."""
    if db and (content := relic_files.read(db, path)) is not None:
        return parse(path, content)
    try:
        if path.stat().st_size > _LARGEST or not path.is_file():
            raise SoulError("forge.not_text", path=path)
        return parse(path, path.read_bytes())
    except FileNotFoundError:
        return parse(path, None)


def parse(path: Path, content: bytes | None) -> Document:
    text, encoding = _decode(content or b"")
    return Document(path, content is not None, encoding, *tone_block.split(text))


def write(old: Document, new: Document, block_at: int | None = None, db: Store | None = None) -> None:
    """Give the file the body of `new`. It keeps the tone block that it has."""
    if db and relic_files.is_kept_in_store(db, old.path):
        relic_files.write(db, old.path, new.content)
        return
    if old.exists and not os.access(old.path, os.W_OK):
        raise SoulError("forge.read_only", path=old.path)
    if not new.exists and not old.block:
        old.path.resolve().unlink(missing_ok=True)
        return
    at = _moved(old.block_at, old.body, new.body) if block_at is None else block_at
    write_atomically(old.path, new.encoded(tone_block.put_back(new.body, old.block, at)), mode=0o644)


def lines_of(text: str) -> list[str]:
    """Lines with their endings. `str.splitlines` would also split at form feeds and the like."""
    return _LINE.findall(text)


def replaced(body: str, current: str, proposed: str) -> str | None:
    """The body with `current` swapped for `proposed`, or None if it is no longer there."""
    wanted = r"(?:\r\n|\r|\n)".join(re.escape(line.rstrip("\r\n")) for line in lines_of(current))
    found = re.search(rf"(?<![^\r\n\ufeff]){wanted}(?=[ \t]*(?![^\r\n]))", body) if wanted else None
    if not found:
        return None
    rest = body[found.end() :]
    if not proposed:
        rest = re.sub(r"\A[ \t]*(?:\r\n|\r|\n)?", "", rest)
    return body[: found.start()] + _in_endings_of(body, proposed) + rest


def added(body: str, text: str, section: str | None) -> str:
    """The body with `text` at the end of the section under that heading, which is made if need be."""
    newline, lines = _newline(body), lines_of(body)
    titles = markdown.headings([line.rstrip("\r\n") for line in lines])
    start = next((n for n, title in titles.items() if title == section), None)
    end = len(lines)
    if start is not None:
        end = next((n for n in titles if n > start), end)
        while not lines[end - 1].strip():
            end -= 1
    elif section:
        text = ("\n" if lines and lines[-1].strip() else "") + f"## {section}\n\n{text}"
    before, text = "".join(lines[:end]), _in_endings_of(body, text)
    if before.strip(BOM) and not before.endswith(("\n", "\r")):
        return before + newline + text
    return before + text + newline + "".join(lines[end:])


def _newline(body: str) -> str:
    first = re.search(r"\r\n|\r|\n", body)
    return first[0] if first else "\n"


def _in_endings_of(body: str, text: str) -> str:
    return _newline(body).join(line.rstrip("\r\n") for line in lines_of(text))


def _moved(at: int, old: str, new: str) -> int:
    """The place in `new` that matches a place in `old`."""
    if at < len(old):
        if new.startswith(old[:at]):
            return at
        if new.endswith(old[at:]):
            return len(new) - len(old) + at
    return len(new)


def _errors(encoding: str) -> str:
    return "surrogateescape" if encoding == "utf-8" else "strict"


def _decode(content: bytes) -> tuple[str, str]:
    """A byte-order mark stays in the text, so that it is written back as it was."""
    encoding = decoding.guess(content).encoding
    if encoding in ("utf-16", "utf-32"):
        encoding += "-le" if content[0] == 0xFF else "-be"
    encoding = encoding.removesuffix("-sig")
    try:
        text = content.decode(encoding)
        if text.encode(encoding) == content:
            return text, encoding
    except UnicodeError:
        pass
    return content.decode("utf-8", "surrogateescape"), "utf-8"
