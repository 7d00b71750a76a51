"""Backups, exports, and restoring from either."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING

from soulkeep import rapport
from soulkeep.api.analysis import analyse
from soulkeep.api.opening import Part, operation
from soulkeep.errors import SoulError
from soulkeep.files import is_inside, write_atomically
from soulkeep.keep import Keep, as_owner
from soulkeep.safety import relic_folders
from soulkeep.safety.leftovers import note_written_out

if TYPE_CHECKING:
    from soulkeep.safety.restoring import Restored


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


def listed(keep: Keep) -> list[Backup]:
    """The backups in the home, the latest first. It works while the store is damaged."""
    from soulkeep.safety.backups import backups_in

    def described(path: Path) -> Backup:
        try:  # forgetting rewrites a backup, so the file's own time says little
            made = datetime.strptime(path.name[:26], "%Y-%m-%d_%H-%M-%S-%f").replace(tzinfo=UTC)
        except ValueError:
            made = datetime.fromtimestamp(path.stat().st_mtime, UTC)
        return Backup(path, made.astimezone(keep.zone), path.stat().st_size, "before-restore" in path.name)

    return sorted(map(described, backups_in(keep.home)), key=lambda backup: backup.made, reverse=True)


@as_owner
def back_up(keep: Keep, target: Path | None = None) -> Written:
    """One file that holds everything. By default it goes in the home, where forgetting reaches it."""
    from soulkeep.safety.backups import make_backup

    relic_folders.snapshot_changed(keep)
    written = make_backup(keep, target)
    if not is_inside(written, keep.home):
        note_written_out(keep, written)
    return Written(written.absolute(), keep.db.page_key is not None)


@as_owner
def restore(keep: Keep, path: Path, ask_passphrase: Callable[[], str | None] | None = None) -> "Restored":
    """Replace the store with a backup or a JSON export. What was forgotten since stays forgotten."""
    from soulkeep.safety import restoring

    done = restoring.restore(keep, path, ask_passphrase)
    analyse(keep, extract=False)
    rapport.write_views(keep)
    return done


def export_archive(keep: Keep, folder: Path, passphrase: str | None = None) -> Written:
    """A folder in soul-archive's layout, sealed if there is a passphrase."""
    from soulkeep.safety.originals.writing import write_folder

    _check_target(keep, folder)
    write_folder(keep, folder, passphrase)
    note_written_out(keep, folder)
    return Written(folder.absolute(), bool(passphrase))


def export_json(keep: Keep, file: Path) -> Written:
    from soulkeep.safety.whole_export import write_json

    if keep.for_agent:
        raise SoulError("safety.not_for_agents")
    _check_target(keep, file)
    relic_folders.snapshot_changed(keep)
    write_json(keep, file)
    note_written_out(keep, file)
    return Written(file.absolute(), False)


def save_report(keep: Keep, path: Path, content: bytes, *, quotes: bool) -> None:
    """Write a report outside the home. One with `quotes` is noted, so that forgetting can point to it."""
    if is_inside(path, keep.home):
        raise SoulError("web.inside_home", path=path, home=keep.home)
    if path.is_dir():
        raise SoulError("web.is_folder", path=path)
    try:
        write_atomically(path, content)
    except OSError as error:
        raise SoulError("core.file_error", path=path, reason=error.strerror) from None
    if quotes:
        note_written_out(keep, path)


def _check_target(keep: Keep, path: Path) -> None:
    if is_inside(path, keep.home):
        raise SoulError("safety.inside_home", path=path)
    if path.exists() and (not path.is_dir() or any(path.iterdir())):
        raise SoulError("safety.exists", path=path)


class Backups(Part):
    list = operation(listed, adopt=False)
    create = operation(back_up)
    restore = operation(restore, adopt=False)
    export_archive = operation(export_archive)
    export_json = operation(export_json)
    save_report = operation(save_report)
