"""Which model is in use, what it has cost, and choosing another."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from soulkeep.api.opening import Part, operation
from soulkeep.errors import SoulError, UsageError
from soulkeep.keep import Keep
from soulkeep.model import configured_model
from soulkeep.model.budget import Budget
from soulkeep.model.setup import Kind, chosen
from soulkeep.store import spend
from soulkeep.store.progress import Report, no_report

if TYPE_CHECKING:
    from soulkeep.model.download import Offer

_KEY = "SOUL_MODEL_KEY"
_given_keys: set[str] = set()  # that `connect` put in the environment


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

    path = (file or download.download(download.suitable(), keep.home / "models", report)).absolute()
    LocalModel(path, Budget(keep)).load()
    keep.config.update({"model.file": str(path), "model.url": None, "model.name": None})
    return status(keep)


def connect(keep: Keep, url: str, name: str | None = None, key: str | None = None) -> None:
    """Use an OpenAI-compatible server, if it answers. The key lasts as long as this process."""
    before, old_key = {name: keep.config[name] for name in ("model.url", "model.name")}, os.environ.get(_KEY)
    if key and not key.isprintable():
        raise UsageError("model.bad_key")
    # A key that was given for one server must not go to the next.
    _use_key(key or (None if url != before["model.url"] and old_key in _given_keys else old_key))
    try:
        if url:
            keep.config.update({"model.url": url, "model.name": name or None})
        if (model := configured_model(keep)) is None:
            raise UsageError("model.bad_url")
        model.complete([{"role": "user", "content": keep.say("web_app.settings.model.probe")}])
    except SoulError:
        keep.config.update(before)
        _use_key(old_key)
        raise
    _given_keys.update([key] if key else [])


def disconnect(keep: Keep) -> None:
    if os.environ.get(_KEY) in _given_keys:
        _use_key(None)
    keep.config.update({"model.url": None, "model.name": None})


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
    connect = operation(connect)
    disconnect = operation(disconnect)
