"""Opening backups, and keeping those in the home as clean and as protected as the store."""

import errno
import shutil
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from soulkeep.errors import SoulError
from soulkeep.files import TEMPORARY_SUFFIX
from soulkeep.home import Home
from soulkeep.store import Store, explain
from soulkeep.store.copies import (
    BACKUP_SUFFIX,
    CONFIG_ENTRY,
    KEY_ENTRY,
    STORE_ENTRY,
    scratch_file,
    write_backup,
)
from soulkeep.store.keys import key_for, key_path, opens, unwrap_key

Files = dict[str, bytes]


def backups_in(home: Path) -> list[Path]:
    return sorted(path for path in home.rglob(f"*{BACKUP_SUFFIX}") if path.is_file())


@contextmanager
def opened(home: Home, path: Path, passphrase: Callable[[], str | None]) -> Iterator[tuple[Store, Files]]:
    """A scratch copy of the backup's store, brought up to date, and the files that came with it."""
    with scratch_file(home.store_path) as copy:
        try:
            with zipfile.ZipFile(path) as backup:
                files = {
                    name: backup.read(name) for name in (KEY_ENTRY, CONFIG_ENTRY) if name in backup.namelist()
                }
                with backup.open(STORE_ENTRY) as source, copy.open("wb") as target:
                    shutil.copyfileobj(source, target)
        except (zipfile.BadZipFile, KeyError, EOFError, zlib.error, NotImplementedError, RuntimeError):
            raise SoulError("safety.bad_backup", path=path) from None
        except (OSError, ValueError) as error:  # a damaged offset or name
            if isinstance(error, OSError) and error.errno not in (None, errno.EINVAL):
                raise
            raise SoulError("safety.bad_backup", path=path) from None

        def unlock() -> bytes:
            if home.page_key and opens(copy, home.page_key):
                return home.page_key
            if not (given := passphrase()):
                raise SoulError("safety.locked_file", path=path)
            return key_for(copy, unwrap_key(path, given, files.get(KEY_ENTRY, b"")))

        try:
            with closing(Store(copy, unlock=unlock, alone=True)) as db:
                yield db, files
        except SoulError as error:
            if error.values.get("path") == copy:
                error.values["path"] = path
            raise
        except Exception as error:
            raise explain(error, path) or error from None


def rewrite_all(
    home: Home,
    page_key: bytes | None,
    change: Callable[[Store], bool] = lambda db: True,
    key_file: bytes | None = None,
) -> list[Path]:
    """Write each backup in the home under this key, unless `change` says that it changed nothing in it.

    `key_file` is by default the home's. Returns the backups that would not open.
    """
    key_file = key_file or (page_key and key_path(home.store_path).read_bytes())
    unopened = []
    for path in backups_in(home.folder):
        try:
            with opened(home, path, home.passphrase) as (db, files):
                if not change(db):
                    continue
                files.pop(KEY_ENTRY, None)
                write_backup(db, path, page_key, files | ({KEY_ENTRY: key_file} if key_file else {}))
        except SoulError as error:
            if error.key in ("core.disk_full", "core.cannot_write"):
                raise
            unopened.append(path)
    return unopened


def sweep(home: Path) -> None:
    """Remove what a killed process left half written. A running one then fails, and loses nothing."""
    for path in home.rglob(f".*{TEMPORARY_SUFFIX}*"):
        if path.is_file():
            path.unlink(missing_ok=True)
