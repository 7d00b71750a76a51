"""From a path to bundles: the sets of files that are imported together or not at all."""

import os
import re
import zipfile
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from fnmatch import filter as matching
from functools import partial
from itertools import chain
from pathlib import Path, PurePosixPath
from typing import Any

from soulkeep.errors import SoulError
from soulkeep.sources import limits
from soulkeep.sources.registry import installed
from soulkeep.sources.source import Hints, Source

GENERIC_PRIORITY = 50

_CLUTTER = frozenset({"__MACOSX", ".git", ".DS_Store", "node_modules", "Thumbs.db", "desktop.ini"})
_RELIC_PARTS = ("personality.md", "interaction.md", "memory.md")


@dataclass(frozen=True)
class ImportBundle:
    """A file, a zip, or a folder that holds one app's export."""

    path: Path
    files: tuple[Path, ...]
    reader: str | None = None  # known already, from the folder around it


@dataclass
class Contents:
    chats: list[tuple[str, Source]] = field(default_factory=list)  # each with its reader's name
    other_files: int = 0

    def oldest_first(self) -> list[tuple[str, Source]]:
        """So that messages of one second keep their order where a chat is split into numbered parts."""

        def place(chat: tuple[str, Source]) -> list[str | int]:
            sign = -1 if getattr(installed().readers[chat[0]], "NEWEST_PART_FIRST", False) else 1
            pieces = re.split(r"(\d+)", chat[1].name)
            return [sign * int(piece) if at % 2 else piece for at, piece in enumerate(pieces)]

        return sorted(self.chats, key=place)


def find_hosts(home: Path, environment: Mapping[str, str]) -> dict[Path, str]:
    """Each host state folder that exists, with its reader's name."""
    return {
        folder: name
        for name, host in installed().hosts.items()
        for folder in host.homes(home, environment)
        if os.path.isdir(folder)  # noqa: PTH112 (false, where `is_dir` raises, when it may not be entered)
    }


def host_bundles(folder: Path, name: str) -> list[ImportBundle] | None:
    files = installed().hosts[name].transcripts(folder)
    if files is None:
        return None
    # Copies come last, when it is known which transcripts there are.
    copies = [
        ImportBundle(file, (file,), copier)
        for copier, reader in installed().readers.items()
        if name in getattr(reader, "COPY_OF", ()) and hasattr(reader, "IN_HOST_FOLDER")
        if (file := folder / reader.IN_HOST_FOLDER).is_file()
    ]
    return [ImportBundle(file, (file,), name) for file in files] + copies


def bundles(path: Path, hints: Hints, on_error: Callable[[OSError], None]) -> Iterator[ImportBundle]:
    if not path.is_dir():
        yield ImportBundle(path, (path,))
        return
    for folder, folders, files in _walk(path, on_error):
        if _is_relic(files):  # its scripted scenes read like a transcript
            if folder == path:
                raise SoulError("sources.relic", path=path)
            folders.clear()
            continue
        hosted = (host_bundles(folder, name) for name in installed().hosts)
        found = next((found for found in hosted if found is not None), None)
        if found is None:
            found = _unpacked_export(folder, folders + files, hints, on_error)
        if found is None:
            found = [ImportBundle(folder / name, (folder / name,)) for name in files]
        else:
            folders.clear()
        yield from found


def _walk(top: Path, on_error: Callable[[OSError], None]) -> Iterator[tuple[Path, list[str], list[str]]]:
    for folder, folders, files in os.walk(top, onerror=on_error):
        folders[:] = sorted(name for name in folders if not _is_clutter(name))
        regular = (name for name in files if not _is_clutter(name) and Path(folder, name).is_file())
        yield Path(folder), folders, sorted(regular)


def _is_relic(names: list[str]) -> bool:
    return "SKILL.md" in names and any(part in names for part in _RELIC_PARTS)


def _is_clutter(name: str) -> bool:
    return name in _CLUTTER or name.startswith("._")


def _companions(reader: str, names: list[str]) -> list[str]:
    patterns = getattr(installed().readers[reader], "COMPANIONS", ())
    return [name for pattern in patterns for name in matching(names, pattern)]


def _readers_of_export(reader: str) -> list[str]:
    """One download may hold several formats, whose readers name the same companions."""
    companions = getattr(installed().readers[reader], "COMPANIONS", ())
    readers = installed().readers.items()
    return [name for name, other in readers if getattr(other, "COMPANIONS", None) == companions]


def _unpacked_export(
    folder: Path, names: list[str], hints: Hints, on_error: Callable[[OSError], None]
) -> list[ImportBundle] | None:
    """An export's chat files lie beside its companions, inside one, or where its reader says."""

    def files_under(top: Path) -> Iterator[Path]:
        return (inner / file for inner, _, files in _walk(top, on_error) for file in files)

    for name, reader in installed().readers.items():
        if companions := _companions(name, names):
            beside = (folder / entry for entry in names if (folder / entry).is_file())
            inside = (files_under(folder / entry) for entry in companions if (folder / entry).is_dir())
            places = getattr(reader, "CHAT_FILES", ())
            placed = (file for place in places for file in sorted(folder.glob(place)) if file.is_file())
            readable = (
                file for file in (placed if places else chain(beside, *inside)) if os.access(file, os.R_OK)
            )
            if any(reader.recognises(Source.of_file(file, hints)) for file in readable):
                return [ImportBundle(folder, tuple(files_under(folder)), name)]
    return None


def open_bundle(bundle: ImportBundle, hints: Hints, stack: ExitStack) -> Contents:
    if bundle.reader is None:
        return open_source(Source.of_file(bundle.path, hints), stack)
    if bundle.files == (bundle.path,):  # found in a host's folder
        return Contents([(bundle.reader, Source.of_file(bundle.path, hints))])
    contents = Contents()
    shared: dict[object, Any] = {}
    readers = _readers_of_export(bundle.reader)
    for file in bundle.files:
        source = replace(Source.of_file(file, hints), shared=shared)
        if reader := next((name for name in readers if installed().readers[name].recognises(source)), None):
            contents.chats.append((reader, source))
        source.release()
    contents.other_files = len(bundle.files) - len(contents.chats)
    return contents


def open_source(source: Source, stack: ExitStack) -> Contents:
    if is_zip(source):
        return _open_zip(source, stack, 1)
    reader = installed().recognise(source)
    return Contents([(reader, source)]) if reader else Contents(other_files=1)


def is_zip(source: Source) -> bool:
    return source.magic.startswith((b"PK\x03\x04", b"PK\x05\x06"))


def _open_zip(source: Source, stack: ExitStack, depth: int) -> Contents:
    if depth > limits.ZIP_DEPTH:
        raise source.error("zip_too_deep", limit=limits.ZIP_DEPTH)
    members = zip_members(source, stack)
    names = [part for name in members for part in PurePosixPath(name[len(source.name) + 1 :]).parts]
    if "[Content_Types].xml" in names or "mimetype" in names:
        raise source.error("office_file")
    found: list[tuple[str, Source]] = []
    inner_zips = []
    for member in members.values():
        if member.name.lower().endswith(_MEDIA_SUFFIXES):  # most of an export, and never a chat
            continue
        if is_zip(member):
            inner_zips.append(member)
        elif reader := _reader_of_member(member):
            found.append((reader, member))
        member.release()
    apps = [
        name
        for name, reader in installed().readers.items()
        if reader.PRIORITY < GENERIC_PRIORITY and any(name == used for used, _ in found)
    ]
    if apps:
        with_uploads = [app for app in apps if hasattr(installed().readers[app], "COMPANIONS")]
        main = next((app for app in apps if _companions(app, names)), None)
        wanted = _readers_of_export(main) if main else with_uploads or apps
        found = _without_attachments([(reader, member) for reader, member in found if reader in wanted])
    elif _is_relic(names):
        raise source.error("zipped_relic")
    elif any(PurePosixPath(name).match("identity/basic_info.json") for name in members):
        raise source.error("zipped_archive")
    else:
        for member in inner_zips:
            if not member.name.lower().endswith(_OFFICE_SUFFIXES):
                found += _open_zip(member, stack, depth + 1).chats
    if sum(member.size for _, member in found) > limits.UNPACKED_BYTES:
        raise source.unpacks_too_large()
    return Contents(found, max(0, len(members) - len(found)))


def _without_attachments(found: list[tuple[str, Source]]) -> list[tuple[str, Source]]:
    sent: set[str] = set()
    for reader, member in found if len(found) > 1 else ():
        if listing := getattr(installed().readers[reader], "attachments", None):
            sent |= listing(member) - {PurePosixPath(member.name).name}
    return [(reader, member) for reader, member in found if PurePosixPath(member.name).name not in sent]


def _reader_of_member(member: Source) -> str | None:
    """A broken upload must not refuse the export around it."""
    try:
        return installed().recognise(member)
    except SoulError:
        return None


_MEDIA_SUFFIXES = (".jpg", ".jpeg", ".gif", ".webp", ".heic", ".mp4", ".mov", ".mp3", ".m4a", ".opus", ".ogg")
_OFFICE_SUFFIXES = (".docx", ".xlsx", ".pptx", ".odt", ".ods", ".epub")


def zip_members(source: Source, stack: ExitStack) -> dict[str, Source]:
    try:
        archive = stack.enter_context(zipfile.ZipFile(stack.enter_context(source.open())))
    except (zipfile.BadZipFile, NotImplementedError):
        raise source.error("bad_zip") from None
    if len(archive.infolist()) > limits.ZIP_MEMBERS:
        raise source.error("too_many_files", limit=limits.ZIP_MEMBERS)
    members: dict[str, Source] = {}
    shared: dict[object, Any] = {}
    for info in sorted(archive.infolist(), key=lambda info: info.filename):
        if info.is_dir() or any(map(_is_clutter, PurePosixPath(info.filename).parts)):
            continue
        if info.flag_bits & 1:
            raise source.error("locked_zip")
        if info.file_size > limits.most_unpacked(info.compress_size):
            raise source.unpacks_too_large()
        name = f"{source.name}/{info.filename}"
        opener = partial(archive.open, info)
        members[name] = Source(name, info.file_size, opener, source.hints, members=members, shared=shared)
    return members
