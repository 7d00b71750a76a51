"""`state.json`, `history.jsonl` and `SYNCRATE.md`: soulsync's files, written as views of the store."""

import json
from pathlib import Path

from soulkeep.files import write_atomically
from soulkeep.home import Home
from soulkeep.hosts.known.openclaw import openclaw_folder
from soulkeep.jsonable import to_json_text
from soulkeep.rapport.days import history
from soulkeep.rapport.notices import tone_for
from soulkeep.rapport.overview import read_status, wording

STATE_FILE = "state.json"
HISTORY_FILE = "history.jsonl"
STATUS_PAGE = "SYNCRATE.md"
BACKUP_SUFFIX = ".soulsync"

_MARKUP = str.maketrans("", "", "<>`*_[]\\")


def soulsync_folder() -> Path:
    return openclaw_folder() / "syncrate"


def views_folder(home: Home) -> Path:
    return soulsync_folder() if not home.is_named and openclaw_folder().is_dir() else home.folder


def write_views(home: Home) -> None:
    """Bring the files up to date. One that cannot be written is warned of: the store is the record."""
    # Under the write lock, so that a slower process cannot put back an older state.
    with home.db.transaction():
        status = read_status(home)
        if status.state is None:
            return
        days = history(home, with_notes=home.db.page_key is None)  # notes must not leave a protected store
        contents = {
            views_folder(home) / HISTORY_FILE: "".join(to_json_text(day) + "\n" for day in days),
            views_folder(home) / STATE_FILE: json.dumps(status.to_json(), ensure_ascii=False, indent=2)
            + "\n",
        }
        if home.workspace and home.workspace.is_dir():
            values = wording(home, status) | {"level": status.level_name.translate(_MARKUP)}
            contents[home.workspace / STATUS_PAGE] = home.say(
                "rapport.page", tone=tone_for(home, status), **values
            )
        for path, text in contents.items():
            try:
                content = text.encode(errors="replace")
                if not path.exists() or path.read_bytes() != content:
                    write_atomically(path, content)
            except OSError as error:
                home.warn(home.say("rapport.view_not_written", path=path, reason=error.strerror))
