"""Numbered migrations: `migrations/NNN_name.sql`, applied in order. Released ones never change."""

from pathlib import Path
from typing import TYPE_CHECKING

from soulkeep.errors import SoulError
from soulkeep.store.masking import MASKED_SINCE, UNMASKED, mask_stored

if TYPE_CHECKING:
    from soulkeep.store.database import Store

FOLDER = Path(__file__).with_name("migrations")


def migrations() -> list[tuple[int, Path]]:
    return sorted((int(path.name[:3]), path) for path in FOLDER.iterdir() if path.suffix == ".sql")


def newest_version() -> int:
    return migrations()[-1][0]


def migrate(db: "Store", *, back_up: bool = True) -> None:
    """Bring the store up to date, after a backup. One from a newer release is refused untouched."""
    newest = newest_version()
    version = db.value("PRAGMA user_version")
    if version > newest:
        raise SoulError("core.newer_store", path=db.path, found=version, known=newest)
    if version == newest:
        return
    # Before the backup, which would otherwise keep them.
    db.was_masked = 0 < version < MASKED_SINCE and mask_stored(db)
    if version > 0 and back_up:
        from soulkeep.store.copies import automatic_backup

        automatic_backup(db, f"before-format-{newest}")
    with db.transaction():
        version = db.value("PRAGMA user_version")  # another process may have been quicker
        for number, path in migrations():
            if number > version:
                db.execute(path.read_text(encoding="utf-8")).fetchall()
        db.execute(f"PRAGMA user_version = {newest}")
        if back_up and 0 < version < MASKED_SINCE:
            db.set(UNMASKED, True)
    if db.was_masked:
        db.execute("VACUUM; PRAGMA wal_checkpoint(TRUNCATE)").fetchall()
