"""Forgetting, from the preview to the last byte, and the retention that erases in the same way."""

import shutil
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from datetime import timedelta
from pathlib import Path

from soulkeep import rapport
from soulkeep.keep import Keep, as_owner
from soulkeep.persona.forgetting import source_messages
from soulkeep.persona.relics import catalogue
from soulkeep.safety import backups, leftovers
from soulkeep.safety.erasure import UNSCRUBBED, doomed_claims, erase, scrub
from soulkeep.safety.selection import Doomed, Selection, select
from soulkeep.store import Store, claims, messages
from soulkeep.store.claims import Claim
from soulkeep.store.database import id_list
from soulkeep.store.keys import key_path
from soulkeep.store.markers import Markers
from soulkeep.store.messages import Message

_PREVIEWED = "safety.retention_previewed"  # the limit, in days, that the person has been shown
_SHOWN = 10
_FINGERPRINTS_BUT = "SELECT fingerprint FROM messages WHERE id NOT IN (SELECT value FROM json_each(?))"


@dataclass(frozen=True)
class Preview:
    messages: int
    claims: int
    first_messages: list[Message]
    first_claims: list[Claim]
    originals: list[Path]  # adopted files in the home that hold it
    recordings: int = 0
    relics: list[Path] = field(default_factory=list)  # they bear the name, and go whole


@dataclass(frozen=True)
class Forgotten:
    messages: int
    claims: int
    deleted_originals: list[Path] = field(default_factory=list)
    still_held: list[Path] = field(default_factory=list)  # places that are not ours to change
    deleted_relics: list[Path] = field(default_factory=list)


@dataclass(frozen=True)
class Retention:
    days: int
    messages: int
    claims: int
    erased: bool  # false for the first run, which only shows what the next will erase


def counts_in_words(keep: Keep, found: Preview | Forgotten | Retention) -> dict[str, object]:
    counts = {name: keep.say(f"safety.{name}", count=getattr(found, name)) for name in ("messages", "claims")}
    return {**vars(found), **counts}


def preview(keep: Keep, selection: Selection) -> Preview:
    with keep.as_owner():
        doomed = _select(keep, selection)
        gone = doomed_claims(keep.db, doomed)
    shown = messages.by_numbers(keep.db, sorted(doomed.messages)[:_SHOWN])
    listed = [claim for claim in gone if claims.by_id(keep.db, claim.id)]
    # A habit that merely cites one of the messages is counted again straight away, so it is not shown.
    listed = [c for c in listed if c.origin != "inferred" or c.id in doomed.claims or doomed.holds(c.value)]
    originals = leftovers.originals_holding(keep, doomed.holds, gone)
    relics = _relic_folders(keep, doomed)
    return Preview(
        len(doomed.messages), len(gone), shown, listed[:_SHOWN], originals, len(doomed.recordings), relics
    )


def forget(keep: Keep, selection: Selection, *, delete_originals: bool = False) -> Forgotten:
    finish_scrubbing(keep)
    db = keep.db
    doomed = _select(keep, selection)
    originals = leftovers.originals_holding(keep, doomed.holds, doomed_claims(db, doomed))
    sources = [*leftovers.sources_of(db, doomed.messages), *leftovers.written_out(db)]
    folders = _relic_folders(keep, doomed)
    ours = [folder for folder in folders if catalogue.is_ours(keep, folder)]
    # The live store is changed last, so that after a kill the same command still finds its ids.
    unopened = _erase_in_backups(
        keep, doomed, lambda backup: Doomed() if selection.ids else select(backup, selection), for_good=True
    )
    deleted = originals if delete_originals else []
    for path in deleted:
        path.unlink(missing_ok=True)
    for folder in ours:
        shutil.rmtree(folder)
    erased = erase(keep, doomed)
    finish_scrubbing(keep)
    held = [*sources, *erased.elsewhere, *unopened, *leftovers.files_holding(keep, doomed.holds)]
    held += [path for path in (*originals, *folders) if path not in (*deleted, *ours)]
    return Forgotten(erased.messages, len(erased.claims), deleted, list(dict.fromkeys(held)), ours)


def _select(keep: Keep, selection: Selection) -> Doomed:
    catalogue.every_relic(keep)  # so that a folder that was never opened is known by its name
    return select(keep.db, selection)


def _relic_folders(keep: Keep, doomed: Doomed) -> list[Path]:
    rows = keep.db.all("SELECT id, folder FROM personas WHERE folder NOT NULL")
    return [path for relic, name in rows if relic in doomed.relics and (path := keep.home / name).is_dir()]


def finish_scrubbing(keep: Keep) -> None:
    if keep.db.get(UNSCRUBBED):
        backups.sweep(keep.home)
        rapport.write_views(keep)
        scrub(keep.db)


@as_owner
def expiring(keep: Keep) -> Retention | None:
    """What is older than `data_retention_days`. None if there is no limit or nothing that old."""
    days = int(keep.config["data_retention_days"] or 0)
    if not days or not (doomed := _expired(keep, days)).messages:
        return None
    return Retention(days, len(doomed.messages), len(doomed_claims(keep.db, doomed, for_good=False)), False)


def is_retention_known(keep: Keep) -> bool:
    """Whether the person has been shown what a limit this short erases."""
    return bool(keep.db.get(_PREVIEWED, float("inf")) <= (keep.config["data_retention_days"] or 0))


def apply_retention(keep: Keep, *, previewed: bool = False) -> Retention | None:
    finish_scrubbing(keep)
    if not (found := expiring(keep)):
        return None
    is_known = previewed or is_retention_known(keep)
    keep.db.set(_PREVIEWED, found.days)
    if not is_known:
        return found
    doomed = _expired(keep, found.days)
    spared = set(keep.db.column(_FINGERPRINTS_BUT, (id_list(doomed.messages),)))

    def expired_in(backup: Store) -> Doomed:
        return Doomed(_expired(keep.over(backup), found.days).messages - _numbers_of(backup, spared))

    _erase_in_backups(keep, doomed, expired_in, for_good=False)
    erased = erase(keep, doomed, for_good=False)
    finish_scrubbing(keep)
    return Retention(found.days, erased.messages, len(erased.claims), True)


def _expired(keep: Keep, days: int) -> Doomed:
    oldest_kept = keep.now().date() - timedelta(min(days, 36_500))
    old = keep.db.column(
        """SELECT id FROM messages WHERE day < ? AND id NOT IN (SELECT message_id FROM claims
           CROSS JOIN evidence ON item = claims.id WHERE decided AND status = 'active')""",
        (oldest_kept.isoformat(),),
    )
    return Doomed(set(old).difference(source_messages(keep.db)))


def _numbers_of(db: Store, fingerprints: set[bytes]) -> set[int]:
    return {
        n
        for n, fingerprint in db.execute("SELECT id, fingerprint FROM messages")
        if fingerprint in fingerprints
    }


def _erase_in_backups(
    keep: Keep, doomed: Doomed, chosen_in: Callable[[Store], Doomed], *, for_good: bool
) -> list[Path]:
    """A backup may hold messages that the store does not, so `chosen_in` asks each one the same question."""
    if not backups.backups_in(keep.home):
        return []
    sql = "SELECT fingerprint FROM messages WHERE id IN (SELECT value FROM json_each(?))"
    fingerprints = set(keep.db.column(sql, (id_list(doomed.messages),)))

    def clean(db: Store) -> None:
        own, shared = chosen_in(db), _numbers_of(db, fingerprints)
        both = replace(
            doomed,
            messages=own.messages | shared,
            relics=own.relics | doomed.relics,
            holds=lambda text: doomed.holds(text) or own.holds(text),
        )
        erase(keep.over(db), both, for_good=for_good)
        scrub(db)
        if own.messages - shared:
            with keep.db.transaction():
                Markers(db).copy_into(keep.db)

    key = keep.db.page_key
    return backups.rewrite_all(keep, clean, key, key_path(keep.store_path).read_bytes() if key else None)
