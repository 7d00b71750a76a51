"""Finding the folder in which a host keeps `SOUL.md`."""

import os
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Any


def find_workspace(openclaw: Path) -> Path | None:
    """OpenClaw's workspace, else Hermes's home. The coding agents have none."""
    for folder in (openclaw_workspace(openclaw), hermes_folder()):
        if folder.is_dir():
            return folder
    return None


def hermes_folder() -> Path:
    local = os.environ.get("LOCALAPPDATA") if sys.platform == "win32" else None
    usual = Path(local, "hermes") if local else Path.home() / ".hermes"
    return Path(os.environ.get("HERMES_HOME") or usual).expanduser()


def openclaw_state(home: Path, environment: Mapping[str, str]) -> Path:
    if named := environment.get("OPENCLAW_STATE_DIR"):
        return Path(named).expanduser()
    home = Path(environment.get("OPENCLAW_HOME") or home).expanduser()
    profile = environment.get("OPENCLAW_PROFILE", "default")
    return home / (".openclaw" if profile in ("", "default") else f".openclaw-{profile}")


def openclaw_config_path(state: Path) -> Path:
    return Path(os.environ.get("OPENCLAW_CONFIG_PATH") or state / "openclaw.json").expanduser()


def openclaw_workspace(state: Path) -> Path:
    named = _configured_workspace(openclaw_config_path(state)) or os.environ.get("OPENCLAW_WORKSPACE_DIR")
    return Path(named).expanduser() if named else state / "workspace"


def _configured_workspace(path: Path) -> str | None:
    try:
        source = path.read_text(encoding="utf-8-sig")
        if "workspace" not in source:
            return None
        import json5

        config = json5.loads(source)
    except (OSError, ValueError):
        return None
    return _text_at(config, "agents", "entries", "main", "workspace") or _text_at(
        config, "agents", "defaults", "workspace"
    )


def _text_at(found: Any, *path: str) -> str | None:
    for name in path:
        found = found.get(name) if isinstance(found, dict) else None
    return found if isinstance(found, str) else None
