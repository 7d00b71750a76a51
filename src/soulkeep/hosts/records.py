"""`installs.json`: what was changed in each host. Being outside the store, it needs no passphrase."""

import json
import os
import sys
from dataclasses import asdict, dataclass, field
from pathlib import Path

from soulkeep.errors import SoulError
from soulkeep.files import write_atomically
from soulkeep.home import Home
from soulkeep.hosts import changes, known, schedulers
from soulkeep.hosts.changes import Change

FILE = "installs.json"
# A scheduler, and some hosts, start us without these. None is a secret.
SESSION_VARIABLES = (
    "SOUL_WORKSPACE",
    "SOUL_MODEL_URL",
    "SOUL_MODEL",
    "SOUL_GARDEN_URL",
    "DBUS_SESSION_BUS_ADDRESS",
)
KEY_IS_KEPT = "SOUL_MODEL_KEY_IN_KEYRING"

_KINDS: dict[str, type[Change]] = {
    "file": changes.OwnFile,
    "tone": changes.ToneBlock,
    "setting": changes.Setting,
    "listed": changes.ListedSetting,
    "cron": schedulers.CronJob,
    "launchd": schedulers.LaunchdJob,
    "schtasks": schedulers.WindowsJob,
    **dict.fromkeys(known.NAMES, schedulers.HostJob),
}
_NAMES = {kind: name for name, kind in _KINDS.items()}


@dataclass
class Install:
    changes: list[Change] = field(default_factory=list)  # in the order in which they were made
    variables: dict[str, str] = field(default_factory=dict)  # of the installing shell; a scheduler has none


def load(home: Home) -> dict[str, Install]:
    try:
        saved = json.loads((home.folder / FILE).read_bytes())
        return {
            host: Install([_KINDS[item.pop("kind")](**item) for item in entry["changes"]], entry["variables"])
            for host, entry in saved["hosts"].items()
        }
    except FileNotFoundError:
        return {}
    except (ValueError, LookupError, TypeError, AttributeError):
        raise SoulError("hosts.bad_record", path=home.folder / FILE) from None


def use_variables(home: Home) -> None:
    """Give this process those of the installing shell's variables that it lacks."""
    variables = {name: value for install in load(home).values() for name, value in install.variables.items()}
    # A session's bus moves with each login, unless it is the user's own at the usual place.
    if sys.platform == "linux" and variables and (bus := Path(f"/run/user/{os.getuid()}/bus")).exists():
        variables["DBUS_SESSION_BUS_ADDRESS"] = f"unix:path={bus}"
    is_same_model = os.environ.get("SOUL_MODEL_URL") in (None, variables.get("SOUL_MODEL_URL"))
    for name, value in variables.items():
        os.environ.setdefault(name, value)
    if KEY_IS_KEPT in variables and is_same_model and "SOUL_MODEL_KEY" not in os.environ:
        from soulkeep.store.keys import remembered_passphrase

        os.environ["SOUL_MODEL_KEY"] = remembered_passphrase(model_key_name(home)) or ""


def model_key_name(home: Home) -> Path:
    """What the model's key is kept under in the system keyring."""
    return home.folder / "model-key"


def save(home: Home, installs: dict[str, Install]) -> None:
    hosts = {
        host: {
            "variables": install.variables,
            "changes": [{"kind": _kind_of(change), **asdict(change)} for change in install.changes],
        }
        for host, install in installs.items()
        if install.changes
    }
    if hosts:
        write_atomically(home.folder / FILE, json.dumps({"format": 1, "hosts": hosts}, indent=2) + "\n")
    else:
        (home.folder / FILE).unlink(missing_ok=True)


def _kind_of(change: Change) -> str:
    return change.target if isinstance(change, schedulers.HostJob) else _NAMES[type(change)]
