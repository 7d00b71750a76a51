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
from soulkeep.home import Home
from soulkeep.llm.budget import Budget
from soulkeep.llm.setup import Kind, chosen, configured_model, endpoint
from soulkeep.store import spend
from soulkeep.store.progress import Report, no_report

if TYPE_CHECKING:
    from soulkeep.llm.download import Offer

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


def status(home: Home) -> ModelStatus:
    db, today = home.db, home.today()
    return ModelStatus(
        *chosen(home),
        tokens_used=spend.used(db, "asked", "background"),
        tokens_today=spend.used(db, "asked", "background", day=today),
        study_tokens=spend.used(db, "study"),
        run_cap=int(home.config["model.runTokens"]),
        background_cap=int(home.config["model.backgroundTokens"]),
    )


def is_configured(home: Home) -> bool:
    return configured_model(home) is not None


def offer() -> "Offer":
    """The model that `set_up` would download for this machine."""
    from soulkeep.llm import download

    return download.suitable()


def set_up(home: Home, file: Path | None = None, report: Report = no_report) -> ModelStatus:
    """Use this GGUF file, or download the model that suits the machine. Settings change once it loads."""
    from soulkeep.llm import download
    from soulkeep.llm.local import LocalModel

    with _choosing(home) as choice:
        path = (file or download.download(download.suitable(), home.folder / _FOLDER, report)).absolute()
        LocalModel(path, Budget(home)).load()
        choice["model.file"] = str(path)
    return status(home)


def downloads(home: Home) -> list[Path]:
    """The models in the home, whole or partly downloaded."""
    return sorted((home.folder / _FOLDER).glob("*.gguf*"))


def delete_downloads(home: Home) -> None:
    for path in downloads(home):
        if home.config["model.file"] == str(path):
            home.config.set("model.file", None)
        path.unlink()


def connect(home: Home, url: str, name: str | None = None, key: str | None = None) -> None:
    """Use an OpenAI-compatible server, once it has answered. The key lasts as long as this process."""
    old_key = os.environ.get(_KEY, "")
    # A key that was given for one server must not go to the next.
    used = key or ("" if url != home.config["model.url"] and old_key in _given_keys else old_key)
    with _choosing(home) as choice:
        probe = [{"role": "user", "content": home.say("model.probe")}]
        endpoint(home, url, name, used, Budget(home)).complete(probe)
        choice.update({"model.url": url, "model.name": name})
    _use_key(used)
    _given_keys.update([key] if key else [])


def disconnect(home: Home) -> None:
    """Use no model, of whatever kind it was."""
    with _choosing(home):
        if os.environ.get(_KEY) in _given_keys:
            _use_key(None)


@contextmanager
def _choosing(home: Home) -> Iterator[dict[str, str | None]]:
    """Saves the settings that the block fills in, unless another choice was saved while it ran."""

    def saved() -> list[object]:
        on_disk = Config(home.config.path)
        return [_choices_made[home.folder], *(on_disk[name] for name in _CHOICE)]

    before, choice = saved(), dict[str, str | None].fromkeys(_CHOICE)
    yield choice
    if saved() != before:
        raise SoulError("model.overtaken")
    _choices_made[home.folder] += 1
    home.config.update(choice)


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
