"""The steps that follow an import, in order."""

from importlib import import_module
from typing import NamedTuple

from soulkeep.home import Home, as_owner
from soulkeep.store.progress import Report, no_report


class Step(NamedTuple):
    """A module with `update(home, report)`. It is imported late, and keeps its own imports late, so that
    a run with nothing new loads no model."""

    module: str
    extracts: bool = False  # unattended runs skip it unless `auto_extract` is on


STEPS = [
    Step(
        "soulkeep.archive.extraction_limit", extracts=True
    ),  # first, so that any later run resumes a killed one
    Step("soulkeep.archive.screening"),
    Step("soulkeep.recall.index"),
    Step("soulkeep.archive.pipeline"),
    Step("soulkeep.rapport.message_feelings"),
    Step("soulkeep.rapport.scoring"),
    Step("soulkeep.forge.passive"),
    Step("soulkeep.hosts.tone"),
]


@as_owner
def analyse(home: Home, *, extract: bool = True, report: Report = no_report) -> None:
    """Bring everything derived up to date with the messages."""
    for step in STEPS:
        if extract or not step.extracts:
            import_module(step.module).update(home, report)
