"""Erasing what is older than `data_retention_days`."""

from dataclasses import dataclass

from soulkeep.intake.expiry import EXPIRED_BEFORE, oldest_day_kept
from soulkeep.keep import Keep, as_owner
from soulkeep.safety.erasure import erase
from soulkeep.safety.forgetting import erase_in_backups, finish_scrubbing
from soulkeep.safety.selection import Target
from soulkeep.store import messages
from soulkeep.store.personas import source_messages

_PREVIEWED = "safety.retention_previewed"  # the limit, in days, that the person has been shown


@dataclass(frozen=True)
class Retention:
    days: int
    messages: int
    claims: int
    erased: bool  # false for the first run, which only shows what the next will erase


@as_owner
def expiring(keep: Keep) -> Retention | None:
    """None if there is no limit or nothing that old."""
    if not (target := _expired(keep)).messages:
        return None
    with keep.db.scratch(), keep.db.rolled_back():
        erased = erase(keep, target, for_good=False)
    return Retention(keep.config["data_retention_days"], erased.messages, len(erased.claims), False)


def is_retention_known(keep: Keep) -> bool:
    """Whether the person has been shown what a limit this short erases."""
    return bool(keep.db.get(_PREVIEWED, float("inf")) <= (keep.config["data_retention_days"] or 0))


def apply_retention(keep: Keep, *, previewed: bool = False) -> Retention | None:
    finish_scrubbing(keep)
    db, days = keep.db, keep.config["data_retention_days"]
    if not (target := _expired(keep)).messages:
        return None
    is_known = previewed or is_retention_known(keep)
    db.set(_PREVIEWED, days)
    if not is_known:
        return expiring(keep)
    erase_in_backups(keep, target, lambda backup: _expired(keep.over(backup)), for_good=False)
    with db.transaction():
        erased = erase(keep, target, for_good=False)
        db.set(EXPIRED_BEFORE, max(db.get(EXPIRED_BEFORE, ""), oldest_day_kept(keep)))
    finish_scrubbing(keep)
    return Retention(days, erased.messages, len(erased.claims), True)


def _expired(keep: Keep) -> Target:
    old = messages.expired(keep.db, oldest_day_kept(keep)) if keep.config["data_retention_days"] else set()
    return Target(old.difference(source_messages(keep.db)))
