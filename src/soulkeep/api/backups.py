"""Backups, exports, and restoring from either."""

from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

from soulkeep.api.analysis import analyse
from soulkeep.api.opening import Part, operation
from soulkeep.compat.writing import write_folder
from soulkeep.errors import SoulError
from soulkeep.files import is_inside
from soulkeep.home import AskPassphrase, Home, as_owner
from soulkeep.privacy import relic_folders, restoring
from soulkeep.privacy.backups import backups_in
from soulkeep.privacy.leftovers import note_written_out
from soulkeep.privacy.restoring import Restored
from soulkeep.privacy.whole_export import write_json
from soulkeep.rapport.soulsync_files import write_views
from soulkeep.store import copies


@dataclass(frozen=True)
class Written:
    path: Path
    encrypted: bool


@dataclass(frozen=True)
class Backup:
    path: Path
    made: datetime
    size: int
    before_restore: bool  # restoring it undoes a restore


def listed(home: Home) -> list[Backup]:
    """The backups in the home, the latest first. It works while the store is damaged."""

    def described(path: Path) -> Backup:
        try:  # forgetting rewrites a backup, so the file's own time says little
            made = datetime.strptime(path.name[:26], "%Y-%m-%d_%H-%M-%S-%f").replace(tzinfo=UTC)
        except ValueError:
            made = datetime.fromtimestamp(path.stat().st_mtime, UTC)
        return Backup(path, made.astimezone(home.zone), path.stat().st_size, "before-restore" in path.name)

    return sorted(map(described, backups_in(home.folder)), key=lambda backup: backup.made, reverse=True)


@as_owner
def back_up(home: Home, target: Path | None = None) -> Written:
    """One file that holds everything. By default it goes in the home, where forgetting reaches it."""
    relic_folders.snapshot_changed(home)
    if target and target.is_dir():
        target = target / f"soul-{home.now():%Y-%m-%d_%H-%M-%S}{copies.BACKUP_SUFFIX}"
    if target and target.exists():
        raise SoulError("safety.exists", path=target)
    written = copies.back_up(home.db, target) if target else copies.automatic_backup(home.db, "manual")
    if not is_inside(written, home.folder):
        note_written_out(home, written)
    return Written(written.absolute(), home.db.page_key is not None)


@as_owner
def restore(home: Home, path: Path, ask_passphrase: AskPassphrase | None = None) -> Restored:
    """Replace the store with a backup or a JSON export. What was forgotten since stays forgotten."""
    done = restoring.restore(home, path, ask_passphrase)
    analyse(home, extract=False)
    write_views(home)
    return done


def export_archive(home: Home, folder: Path, passphrase: str | None = None) -> Written:
    """A folder in soul-archive's layout, sealed if there is a passphrase."""
    _check_target(home, folder)
    write_folder(home, folder, passphrase)
    note_written_out(home, folder)
    return Written(folder.absolute(), bool(passphrase))


def export_json(home: Home, file: Path) -> Written:
    if home.for_agent:
        raise SoulError("safety.not_for_agents")
    _check_target(home, file)
    relic_folders.snapshot_changed(home)
    write_json(home, file)
    note_written_out(home, file)
    return Written(file.absolute(), False)


def _check_target(home: Home, path: Path) -> None:
    if is_inside(path, home.folder):
        raise SoulError("safety.inside_home", path=path)
    if path.exists() and (not path.is_dir() or any(path.iterdir())):
        raise SoulError("safety.exists", path=path)


class Backups(Part):
    list = operation(listed, adopt=False)
    create = operation(back_up)
    restore = operation(restore, adopt=False)
    export_archive = operation(export_archive)
    export_json = operation(export_json)
