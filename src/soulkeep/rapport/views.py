"""`state.json`, `history.jsonl` and `SYNCRATE.md`: soulsync's files, written as views of the store."""

import json
from pathlib import Path

from soulkeep.files import write_atomically
from soulkeep.hosts.known.openclaw import openclaw_folder
from soulkeep.jsonable import to_json_text
from soulkeep.keep import Keep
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


def views_folder(keep: Keep) -> Path:
    return soulsync_folder() if not keep.home_is_named and openclaw_folder().is_dir() else keep.home


def write_views(keep: Keep) -> None:
    """Bring the files up to date. One that cannot be written is warned of: the store is the record."""
    # Under the write lock, so that a slower process cannot put back an older state.
    with keep.db.transaction():
        status = read_status(keep)
        if status.state is None:
            return
        days = history(keep, with_notes=keep.db.page_key is None)  # notes must not leave a protected store
        contents = {
            views_folder(keep) / HISTORY_FILE: "".join(to_json_text(day) + "\n" for day in days),
            views_folder(keep) / STATE_FILE: json.dumps(status.to_json(), ensure_ascii=False, indent=2)
            + "\n",
        }
        if keep.workspace and keep.workspace.is_dir():
            values = wording(keep, status) | {"level": status.level_name.translate(_MARKUP)}
            contents[keep.workspace / STATUS_PAGE] = keep.say(
                "rapport.page", tone=tone_for(keep, status), **values
            )
        for path, text in contents.items():
            try:
                content = text.encode(errors="replace")
                if not path.exists() or path.read_bytes() != content:
                    write_atomically(path, content)
            except OSError as error:
                keep.warn(keep.say("rapport.view_not_written", path=path, reason=error.strerror))


def remove_views(keep: Keep) -> None:
    """For erasing everything. Left behind, the files would be adopted again."""
    for name in (STATE_FILE, HISTORY_FILE):
        (views_folder(keep) / name).unlink(missing_ok=True)
    if keep.workspace:
        (keep.workspace / STATUS_PAGE).unlink(missing_ok=True)
