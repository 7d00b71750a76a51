"""Checking the home, and rebuilding what is derived."""

import os
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import apsw

from soulkeep.api.analysis import analyse
from soulkeep.api.opening import Part, operation
from soulkeep.archive import pipeline
from soulkeep.errors import SoulError
from soulkeep.home import Home, as_owner
from soulkeep.hosts import installer, records
from soulkeep.llm.setup import configured_model
from soulkeep.privacy.forgetting import finish_scrubbing
from soulkeep.privacy.leftovers import plaintext_originals
from soulkeep.privacy.protection import is_protected
from soulkeep.sources.bundles import find_hosts
from soulkeep.store import integrity, messages, personas, progress
from soulkeep.store.masking import UNSCRUBBED
from soulkeep.store.migrate import newest_version
from soulkeep.store.progress import Report, no_report
from soulkeep.store.search_index import scrub


@dataclass(frozen=True)
class Check:
    name: str
    ok: bool
    text: str  # what was found, and how to mend it


def checks(home: Home) -> list[Check]:
    """Check the home, the store and the links to the hosts. No model and no Garden is contacted."""
    found = list(_home(home))
    try:
        found += _store(home)
    except (apsw.CorruptError, apsw.NotADBError):
        found.append(Check("store", False, home.say("doctor.damaged", path=home.store_path)))
    except SoulError as error:
        found.append(Check("store", False, error.text(home.language)))
    return [*found, *_surroundings(home), *_links(home)]


@as_owner
def rebuild(home: Home, report: Report = no_report) -> None:
    """Analyse every message again. Decisions, and what was entered or imported, stay."""
    with home.db.transaction():
        integrity.reindex(home.db)
        scrub(home.db)
        progress.restart(home.db)
    analyse(home, extract=home.config["auto_extract"], report=report)
    finish_scrubbing(home)


def is_behind(home: Home) -> bool:
    """Whether analysis that was asked for is unfinished."""
    return pipeline.read_up_to(home) < progress.allowed_up_to(home.db)


def update(home: Home, report: Report = no_report, *, extract: bool = False) -> None:
    """Finish any analysis that is behind, as after an interrupted import or a change of settings.

    `extract` also reads, for the portrait, the messages that were stored without anyone asking for that.
    """
    analyse(home, extract=extract, report=report)


def _check(home: Home, name: str, ok: bool, key: str, **values: object) -> Check:
    return Check(name, ok, home.say(f"doctor.{key}", **values))


def _home(home: Home) -> Iterator[Check]:
    is_private = os.name == "nt" or not home.folder.stat().st_mode & 0o077
    yield _check(home, "home", True, "home" if is_private else "home_open", path=home.folder)
    for reset in home.config.resets:
        yield Check("config", False, home.say("core.setting_reset", **reset._asdict()))


def _store(home: Home) -> Iterator[Check]:
    db = home.db
    if not integrity.is_intact(db):
        yield _check(home, "store", False, "damaged", path=home.store_path)
        return
    total, mine = messages.count(db), messages.count(db, mine=True)
    yield _check(home, "store", True, "store", total=total, mine=mine, format=newest_version())
    if total and not mine and not any(r.distilled for r in personas.relics(db)):  # a Relic's chat needs none
        yield _check(home, "owner", False, "no_owner")
    if (integrity.searchable_messages(db) < total and progress.newest_message(db)) or is_behind(home):
        yield _check(home, "analysis", False, "behind")
    if db.get(UNSCRUBBED):
        yield _check(home, "forgetting", False, "unscrubbed")
    yield _check(home, "protection", True, "protected" if db.page_key else "plain")
    if db.page_key and (plain := plaintext_originals(home.folder)):
        yield _check(home, "originals", True, "plain_originals", count=len(plain), example=plain[0])


def _links(home: Home) -> Iterator[Check]:
    records.use_variables(home)
    links = list(installer.links(home))
    for host, change, fault in links:
        values = {
            "host": host,
            "purpose": home.say(f"hosts.purposes.{change.purpose}"),
            "target": change.target,
        }
        program = change.value["command"] if change.purpose == "mcp" else None
        fault = fault or (
            home.say("hosts.moved", path=program) if program and not Path(program).exists() else None
        )
        yield _check(home, host, not fault, "broken_link" if fault else "link", fault=fault, **values)
    for host in installer.skipping_hooks(home):
        yield Check(host, False, home.say(f"hosts.untrusted.{host}"))
    if not links and installer.hosts_here():
        yield _check(home, "install", True, "not_installed")
    if links and is_protected(home) and not home.config["keyring"]:
        yield Check("passphrase", False, home.say("safety.nightly"))


def _surroundings(home: Home) -> Iterator[Check]:
    hosts = [str(folder) for folder in find_hosts(Path.home(), os.environ)]
    yield _check(home, "hosts", True, "hosts" if hosts else "no_hosts", folders=", ".join(hosts))
    has_soul = home.workspace is not None and (home.workspace / "SOUL.md").is_file()
    yield _check(home, "workspace", True, "workspace" if has_soul else "no_workspace", path=home.workspace)
    try:
        yield _check(home, "model", True, "model" if configured_model(home) else "no_model")
    except SoulError as error:
        yield Check("model", False, error.text(home.language))


class Health(Part):
    checks = operation(checks, adopt=False)
    is_behind = operation(is_behind)
    update = operation(update)
    rebuild = operation(rebuild, adopt=False)
