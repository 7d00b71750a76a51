"""The last message that extraction may read. Only a learn that extracts advances it."""

from soulkeep.home import Home
from soulkeep.store import Store, progress

_SETTING = "archive.allowed_up_to"


def update(home: Home, report: progress.Report) -> None:
    db = home.db
    if allowed_up_to(db) < progress.newest_message(db):
        with db.transaction():
            db.set(_SETTING, progress.newest_message(db))


def allowed_up_to(db: Store) -> int:
    return min(int(db.get(_SETTING, 0)), progress.newest_message(db))
