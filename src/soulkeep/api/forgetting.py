"""Erasing, followed by the analysis that brings the rest up to date."""

from soulkeep.api.analysis import analyse
from soulkeep.api.opening import Part, operation
from soulkeep.home import Home, as_owner
from soulkeep.privacy import forgetting, retention
from soulkeep.privacy.file_edits import FileEdit
from soulkeep.privacy.forgetting import ErasurePlan, Forgotten, plan
from soulkeep.privacy.people import TwoPeople
from soulkeep.privacy.retention import Retention
from soulkeep.privacy.selection import Selection

__all__ = ["ErasurePlan", "FileEdit", "Forgotten", "Retention", "Selection", "TwoPeople", "forget", "plan"]


@as_owner
def forget(home: Home, selection: Selection, planned: ErasurePlan | None = None) -> Forgotten:
    done = forgetting.forget(home, selection, planned)
    analyse(home, extract=False)
    return done


@as_owner
def apply_retention(home: Home, *, previewed: bool = False) -> Retention | None:
    """Erase what is past the retention limit. Under a new limit it first only counts, unless `previewed`."""
    done = retention.apply_retention(home, previewed=previewed)
    if done and done.erased:
        analyse(home, extract=False)
    return done


def counts_in_words(home: Home, found: ErasurePlan | Forgotten | Retention) -> dict[str, object]:
    counts = {name: home.say(f"safety.{name}", count=getattr(found, name)) for name in ("messages", "claims")}
    return {**vars(found), **counts}


class Forgetting(Part):
    plan = operation(plan)
    forget = operation(forget)
    expiring = operation(retention.expiring)
    apply_retention = operation(apply_retention)
    text_values = operation(counts_in_words)
