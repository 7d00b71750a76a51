"""The reader protocol, and the readers installed under the `soulkeep.readers` entry-point group."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Protocol, runtime_checkable

from soulkeep.errors import SoulError
from soulkeep.sources.records import Record
from soulkeep.sources.source import Source

GROUP = "soulkeep.readers"


@runtime_checkable
class Reader(Protocol):
    """One format. A module with these names will do.

    A reader may also have `COMPANIONS`: names of the other files that its app exports. Beside one of
    them, files that this reader does not recognise are uploads or account data, and not chats.
    `NEWEST_PART_FIRST = True` has its numbered parts read from the highest number down.
    `attachments(source)` names the files in its zip that were sent in the chat.
    `CHAT_FILES` are globs for where its chats lie in an unpacked export, from the companions' folder.
    `COPY_OF` names hosts whose transcripts it may repeat, and `IN_HOST_FOLDER` its file in their folder.
    """

    TITLE: str
    PRIORITY: int  # lower is tried first: below 50 for an app's own format

    def recognises(self, source: Source) -> bool: ...

    def read(self, source: Source) -> Iterator[Record]: ...


@runtime_checkable
class Host(Reader, Protocol):
    """A reader whose program keeps its history in a known place."""

    def homes(self, home: Path, environment: Mapping[str, str]) -> list[Path]:
        """Where the state folder may be."""

    def transcripts(self, folder: Path) -> list[Path] | None:
        """The files to read, or None if this is not the host's state folder."""


@dataclass(frozen=True)
class Registry:
    readers: dict[str, Reader]
    hosts: dict[str, Host]
    broken: dict[str, SoulError]

    def recognise(self, source: Source) -> str | None:
        return next((name for name, reader in self.readers.items() if reader.recognises(source)), None)


@cache
def installed() -> Registry:
    from importlib.metadata import entry_points

    found: dict[str, Reader] = {}
    broken: dict[str, SoulError] = {}
    for entry in entry_points(group=GROUP):
        try:
            reader = entry.load()
            if not isinstance(reader, Reader):
                raise TypeError(entry.value)
        except Exception as error:  # one broken package must not stop the other readers
            broken[entry.name] = SoulError("sources.broken_reader", name=entry.name, cause=repr(error))
        else:
            found[entry.name] = reader
    readers = dict(sorted(found.items(), key=lambda item: (item[1].PRIORITY, item[0])))
    hosts = {name: reader for name, reader in readers.items() if isinstance(reader, Host)}
    return Registry(readers, hosts, broken)
