"""Erasing, followed by the analysis that brings the rest up to date."""

from soulkeep.api.analysis import analyse
from soulkeep.api.opening import Part, operation
from soulkeep.keep import Keep, as_owner
from soulkeep.safety import forgetting, retention
from soulkeep.safety.file_edits import FileEdit
from soulkeep.safety.forgetting import Forgotten, Plan, plan
from soulkeep.safety.people import TwoPeople
from soulkeep.safety.retention import Retention
from soulkeep.safety.selection import Selection

__all__ = ["FileEdit", "Forgotten", "Plan", "Retention", "Selection", "TwoPeople", "forget", "plan"]


@as_owner
def forget(keep: Keep, selection: Selection, planned: Plan | None = None) -> Forgotten:
    done = forgetting.forget(keep, selection, planned)
    analyse(keep, extract=False)
    return done


@as_owner
def apply_retention(keep: Keep, *, previewed: bool = False) -> Retention | None:
    """Erase what is past the retention limit. Under a new limit it first only counts, unless `previewed`."""
    done = retention.apply_retention(keep, previewed=previewed)
    if done and done.erased:
        analyse(keep, extract=False)
    return done


def counts_in_words(keep: Keep, found: Plan | Forgotten | Retention) -> dict[str, object]:
    counts = {name: keep.say(f"safety.{name}", count=getattr(found, name)) for name in ("messages", "claims")}
    return {**vars(found), **counts}


class Forgetting(Part):
    plan = operation(plan)
    forget = operation(forget)
    expiring = operation(retention.expiring)
    apply_retention = operation(apply_retention)
    text_values = operation(counts_in_words)
