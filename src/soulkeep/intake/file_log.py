"""Which files have been read, so that a second run opens only what changed."""

from dataclasses import dataclass
from pathlib import Path

from soulkeep.intake.staging import digest
from soulkeep.sources.bundles import ImportBundle
from soulkeep.sources.cleaning import readable_name
from soulkeep.store import Store, read_files

# Raise this when a reader learns to find more, so that every file is read once again.
READERS_VERSION = 2


@dataclass(frozen=True)
class Entry:
    path: str
    rules: str
    stamp: str

    @classmethod
    def of(cls, bundle: ImportBundle, *options: object) -> "Entry":
        """The bundle's present state. Take it before reading, so that later writes are seen next time."""
        states = [(file.name, file.stat()) for file in bundle.files]
        log = Path(f"{bundle.path}-wal")  # a live database grows here first
        if log.is_file() and (state := log.stat()).st_size:
            states.append((log.name, state))
        stamp = digest(*((name, state.st_size, state.st_mtime_ns, state.st_ino) for name, state in states))
        return cls(
            digest(readable_name(bundle.path.absolute()), size=16).hex(),
            digest(READERS_VERSION, *options).hex(),
            stamp.hex(),
        )

    def is_recorded(self, db: Store) -> bool:
        return read_files.is_recorded(db, self.path, self.rules, self.stamp)

    def checkpoints(self, db: Store) -> dict[str, str]:
        return read_files.checkpoints(db, self.path, self.rules)

    def record(self, db: Store, checkpoints: dict[str, str]) -> None:
        read_files.record(db, self.path, self.rules, self.stamp, checkpoints)
