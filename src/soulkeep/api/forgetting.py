"""Erasing and restoring, each followed by the analysis that brings the rest up to date."""

from collections.abc import Callable
from pathlib import Path

from soulkeep import rapport
from soulkeep.api.analysis import analyse
from soulkeep.keep import Keep, as_owner
from soulkeep.safety import forgetting, restoring, retention
from soulkeep.safety.forgetting import Forgotten, Plan, plan
from soulkeep.safety.restoring import Restored
from soulkeep.safety.retention import Retention
from soulkeep.safety.selection import Selection

__all__ = ["Selection", "apply_retention", "counts_in_words", "forget", "plan", "restore"]


@as_owner
def forget(keep: Keep, selection: Selection, planned: Plan | None = None) -> Forgotten:
    done = forgetting.forget(keep, selection, planned)
    analyse(keep, extract=False)
    return done


@as_owner
def apply_retention(keep: Keep, *, previewed: bool = False) -> Retention | None:
    """The first run under a new limit only says what the next will erase, unless the person has seen that."""
    done = retention.apply_retention(keep, previewed=previewed)
    if done and done.erased:
        analyse(keep, extract=False)
    return done


@as_owner
def restore(keep: Keep, path: Path, ask_passphrase: Callable[[], str | None] | None = None) -> Restored:
    done = restoring.restore(keep, path, ask_passphrase)
    analyse(keep, extract=False)
    rapport.write_views(keep)
    return done


def counts_in_words(keep: Keep, found: Plan | Forgotten | Retention) -> dict[str, object]:
    counts = {name: keep.say(f"safety.{name}", count=getattr(found, name)) for name in ("messages", "claims")}
    return {**vars(found), **counts}
