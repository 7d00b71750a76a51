"""Which model is in use, what it has cost, and setting up a local one."""

from dataclasses import dataclass
from pathlib import Path

from soulkeep.keep import Keep
from soulkeep.model.budget import Budget
from soulkeep.model.setup import Kind, chosen
from soulkeep.store import spend
from soulkeep.store.progress import Report, no_report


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


def set_up(keep: Keep, file: Path | None = None, report: Report = no_report) -> ModelStatus:
    """Use this GGUF file, or download the model that suits the machine. Settings change once it loads."""
    from soulkeep.model import download
    from soulkeep.model.local import LocalModel

    path = (file or download.download(download.suitable(), keep.home / "models", report)).absolute()
    LocalModel(path, Budget(keep)).load()
    keep.config.update({"model.file": str(path), "model.url": None, "model.name": None})
    return status(keep)
