"""Which files have been read, so that a second run opens only what changed."""

from pathlib import Path

from soulkeep.intake.staging import digest
from soulkeep.sources.bundles import ImportBundle
from soulkeep.sources.cleaning import readable_name
from soulkeep.store.read_files import Entry

# Raise this when a reader learns to find more, so that every file is read once again.
READERS_VERSION = 2


def entry_of(bundle: ImportBundle, *options: object) -> Entry:
    """The bundle's present state. Take it before reading, so that later writes are seen next time."""
    states = [(file.name, file.stat()) for file in bundle.files]
    log = Path(f"{bundle.path}-wal")  # a live database grows here first
    if log.is_file() and (state := log.stat()).st_size:
        states.append((log.name, state))
    stamp = digest(*((name, state.st_size, state.st_mtime_ns, state.st_ino) for name, state in states))
    path = digest(readable_name(bundle.path.absolute()), size=16)
    return Entry(path.hex(), digest(READERS_VERSION, *options).hex(), stamp.hex())
