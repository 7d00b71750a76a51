"""Checking the home, and rebuilding what is derived."""

import os
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import apsw

from soulkeep.api.analysis import analyse
from soulkeep.api.opening import Part, operation
from soulkeep.archive import pipeline
from soulkeep.archive.allowance import allowed_up_to
from soulkeep.errors import SoulError
from soulkeep.hosts import installer
from soulkeep.keep import Keep, as_owner
from soulkeep.model import configured_model
from soulkeep.safety.leftovers import plaintext_originals
from soulkeep.safety.protection import is_protected
from soulkeep.sources.parcels import find_hosts
from soulkeep.store import integrity, messages, progress
from soulkeep.store.masking import UNSCRUBBED
from soulkeep.store.progress import Report, no_report


@dataclass(frozen=True)
class Check:
    name: str
    ok: bool
    text: str  # what was found, and how to mend it


def checks(keep: Keep) -> list[Check]:
    """Check the home, the store and the links to the hosts. No model and no Garden is contacted."""
    found = list(_home(keep))
    try:
        found += _store(keep)
    except (apsw.CorruptError, apsw.NotADBError):
        found.append(Check("store", False, keep.say("doctor.damaged", path=keep.store_path)))
    except SoulError as error:
        found.append(Check("store", False, error.text(keep.language)))
    return [*found, *_surroundings(keep), *_links(keep)]


@as_owner
def rebuild(keep: Keep, report: Report = no_report) -> None:
    """Analyse every message again. Decisions, and what was entered or imported, stay."""
    from soulkeep.safety.forgetting import finish_scrubbing
    from soulkeep.store.search_index import scrub

    with keep.db.transaction():
        integrity.reindex(keep.db)
        scrub(keep.db)
        progress.restart(keep.db)
    analyse(keep, extract=keep.config["auto_extract"], report=report)
    finish_scrubbing(keep)


def is_behind(keep: Keep) -> bool:
    """Whether analysis that was asked for is unfinished."""
    return pipeline.read_up_to(keep) < allowed_up_to(keep.db)


def update(keep: Keep, report: Report = no_report, *, extract: bool = False) -> None:
    """Finish any analysis that is behind, as after an interrupted import or a change of settings.

    `extract` also reads, for the portrait, the messages that were stored without anyone asking for that.
    """
    analyse(keep, extract=extract, report=report)


def _check(keep: Keep, name: str, ok: bool, key: str, **values: object) -> Check:
    return Check(name, ok, keep.say(f"doctor.{key}", **values))


def _home(keep: Keep) -> Iterator[Check]:
    is_private = os.name == "nt" or not keep.home.stat().st_mode & 0o077
    yield _check(keep, "home", True, "home" if is_private else "home_open", path=keep.home)
    for reset in keep.config.resets:
        yield Check("config", False, keep.say("core.setting_reset", **reset._asdict()))


def _store(keep: Keep) -> Iterator[Check]:
    db = keep.db
    if not integrity.is_intact(db):
        yield _check(keep, "store", False, "damaged", path=keep.store_path)
        return
    total, mine = messages.count(db), messages.count(db, only_mine=True)
    yield _check(keep, "store", True, "store", total=total, mine=mine, format=integrity.format_version(db))
    if total and not mine and not integrity.has_relic_chats(db):  # a Relic's chat needs no owner
        yield _check(keep, "owner", False, "no_owner")
    if (integrity.searchable_messages(db) < total and progress.newest_message(db)) or is_behind(keep):
        yield _check(keep, "analysis", False, "behind")
    if db.get(UNSCRUBBED):
        yield _check(keep, "forgetting", False, "unscrubbed")
    yield _check(keep, "protection", True, "protected" if db.page_key else "plain")
    if db.page_key and (plain := plaintext_originals(keep.home)):
        yield _check(keep, "originals", True, "plain_originals", count=len(plain), example=plain[0])


def _links(keep: Keep) -> Iterator[Check]:
    installer.use_recorded_variables(keep)
    links = list(installer.links(keep))
    for host, change, fault in links:
        values = {
            "host": host,
            "purpose": keep.say(f"hosts.purposes.{change.purpose}"),
            "target": change.target,
        }
        program = change.value["command"] if change.purpose == "mcp" else None
        fault = fault or (
            keep.say("hosts.moved", path=program) if program and not Path(program).exists() else None
        )
        yield _check(keep, host, not fault, "broken_link" if fault else "link", fault=fault, **values)
    for host in installer.skipping_hooks(keep):
        yield Check(host, False, keep.say(f"hosts.untrusted.{host}"))
    if not links and installer.hosts_here():
        yield _check(keep, "install", True, "not_installed")
    if links and is_protected(keep) and not keep.config["keyring"]:
        yield Check("passphrase", False, keep.say("safety.nightly"))


def _surroundings(keep: Keep) -> Iterator[Check]:
    hosts = [str(folder) for folder in find_hosts(Path.home(), os.environ)]
    yield _check(keep, "hosts", True, "hosts" if hosts else "no_hosts", folders=", ".join(hosts))
    has_soul = keep.workspace is not None and (keep.workspace / "SOUL.md").is_file()
    yield _check(keep, "workspace", True, "workspace" if has_soul else "no_workspace", path=keep.workspace)
    try:
        yield _check(keep, "model", True, "model" if configured_model(keep) else "no_model")
    except SoulError as error:
        yield Check("model", False, error.text(keep.language))


class Health(Part):
    checks = operation(checks, adopt=False)
    is_behind = operation(is_behind)
    update = operation(update)
    rebuild = operation(rebuild, adopt=False)
