"""Erasing and restoring, each followed by the analysis that brings the rest up to date."""

from collections.abc import Callable
from pathlib import Path

from soulkeep import rapport
from soulkeep.api.analysis import analyse
from soulkeep.keep import Keep, as_owner
from soulkeep.safety import forgetting, restoring
from soulkeep.safety.forgetting import Forgotten, Retention
from soulkeep.safety.restoring import Restored
from soulkeep.safety.selection import Selection


@as_owner
def forget(keep: Keep, selection: Selection, *, delete_originals: bool = False) -> Forgotten:
    done = forgetting.forget(keep, selection, delete_originals=delete_originals)
    analyse(keep, extract=False)
    return done


@as_owner
def apply_retention(keep: Keep, *, previewed: bool = False) -> Retention | None:
    """The first run under a new limit only says what the next will erase, unless the person has seen that."""
    done = forgetting.apply_retention(keep, previewed=previewed)
    if done and done.erased:
        analyse(keep, extract=False)
    return done


@as_owner
def restore(keep: Keep, path: Path, ask_passphrase: Callable[[], str | None] | None = None) -> Restored:
    done = restoring.restore(keep, path, ask_passphrase)
    analyse(keep, extract=False)
    rapport.write_views(keep)
    return done
