"""Running the readers over a bundle, and wording whatever goes wrong."""

import os
import zlib
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from zipfile import BadZipFile

from soulkeep.errors import SoulError
from soulkeep.intake.forgotten import drop_by_speaker
from soulkeep.intake.outcome import Refused
from soulkeep.intake.staging import Stage
from soulkeep.sources import Hints, Record, Source
from soulkeep.sources.bundles import Contents, ImportBundle, open_bundle, open_source
from soulkeep.sources.cleaning import readable_name
from soulkeep.sources.refusals import why_unrecognised
from soulkeep.sources.registry import installed
from soulkeep.sources.spool import Spool

# A file whose messages were all left out for one of these reasons was still understood.
_UNDERSTOOD = ("forgotten", "expired", "persona", "own_output", "scripted", "copy")


@dataclass(frozen=True)
class Pasted:
    """Input that has no path: pasted text, standard input or an upload."""

    data: bytes | Spool
    name: str = "stdin"


def name_of(given: ImportBundle | Pasted) -> str:
    return given.name if isinstance(given, Pasted) else readable_name(given.path)


def contents_of(given: ImportBundle | Pasted, hints: Hints, stack: ExitStack) -> Contents:
    """Raises the reason, if no reader takes any of it."""
    if isinstance(given, Pasted):
        source = Source.of_bytes(given.name, given.data, hints)
        contents = open_source(source, stack)
    else:
        source, contents = Source.of_file(given.files[0], hints), open_bundle(given, hints, stack)
    if not contents.chats:
        raise why_unrecognised(source)
    return contents


@contextmanager
def file_errors(path: object) -> Iterator[None]:
    try:
        yield
    except FileNotFoundError:
        raise SoulError("sources.missing", path=path) from None
    except OSError as error:
        raise SoulError("sources.unreadable", path=path, cause=error.strerror or error) from None
    except (BadZipFile, zlib.error, EOFError, NotImplementedError):
        raise SoulError("sources.bad_zip", path=path) from None


def fill(
    stage: Stage,
    name: str,
    contents: Contents,
    checkpoints: Mapping[str, str],
    on_progress: Callable[[int, int], None],
) -> None:
    registry = installed()
    total, done = sum(source.size for _, source in contents.chats), 0
    for reader, source in contents.oldest_first():
        source.checkpoints = checkpoints
        source.on_progress = lambda position, done=done: on_progress(done + position, total)
        # Standard input has a name and no path.
        is_a_path = source.path or any(map(os.path.isfile, Path(source.name).parents))
        origin = readable_name(Path(source.name).absolute() if is_a_path else source.name)
        stage.take(_records(reader, source), reader, source, origin, in_host=reader in registry.hosts)
        source.release()
        done += source.size
    stage.seal()
    for chat in stage.chats.values() if stage.markers else ():
        drop_by_speaker(stage, chat, stage.markers)
    is_garbled = stage.problems and not stage.dropped and not stage.checkpoints
    is_log = (
        reader in registry.hosts or hasattr(registry.readers[reader], "COPY_OF")
        for reader, _ in contents.chats
    )
    may_be_quiet = all(is_log) and not is_garbled
    if is_empty(stage) and not may_be_quiet:
        raise Refused(name, stage.problems)


def is_empty(stage: Stage) -> bool:
    return not stage.read and not any(stage.dropped[reason] for reason in _UNDERSTOOD)


def _records(reader: str, source: Source) -> Iterator[Record]:
    try:
        with file_errors(source.name):
            yield from installed().readers[reader].read(source)
    except (LookupError, TypeError, ValueError, AttributeError, ArithmeticError, RecursionError) as error:
        title = installed().readers[reader].TITLE
        raise source.error("unknown_layout", format=title, cause=repr(error)[:120]) from error
