"""The steps that follow an import, in order."""

from importlib import import_module

from soulkeep.home import Home, as_owner
from soulkeep.store.progress import Report, allow_extraction, no_report

# Modules with `update(home, report)`. Each is imported late, and keeps its own imports late, so that a run
# with nothing new loads no model.
STEPS = [
    "soulkeep.archive.screening",
    "soulkeep.recall.index",
    "soulkeep.archive.pipeline",
    "soulkeep.rapport.message_feelings",
    "soulkeep.rapport.scoring",
    "soulkeep.forge.passive",
    "soulkeep.hosts.tone",
]


@as_owner
def analyse(home: Home, *, extract: bool = True, report: Report = no_report) -> None:
    """Bring everything derived up to date. Without `extract`, no facts are read from the new messages."""
    if extract:  # first, so that any later run resumes a killed one
        allow_extraction(home.db)
    for step in STEPS:
        import_module(step).update(home, report)
