"""Erasing what is older than `data_retention_days`."""

from dataclasses import dataclass

from soulkeep.home import Home, as_owner
from soulkeep.intake.expiry import EXPIRED_BEFORE, oldest_day_kept
from soulkeep.privacy.erasure import erase
from soulkeep.privacy.forgetting import erase_in_backups, finish_scrubbing
from soulkeep.privacy.selection import ErasureTarget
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
def expiring(home: Home) -> Retention | None:
    """None if there is no limit or nothing that old."""
    if not (target := _expired(home)).messages:
        return None
    with home.db.scratch(), home.db.rolled_back():
        erased = erase(home, target, for_good=False)
    return Retention(home.config["data_retention_days"], erased.messages, len(erased.claims), False)


def is_retention_known(home: Home) -> bool:
    """Whether the person has been shown what a limit this short erases."""
    return bool(home.db.get(_PREVIEWED, float("inf")) <= (home.config["data_retention_days"] or 0))


def apply_retention(home: Home, *, previewed: bool = False) -> Retention | None:
    finish_scrubbing(home)
    db, days = home.db, home.config["data_retention_days"]
    if not (target := _expired(home)).messages:
        return None
    is_known = previewed or is_retention_known(home)
    db.set(_PREVIEWED, days)
    if not is_known:
        return expiring(home)
    erase_in_backups(home, target, lambda backup: _expired(home.over(backup)), for_good=False)
    with db.transaction():
        erased = erase(home, target, for_good=False)
        db.set(EXPIRED_BEFORE, max(db.get(EXPIRED_BEFORE, ""), oldest_day_kept(home)))
    finish_scrubbing(home)
    return Retention(days, erased.messages, len(erased.claims), True)


def _expired(home: Home) -> ErasureTarget:
    old = messages.expired(home.db, oldest_day_kept(home)) if home.config["data_retention_days"] else set()
    return ErasureTarget(old.difference(source_messages(home.db)))
