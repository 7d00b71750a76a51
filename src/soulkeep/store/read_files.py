"""Which files have been read, in which state and under which rules."""

from soulkeep.store.database import Store


def is_recorded(db: Store, path: str, rules: str, stamp: str) -> bool:
    return db.one("SELECT rules, stamp FROM read_files WHERE path = ?", (path,)) == (rules, stamp)


def checkpoints(db: Store, path: str, rules: str) -> dict[str, str]:
    sql = "SELECT key, p.stamp FROM read_parts p JOIN read_files USING (path) WHERE path = ? AND rules = ?"
    return dict(db.all(sql, (path, rules)))


def record(db: Store, path: str, rules: str, stamp: str, parts: dict[str, str]) -> None:
    db.execute("DELETE FROM read_files WHERE path = ? AND rules != ?", (path, rules))
    db.execute(
        "INSERT INTO read_files VALUES (?1, ?2, ?3) ON CONFLICT DO UPDATE SET stamp = ?3",
        (path, rules, stamp),
    )
    db.executemany("REPLACE INTO read_parts VALUES (?, ?, ?)", [(path, *part) for part in parts.items()])
