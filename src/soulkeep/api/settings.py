"""The settings in config.json, and what follows from them."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from soulkeep.api.opening import Part, operation
from soulkeep.config import DIMENSIONS, SETTINGS
from soulkeep.errors import UsageError
from soulkeep.files import expanded
from soulkeep.home import Home, default_home, language_of_locale, locale_name
from soulkeep.hosts.known import NAMES as HOSTS

__all__ = ["DIMENSIONS", "HOSTS", "default_home", "expanded"]

# These describe the store, and only protecting it can make them true.
_READ_ONLY = ("encryption", "protection_enabled", "keyring")


class Paths(NamedTuple):
    home: Path
    config: Path
    store: Path


def locale_language() -> str:
    return language_of_locale(locale_name())


def default_language() -> str:
    """The default home's language setting, else the locale's. It neither makes a home nor fails on one."""
    try:
        chosen = json.loads((default_home() / "config.json").read_bytes())["language"]
    except (OSError, ValueError, LookupError, TypeError, RecursionError):
        chosen = None
    return language_of_locale(str(chosen or locale_name()))


def paths(home: Home) -> Paths:
    return Paths(home.folder, home.config.path, home.store_path)


def values(home: Home) -> dict[str, Any]:
    """Every setting by its dotted name, defaults included."""
    return home.config.values()


def get(home: Home, name: str) -> Any:
    return home.config[_known(name)]


def is_set(home: Home, name: str) -> bool:
    return home.config.is_set(_known(name))


def update(home: Home, changes: Mapping[str, Any]) -> None:
    """None puts a setting back to its default. If one value is not allowed, nothing changes."""
    for name in changes:
        if _known(name) in _READ_ONLY:
            raise UsageError("core.set_by_protect", name=name)
    named = changes.get("workspace")
    folder = _workspace(named) if isinstance(named, str) and named != home.config["workspace"] else None
    home.config.update({**changes, **({"workspace": str(folder)} if folder else {})})
    home.reread_settings()
    if folder and not any((folder / name).is_file() for name in ("SOUL.md", "AGENTS.md", "CLAUDE.md")):
        home.warn(home.say("core.empty_workspace", path=folder))


def _workspace(named: str) -> Path | None:
    if not named:
        return None
    if not (folder := expanded(named)).is_dir():
        raise UsageError("core.no_workspace", path=named)
    return folder.absolute()


def parse(name: str, text: str) -> Any:
    """A typed value as JSON where that fits the setting, else as text, else as a list split at commas."""
    try:
        as_json = [json.loads(text.lower() if text.isalpha() else text)]
    except (ValueError, RecursionError):
        as_json = []
    listed = [item.strip() for item in text.split(",") if item.strip()]
    accepts = SETTINGS[_known(name)].accepts
    return next((value for value in (*as_json, text, listed) if value is None or accepts(value)), text)


def _known(name: str) -> str:
    if name not in SETTINGS:
        raise UsageError("core.unknown_setting", name=name)
    return name


class Settings(Part):
    paths = operation(paths, adopt=False)
    values = operation(values, adopt=False)
    get = operation(get, adopt=False)
    is_set = operation(is_set, adopt=False)
    update = operation(update, adopt=False)
    parse = staticmethod(parse)
