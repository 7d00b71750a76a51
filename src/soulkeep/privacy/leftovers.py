"""Files outside the store that hold a text."""

import json
import os
from collections.abc import Collection, Iterator
from pathlib import Path

from soulkeep.compat import layout
from soulkeep.compat.sealing import is_sealed
from soulkeep.home import Home
from soulkeep.privacy.erasure import WRITTEN_OUT
from soulkeep.rapport.soulsync_files import BACKUP_SUFFIX as SOULSYNC_COPY
from soulkeep.sources import decoding
from soulkeep.store import Store, messages
from soulkeep.store.copies import BACKUP_SUFFIX
from soulkeep.store.pruning import Holds, holds_within

DAMAGED_SUFFIX = ".damaged"

_LARGEST = 64 << 20
_AGENT_FILES = (
    "SOUL.md",
    "USER.md",
    "MEMORY.md",
    "AGENTS.md",
    "CLAUDE.md",
    "memory/*.md",
    "memory/backups/*.md",
)


def originals_in(home: Path) -> list[Path]:
    """The files of the systems that we took over from, and any damaged store that a restore set aside."""
    patterns = (*layout.PATTERNS, f"**/*{SOULSYNC_COPY}", f"**/*{DAMAGED_SUFFIX}")
    return sorted({path for pattern in patterns for path in home.glob(pattern) if path.is_file()})


def plaintext_originals(home: Path) -> list[Path]:
    return [path for path in originals_in(home) if path.name != layout.PROFILE and not is_sealed(path)]


def files_holding(home: Home, holds: Holds) -> Iterator[Path]:
    """The person's own agent files, and whatever else in the home is not the store."""
    workspace = (
        [path for pattern in _AGENT_FILES for path in home.workspace.glob(pattern)] if home.workspace else []
    )
    others = [
        path
        for path in home.folder.rglob("*")
        if path.is_file() and not path.name.startswith(home.store_path.stem + ".")
    ]
    yield from (
        path for path in (*workspace, *others) if path.suffix != BACKUP_SUFFIX and file_holds(path, holds)
    )


def written_out(db: Store) -> list[Path]:
    return [path for name in db.get(WRITTEN_OUT, []) if (path := Path(name)).exists()]


def note_written_out(home: Home, path: Path) -> None:
    """Remember a copy that we cannot reach later, so that forgetting can name it."""
    with home.db.scratch(), home.db.transaction():
        known = [name for name in home.db.get(WRITTEN_OUT, []) if Path(name).exists()]
        home.db.set(WRITTEN_OUT, list(dict.fromkeys([*known, str(path.absolute())])))


def sources_of(db: Store, numbers: Collection[int]) -> list[Path]:
    # An origin inside a zip is named by the zip. `os.path` takes a name that no file could have.
    origins = map(Path, messages.origins(db, numbers))
    return [path for origin in origins for path in (origin, *origin.parents) if os.path.isfile(path)]  # noqa: PTH113


def file_holds(path: Path, holds: Holds) -> bool:
    try:
        if path.suffix != DAMAGED_SUFFIX and path.stat().st_size > _LARGEST:
            return False
        text = decoding.decode(path.read_bytes())
    except OSError:
        return False
    if path.suffix == ".json":
        return _holds_as_json(text, holds)
    if path.suffix == ".jsonl":
        return any(_holds_as_json(line, holds) for line in text.split("\n"))
    return holds(text) or any(map(holds, text.splitlines()))


def _holds_as_json(text: str, holds: Holds) -> bool:
    """Values only: a file is not deleted for the names of its fields."""
    try:
        return holds_within(json.loads(text), holds)
    except (ValueError, RecursionError):
        return holds(text)
