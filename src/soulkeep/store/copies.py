"""Consistent copies of a live store, and the backup file that holds one."""

import os
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path

import apsw

from soulkeep.files import move_into_place, temporary_beside
from soulkeep.store.database import Store
from soulkeep.store.keys import key_path

# A backup is a zip of the store and, where there are any, its key file and the config.
BACKUP_SUFFIX = ".soulbackup"
STORE_ENTRY, KEY_ENTRY, CONFIG_ENTRY = "soul.db", "soul.key", "config.json"


def backups_folder(store_path: Path) -> Path:
    return store_path.parent / "backups"


@contextmanager
def scratch_file(beside: Path) -> Iterator[Path]:
    """An empty private file, which goes afterwards with whatever SQLite put next to it."""
    beside.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    path = temporary_beside(beside)
    os.close(os.open(path, os.O_CREAT | os.O_WRONLY, 0o600))
    try:
        yield path
    finally:
        for ending in ("", "-wal", "-shm", "-journal"):
            Path(f"{path}{ending}").unlink(missing_ok=True)


def copy_store(db: Store, empty_file: Path, page_key: bytes | None) -> None:
    """Write one snapshot of `db`, encrypted with `page_key` if there is one."""
    options = f"cipher=chacha20&key=raw:{page_key.hex()}" if page_key else "key="
    vfs = apsw.vfs_names()[0]  # a store that is held in memory would be copied to memory
    with db.scratch():
        db.execute("VACUUM INTO ?", (f"{empty_file.absolute().as_uri()}?vfs={vfs}&{options}",))


def write_backup(db: Store, target: Path, page_key: bytes | None, beside_store: dict[str, bytes]) -> None:
    with scratch_file(target) as snapshot, scratch_file(target) as packed:
        copy_store(db, snapshot, page_key)
        with zipfile.ZipFile(packed, "w") as backup:
            backup.write(snapshot, STORE_ENTRY)
            for name, content in beside_store.items():
                backup.writestr(name, content)
        move_into_place(packed, target)


def back_up(db: Store, target: Path) -> Path:
    files = {CONFIG_ENTRY: db.path.with_name(CONFIG_ENTRY)}
    if db.page_key:
        files[KEY_ENTRY] = key_path(db.path)
    contents = {name: path.read_bytes() for name, path in files.items() if path.exists()}
    write_backup(db, target, db.page_key, contents)
    return target


def automatic_backup(db: Store, reason: str) -> Path:
    moment = datetime.now(UTC).strftime("%Y-%m-%d_%H-%M-%S-%f")
    return back_up(db, backups_folder(db.path) / f"{moment}-{reason}{BACKUP_SUFFIX}")
