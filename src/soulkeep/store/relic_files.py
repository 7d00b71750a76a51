"""The files of the Relics in the home: in the store while it is protected, and otherwise on disk.

A file that is put into a protected Relic's folder counts at once, and outranks the stored one.
"""

from collections.abc import Callable
from pathlib import Path

from soulkeep.files import write_atomically
from soulkeep.store.database import Store

SHELF = "relics"


def stored(db: Store, folder: Path) -> dict[str, bytes]:
    place = _place(db, folder / "file")
    return dict(db.all("SELECT name, content FROM relic_files WHERE folder = ?", place[:1])) if place else {}


def read(db: Store, path: Path) -> bytes | None:
    """None unless this file is only in the store."""
    place = None if path.exists() else _place(db, path)
    sql = "SELECT content FROM relic_files WHERE folder = ? AND name = ?"
    content: bytes | None = db.value(sql, place) if place else None
    return content


def is_kept_in_store(db: Store, path: Path) -> bool:
    return db.page_key is not None and _place(db, path) is not None


def write(db: Store, path: Path, content: bytes | str | None) -> None:
    """None removes the file."""
    place = _place(db, path)
    if content is not None and place and db.page_key:
        data = content.encode() if isinstance(content, str) else content
        db.execute("REPLACE INTO relic_files VALUES (?, ?, ?)", (*place, data))
        (db.path.parent / SHELF / place[0]).mkdir(mode=0o700, parents=True, exist_ok=True)
        db.after_commit(lambda: path.unlink(missing_ok=True))
        return
    if content is None:
        path.unlink(missing_ok=True)
    else:
        write_atomically(path, content)
    if place:
        db.execute("DELETE FROM relic_files WHERE folder = ? AND name = ?", place)


def every_file(db: Store) -> list[tuple[Path, bytes]]:
    shelf = db.path.parent / SHELF
    rows = db.all("SELECT * FROM relic_files")
    return [(shelf / folder / name, data) for folder, name, data in rows if _place(db, shelf / folder / name)]


def edit(db: Store, change: Callable[[str, str, bytes], bytes]) -> None:
    """`change` is given each file's folder, name and content."""
    for folder, name, content in db.all("SELECT * FROM relic_files"):
        if (new := change(folder, name, content)) != content:
            db.execute("REPLACE INTO relic_files VALUES (?, ?, ?)", (folder, name, new))


def remove_folder(db: Store, folder: Path) -> None:
    if place := _place(db, folder / "file"):
        db.execute("DELETE FROM relic_files WHERE folder = ?", place[:1])


def _place(db: Store, path: Path) -> tuple[str, str] | None:
    shelf, path = (db.path.parent / SHELF).resolve(), path.resolve()
    parts = path.relative_to(shelf).parts if path.is_relative_to(shelf) else ()
    return (parts[0], "/".join(parts[1:])) if len(parts) > 1 else None
