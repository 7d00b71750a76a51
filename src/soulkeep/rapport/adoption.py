"""Taking over from soulsync: its rate, style, history and settings."""

import re
from contextlib import suppress
from datetime import date
from pathlib import Path
from typing import Any

from soulkeep.config import SETTINGS
from soulkeep.errors import SoulError
from soulkeep.files import write_atomically
from soulkeep.home import Home, default_home
from soulkeep.hosts.known.openclaw import openclaw_folder
from soulkeep.jsontext import lenient_json
from soulkeep.printable import one_line
from soulkeep.rapport import state as kept
from soulkeep.rapport.days import ADOPTED, record_day
from soulkeep.rapport.formula import Tally
from soulkeep.rapport.received import signal_in
from soulkeep.rapport.soulsync_files import (
    BACKUP_SUFFIX,
    HISTORY_FILE,
    STATE_FILE,
    soulsync_folder,
    write_views,
)

# The Garden's address is left out: having had it is not joining.
ADOPTED_SETTINGS = (
    "levelUpSpeed",
    "dailyMaxIncrease",
    "dailyDecay",
    "decayThresholdDays",
    "personalityType",
    "language",
    "customLevels",
)


def adopt(home: Home) -> bool:
    """Adopt soulsync's files if there are any and our own rate has not started."""
    if kept.load_state(home.db) or not (folder := _folder_with_files(home)):
        return False
    return _adopt_from(home, folder, is_named=False)


def is_soulsync_folder(folder: Path) -> bool:
    """Whether it holds soulsync's state, and nothing that could be a chat."""
    try:
        names = {path.name.removesuffix(BACKUP_SUFFIX) for path in folder.glob("[!.]*")}
        known = {STATE_FILE, HISTORY_FILE, "config.json", "SYNCRATE.md"}
        return names <= known and "syncRate" in _object_in(_text_of(folder / STATE_FILE))
    except OSError:
        return False


def adopt_named(home: Home, folder: Path) -> None:
    """Adopt a folder that the person named. It replaces a starting rate, but never a scored day."""
    adopt(home)
    if _adopt_from(home, folder, is_named=True):
        write_views(home)
    else:
        home.warn(home.say("rapport.already_running", path=folder))


def _adopt_from(home: Home, folder: Path, *, is_named: bool) -> bool:
    with home.db.transaction():
        if (state := kept.load_state(home.db)) and not (is_named and state.provisional):
            return False
        found = _read_state(folder / STATE_FILE)
        rows = _read_history(home, folder / HISTORY_FILE)
        if not found and not rows:
            return False
        if not is_named:
            _keep_copies(folder)
        _adopt_settings(home, folder)
        for row in rows:
            note = one_line(row["trigger"], 500) if isinstance(row.get("trigger"), str) else None
            change = row["change"] if _is_number(row.get("change"), -100, 100) else 0
            record_day(home.db, row["date"], row["syncRate"], change, ADOPTED, Tally(), note)
        _adopt_state(home, found or {"syncRate": rows[-1]["syncRate"]}, rows[-1]["date"] if rows else None)
    home.warn(home.say("rapport.adopted", path=folder, count=len(rows)))
    return True


def _folder_with_files(home: Home) -> Path | None:
    folders = [home.folder, home.folder / soulsync_folder().name]
    if home.folder == default_home().absolute():  # a demo's home must not take the person's real rate
        folders.insert(len(folders) if home.is_named else 0, soulsync_folder())
    return next((at for at in folders if (at / STATE_FILE).exists() or (at / HISTORY_FILE).exists()), None)


def _read_state(path: Path) -> dict[str, Any]:
    if not path.exists():
        return {}
    found = _object_in(_text_of(path))
    if not _is_number(found.get("syncRate"), 0, 100):
        raise SoulError("rapport.bad_state", path=path)
    return found


def _read_history(home: Home, path: Path) -> list[dict[str, Any]]:
    """Oldest first. soulsync could score a day twice; the later row holds the rate that stood."""
    rows = {}
    for number, line in enumerate(re.split("\r\n?|\n", _text_of(path)) if path.exists() else (), 1):
        row = _object_in(line)
        if (day := _date_in(row.get("date"))) and _is_number(row.get("syncRate"), 0, 100):
            rows[day] = row | {"date": day}
        elif line.strip():
            home.warn(home.say("rapport.bad_history_line", path=path, line=number, suffix=BACKUP_SUFFIX))
    return [rows[day] for day in sorted(rows)]


def _keep_copies(folder: Path) -> None:
    """The views are about to replace these files."""
    for name in (STATE_FILE, HISTORY_FILE):
        copy = folder / (name + BACKUP_SUFFIX)
        if (folder / name).exists() and not copy.exists():
            try:
                write_atomically(copy, (folder / name).read_bytes())
            except PermissionError:
                return  # nor can a view be written there


def _adopt_state(home: Home, found: dict[str, Any], last_row: str | None) -> None:
    for name in ("lastUpdated", "lastEmotionalInteraction"):
        if found.get(name) and not _date_in(found[name]):
            home.warn(home.say("rapport.bad_date", name=name))
    updated = _date_in(found.get("lastUpdated")) or last_row or home.today()
    quiet_days, anonymous_id = found.get("consecutiveQuietDays", 0), found.get("anonymousId")
    state = kept.State(
        rate=found["syncRate"],
        # A date with no row may be that of the first run, on a day that had not finished.
        scored_through=max(last_row or "", kept.shifted(updated, -1)),
        updated=updated,
        anonymous_id=one_line(anonymous_id) if isinstance(anonymous_id, str) else kept.new_anonymous_id(),
        last_emotional=_date_in(found.get("lastEmotionalInteraction")),
        quiet_days=int(quiet_days) if _is_number(quiet_days, 0, 100_000) else 0,
    )
    kept.save_state(home.db, state._replace(quiet_at_start=state.quiet_days))
    home.db.set(kept.WELCOMED, True)
    if found.get("personalityType") in kept.STYLES:
        home.db.set(kept.STYLE, found["personalityType"])
    signals: dict[str, Any] = {"emittedOn": updated} if found.get("signalEmittedToday") is True else {}
    if received := signal_in(found.get("receivedSignal")):
        signals["receivedSignal"] = received
        signals["receivedSignalDate"] = _date_in(found.get("receivedSignalDate"))
    home.db.set(kept.SIGNALS, signals | home.db.get(kept.SIGNALS, {}) or None)


def _adopt_settings(home: Home, folder: Path) -> None:
    skill_parents = [parent for parent in (home.workspace, openclaw_folder()) if parent]
    places = [folder, *(parent / "skills" / "soulsync" for parent in skill_parents)]
    configs = (place / "config.json" for place in places if place != home.folder)
    path = next(filter(Path.is_file, configs), None)
    if path is None:
        return
    found = _object_in(_text_of(path))
    if not found:
        home.warn(home.say("rapport.bad_soulsync_config", path=path))
    changes = {}
    for name in ADOPTED_SETTINGS:
        if name not in found or home.config.is_set(name):
            continue
        if SETTINGS[name].accepts(found[name]):
            changes[name] = found[name]
        else:
            home.warn(
                home.say("core.setting_reset", name=name, found=found[name], default=SETTINGS[name].default)
            )
    home.config.update(changes)
    home.reread_settings()


def _text_of(path: Path) -> str:
    from soulkeep.sources.decoding import decode

    return decode(path.read_bytes())


def _object_in(content: str) -> dict[str, Any]:
    """An agent wrote these files by hand, so comments, stray commas and quoted numbers all occur."""
    try:
        fields: dict[str, Any] = lenient_json(content[content.find("{") : content.rfind("}") + 1])
    except (ValueError, RecursionError):
        return {}
    for name in ("syncRate", "change", "consecutiveQuietDays"):
        if isinstance(fields.get(name), str):
            with suppress(ValueError):
                fields[name] = float(fields[name].removesuffix("%"))
    return fields


def _date_in(value: Any) -> str | None:
    try:
        day = date.fromisoformat(re.sub("[/.]", "-", value[:10]))
    except (TypeError, ValueError, LookupError):
        return None
    return day.isoformat() if 1970 <= day.year < 9999 else None


def _is_number(value: Any, low: float, high: float) -> bool:
    return type(value) in (int, float) and low <= value <= high
