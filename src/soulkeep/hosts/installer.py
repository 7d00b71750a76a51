"""Making an install's changes, checking them, and taking them back."""

import os
from collections.abc import Iterator
from dataclasses import dataclass, field

from filelock import FileLock

from soulkeep import words
from soulkeep.documents.instruction_files import is_shadowed
from soulkeep.errors import SoulError
from soulkeep.home import Home
from soulkeep.hosts import known, plans, records
from soulkeep.hosts.changes import Change, ToneBlock
from soulkeep.hosts.plans import InstallOptions
from soulkeep.hosts.records import Install
from soulkeep.hosts.schedulers import Job
from soulkeep.store.keys import remember_passphrase


@dataclass
class HostChanges:
    host: str
    changes: list[Change] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)
    left: list[str] = field(default_factory=list)  # what the person had edited, and so was not taken back

    @property
    def installed_key(self) -> str:
        """The key in `words/*/hosts.toml` that tells the person what to do after an install."""
        has_its_own = self.host in words.entry("en", "hosts.installed_in")
        return f"installed_in.{self.host}" if has_its_own else "installed"

    def to_json(self) -> dict[str, object]:
        changes = [
            {"purpose": change.purpose, "target": change.target, "key": ".".join(change.key) or None}
            for change in self.changes
        ]
        return {"host": self.host, "changes": changes, "problems": self.problems, "left": self.left}


def hosts_here() -> list[str]:
    return [host.name for host in known.every() if host.folder().is_dir()]


def hosts_with(home: Home, purpose: str) -> list[str]:
    installs = records.load(home)
    return [host for host in installs if any(change.purpose == purpose for change in installs[host].changes)]


def to_do(home: Home, host: str, options: InstallOptions) -> list[Change]:
    """What `install` would change. It raises if a host's file cannot be edited safely."""
    if not (folder := known.get(host).folder().absolute()).is_dir():
        raise SoulError("hosts.not_found", host=host, path=folder)
    installs = records.load(home)
    made = {change.place: change for change in installs.get(host, Install()).changes}
    wanted = [
        change for change in plans.plan(home, host, options) if not _stands(change, made.get(change.place))
    ]
    for change in wanted:
        change.check()
    if options.schedule and not any(_has_job(install) for name, install in installs.items() if name != host):
        choices = plans.jobs(home, host, options)
        wanted += [] if _stands(choices[0], made.get(choices[0].place)) else choices[:1]
    return wanted


def install(home: Home, host: str, options: InstallOptions) -> HostChanges:
    with FileLock(home.folder / "installs.lock"):
        wanted, done = to_do(home, host, options), HostChanges(host)
        installs = records.load(home)
        mine = installs.setdefault(host, Install())
        mine.variables = {
            name: os.environ[name]
            for name in (*known.get(host).variables, *records.SESSION_VARIABLES)
            if name in os.environ
        }
        if key := os.environ.get("SOUL_MODEL_KEY"):
            try:
                remember_passphrase(records.model_key_name(home), key)
                mine.variables[records.KEY_IS_KEPT] = "1"
            except SoulError:
                done.problems.append(home.say("hosts.key_not_kept"))
        planned = {change.place for change in plans.plan(home, host, options)}
        for old in reversed(mine.changes):
            if not (options.schedule if isinstance(old, Job) else old.place in planned):
                _take_back(home, installs, mine, old, done)
        for change in wanted:
            for choice in plans.jobs(home, host, options) if isinstance(change, Job) else [change]:
                try:
                    _make(home, installs, mine, choice, done)
                    break
                except SoulError as error:
                    if not isinstance(choice, Job):
                        raise
                    done.problems.append(
                        home.say("hosts.no_job", scheduler=choice.target, reason=error.text(home.language))
                    )
        records.save(home, installs)
        return done


def uninstall(home: Home, host: str) -> HostChanges:
    """Take back the host's changes. One that cannot be taken back stays on record, for the next try."""
    with FileLock(home.folder / "installs.lock"):
        installs, done = records.load(home), HostChanges(host)
        mine = installs.get(host, Install())
        had_job = _has_job(mine)
        for change in reversed(mine.changes):
            _take_back(home, installs, mine, change, done)
        if records.KEY_IS_KEPT in mine.variables and not any(i.changes for i in installs.values()):
            remember_passphrase(records.model_key_name(home), None)
        if had_job and (heir := next((name for name in installs if name != host), None)):
            home.warn(home.say("hosts.job_went", host=heir))
        return done


def links(home: Home) -> Iterator[tuple[str, Change, str | None]]:
    """Each recorded change, and what is wrong with it if anything is."""
    for host, install in records.load(home).items():
        for change in install.changes:
            try:
                yield host, change, _fault(home, change)
            except SoulError as error:
                yield host, change, error.text(home.language)


def _fault(home: Home, change: Change) -> str | None:
    if not change.is_in_place():
        return home.say("hosts.missing")
    if isinstance(change, ToneBlock) and is_shadowed(change.path):
        return home.say("hosts.shadowed")
    return None


def skipping_hooks(home: Home) -> list[str]:
    """The hosts that have our hooks and do not run them yet."""
    return [
        host for host in hosts_with(home, "rules") if host in known.NAMES and known.get(host).skips_hooks()
    ]


def _has_job(install: Install) -> bool:
    return any(isinstance(change, Job) for change in install.changes)


def _stands(wanted: Change, made: Change | None) -> bool:
    if made is None and isinstance(wanted, Job | ToneBlock):
        return False
    is_same = made is None or made.value == wanted.value or isinstance(wanted, ToneBlock)
    try:
        return is_same and wanted.is_in_place()
    except SoulError:
        if not isinstance(wanted, Job):
            raise
        return True  # a scheduler that cannot be asked just now


def _make(home: Home, installs: dict[str, Install], mine: Install, change: Change, done: HostChanges) -> None:
    old = next((made for made in mine.changes if made.place == change.place), None)
    if old and old.key and not isinstance(old, Job):
        _take_back(home, installs, mine, old, HostChanges(done.host))
    elif old:
        change.undo = old.undo
    change.apply()
    for other in mine.changes:
        if isinstance(change, Job) and isinstance(other, Job) and other is not old:
            _take_back(home, installs, mine, other, done)
    mine.changes = [made for made in mine.changes if made.place != change.place] + [change]
    done.changes.append(change)
    records.save(home, installs)


def _take_back(
    home: Home, installs: dict[str, Install], mine: Install, change: Change, done: HostChanges
) -> None:
    try:
        is_edited = change.is_edited()
        change.take_back()
    except SoulError as error:
        done.problems.append(error.text(home.language))
        return
    mine.changes = [made for made in mine.changes if made is not change]
    if is_edited:
        done.left.append(change.shown())
    else:
        done.changes.append(change)
    records.save(home, installs)
