"""Which model is in use, what it has cost, and choosing another."""

import os
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from soulkeep.api.opening import Part, operation
from soulkeep.config import Config
from soulkeep.errors import SoulError
from soulkeep.keep import Keep
from soulkeep.model import configured_model
from soulkeep.model.budget import Budget
from soulkeep.model.setup import Kind, chosen, endpoint
from soulkeep.store import spend
from soulkeep.store.progress import Report, no_report

if TYPE_CHECKING:
    from soulkeep.model.download import Offer

_KEY = "SOUL_MODEL_KEY"
_given_keys: set[str] = set()  # that `connect` put in the environment
_FOLDER = "models"
_CHOICE = ("model.url", "model.name", "model.file", "model.openclaw")
_choices_made = Counter[Path]()  # by home, since choosing the same again leaves no trace in the settings


@dataclass(frozen=True)
class ModelStatus:
    kind: Kind
    name: str | None
    tokens_used: int  # ever, by the configured models
    tokens_today: int
    study_tokens: int  # ever, by the person's agent; estimated
    run_cap: int
    background_cap: int  # for each day; 0 is off


def status(keep: Keep) -> ModelStatus:
    db, today = keep.db, keep.now().date().isoformat()
    return ModelStatus(
        *chosen(keep),
        tokens_used=spend.used(db, "asked", "background"),
        tokens_today=spend.used(db, "asked", "background", day=today),
        study_tokens=spend.used(db, "study"),
        run_cap=int(keep.config["model.runTokens"]),
        background_cap=int(keep.config["model.backgroundTokens"]),
    )


def is_configured(keep: Keep) -> bool:
    return configured_model(keep) is not None


def offer() -> "Offer":
    """The model that `set_up` would download for this machine."""
    from soulkeep.model import download

    return download.suitable()


def set_up(keep: Keep, file: Path | None = None, report: Report = no_report) -> ModelStatus:
    """Use this GGUF file, or download the model that suits the machine. Settings change once it loads."""
    from soulkeep.model import download
    from soulkeep.model.local import LocalModel

    with _choosing(keep) as choice:
        path = (file or download.download(download.suitable(), keep.home / _FOLDER, report)).absolute()
        LocalModel(path, Budget(keep)).load()
        choice["model.file"] = str(path)
    return status(keep)


def downloads(keep: Keep) -> list[Path]:
    """The models in the home, whole or partly downloaded."""
    return sorted((keep.home / _FOLDER).glob("*.gguf*"))


def delete_downloads(keep: Keep) -> None:
    for path in downloads(keep):
        if keep.config["model.file"] == str(path):
            keep.config.set("model.file", None)
        path.unlink()


def connect(keep: Keep, url: str, name: str | None = None, key: str | None = None) -> None:
    """Use an OpenAI-compatible server, once it has answered. The key lasts as long as this process."""
    old_key = os.environ.get(_KEY, "")
    # A key that was given for one server must not go to the next.
    used = key or ("" if url != keep.config["model.url"] and old_key in _given_keys else old_key)
    with _choosing(keep) as choice:
        probe = [{"role": "user", "content": keep.say("model.probe")}]
        endpoint(keep, url, name, used, Budget(keep)).complete(probe)
        choice.update({"model.url": url, "model.name": name})
    _use_key(used)
    _given_keys.update([key] if key else [])


def disconnect(keep: Keep) -> None:
    """Use no model, of whatever kind it was."""
    with _choosing(keep):
        if os.environ.get(_KEY) in _given_keys:
            _use_key(None)


@contextmanager
def _choosing(keep: Keep) -> Iterator[dict[str, str | None]]:
    """Saves the settings that the block fills in, unless another choice was saved while it ran."""

    def saved() -> list[object]:
        on_disk = Config(keep.config.path)
        return [_choices_made[keep.home], *(on_disk[name] for name in _CHOICE)]

    before, choice = saved(), dict[str, str | None].fromkeys(_CHOICE)
    yield choice
    if saved() != before:
        raise SoulError("model.overtaken")
    _choices_made[keep.home] += 1
    keep.config.update(choice)


def _use_key(key: str | None) -> None:
    """Keys are read only from the environment, so that none is written to disk."""
    if key:
        os.environ[_KEY] = key
    else:
        os.environ.pop(_KEY, None)


class Model(Part):
    status = operation(status)
    is_configured = operation(is_configured)
    offer = staticmethod(offer)
    set_up = operation(set_up)
    downloads = operation(downloads)
    delete_downloads = operation(delete_downloads)
    connect = operation(connect)
    disconnect = operation(disconnect)
