"""Proposing rules, and the person's decisions on them."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path, PurePath
from typing import Any, Literal

from soulkeep.errors import SoulError, UsageError
from soulkeep.files import real_folder, write_atomically
from soulkeep.forge.rules.checks import is_within
from soulkeep.forge.rules.files import CHECKS_FILE
from soulkeep.home import Home, as_owner
from soulkeep.nlp.names import plain
from soulkeep.nlp.secrets import mask_secrets
from soulkeep.printable import one_line
from soulkeep.store import evidence as links
from soulkeep.store import messages, progress, rules
from soulkeep.store.rules import Event, Rule

LONGEST = 500
_STUDY_SCORE = 100  # a model has read the messages, so its rules come first


def find(home: Home, item: str) -> Rule:
    if rule := rules.by_id(home.db, item.strip()):
        return rule
    raise SoulError("rules.unknown", id=one_line(item))


def in_force(home: Home, folder: str | None) -> list[Rule]:
    """The approved rules that hold in a folder: the project's own, then the others."""
    found = [rule for rule in rules.select(home.db, status="active") if is_within(folder, rule.project)]
    return sorted(found, key=lambda rule: (not rule.project, not rule.checks, rule.origin != "person"))


def project_of(folders: Iterable[str | None]) -> str | None:
    """The one project in which all of it was said, if there is one."""
    named = set(folders)
    if not named or None in named or "" in named:
        return None
    top = min(map(str, named), key=len)
    is_one = all(PurePath(str(folder)).is_relative_to(top) for folder in named)
    return top if is_one and Path(top) not in (Path.home(), *Path.home().parents) else None


def propose(home: Home, text: str, evidence: Iterable[int], *, replaces: str | None = None) -> Rule | None:
    """Put a rule before the person. Its project is that of its messages. It reaches no agent until accepted.

    `replaces` is a proposed rule that this one rewords or reverses. Returns None if the person has already
    decided on this rule, which then gains the evidence.
    """
    db, text = home.db, _checked(text)
    with home.as_owner(), db.transaction():
        said = messages.by_numbers(db, set(evidence))
        numbers, project = {message.number for message in said}, project_of(m.project for m in said)
        known = rules.select(db)
        twin = next((rule for rule in known if _is_same(rule, text, project, numbers)), None)
        if old := next(
            (r for r in known if (r.id, r.status) == (replaces, "proposed") and r is not twin), None
        ):
            _change(home, old, "replaced", status="retired")
        numbers.update(twin.evidence if twin else ())
        if twin and twin.status != "proposed":
            links.add(db, twin.id, numbers)
            return None
        rule = twin or Rule(new_id(text, project), text, project, "proposed", "study", made=home.stamp())
        rule = replace(
            rule, text=text, origin="study", score=_STUDY_SCORE + len(numbers), evidence=sorted(numbers)
        )
        return record(home, rule, "reworded" if twin else "proposed")


def add(
    home: Home, text: str, project: Path | None = None, checks: dict[str, list[str]] | None = None
) -> Rule:
    """An active rule, in the person's own words."""
    text, folder = _checked(text), real_folder(project)
    with home.as_owner(), home.db.transaction():
        twin = next((rule for rule in rules.select(home.db) if _is_same(rule, text, folder, set())), None)
        rule = twin or Rule(new_id(text, folder), text, folder, "active", "person", made=home.stamp())
        return _decide(home, rule, "added", status="active", checks=_valid(checks) or rule.checks)


def accept(home: Home, item: str, text: str | None = None, *, file: str | None = None) -> Rule:
    """Accepting an active rule with `text` rewords it. `file` is where it has just been written."""
    rule = find(home, item)
    wording = rule.text if text is None else _checked(text)
    event = "reworded" if rule.status == "active" and wording != rule.text else "accepted"
    return _decide(home, rule, event, status="active", text=wording, file=file or rule.file)


def drop(home: Home, item: str, status: Literal["rejected", "retired"]) -> Rule:
    return _decide(home, find(home, item), status, status=status, checks=None, file=None)


def reopen(home: Home, item: str) -> Rule:
    """After the edit that wrote it was undone."""
    return _change(home, find(home, item), "undone", status="proposed", checks=None, file=None, decided=None)


def enforce(home: Home, item: str, checks: dict[str, list[str]] | None) -> Rule:
    """Enforcing a rule accepts it. With no checks it is only delivered."""
    rule, checks = find(home, item), _valid(checks)
    if rule.status == "active":
        return _change(home, rule, "enforced" if checks else "relaxed", checks=checks)
    return _decide(home, rule, "enforced", status="active", checks=checks)


def new_id(text: str, project: str | None) -> str:
    return links.stable_id("u", _form(text), project or "")


@as_owner
def record(home: Home, rule: Rule, event: str) -> Rule:
    """Save a rule with a line in its history."""
    with home.db.transaction():
        rules.save(home.db, rule)
        rules.add_event(home.db, rule.id, Event(home.stamp(), event, rule.text))
        home.db.after_commit(lambda: publish(home))
    return rule


@as_owner
def publish(home: Home) -> None:
    """Write the checks where a hook can read them without opening the store."""
    # A rule may quote a message, so a protected home leaves its words out.
    is_plain = home.db.page_key is None
    entries = [
        {
            "id": rule.id,
            "project": rule.project,
            "checks": rule.checks,
            "text": rule.text if is_plain else None,
        }
        for rule in rules.select(home.db, status="active")
        if rule.checks
    ]
    path, content = home.folder / CHECKS_FILE, json.dumps(entries, ensure_ascii=False, indent=2).encode()
    if not entries:
        path.unlink(missing_ok=True)
    elif not path.exists() or path.read_bytes() != content:
        write_atomically(path, content)


def _decide(home: Home, rule: Rule, event: str, **changes: Any) -> Rule:
    with home.as_owner():
        return _change(
            home, rule, event, decided=home.stamp(), last_message=progress.newest_message(home.db), **changes
        )


def _change(home: Home, rule: Rule, event: str, **changes: Any) -> Rule:
    with home.as_owner():
        record(home, replace(rules.by_id(home.db, rule.id) or rule, **changes), event)
    return replace(rule, **changes)


def _is_same(rule: Rule, text: str, project: str | None, numbers: set[int]) -> bool:
    if _form(rule.text) == _form(text) and (rule.project == project or (numbers and not rule.project)):
        return True
    # One message may give several rules, so only what was found without a model is known by its messages.
    shared = len(numbers.intersection(rule.evidence))
    return rule.origin == "history" and rule.status != "retired" and 2 * shared > len(numbers) and shared > 1


def _form(text: str) -> str:
    return plain(text).rstrip(".。!！")


def _checked(text: str) -> str:
    text = " ".join(text.split())
    if not text or len(text) > LONGEST or "<!--" in text:
        raise UsageError("rules.bad_text", most=LONGEST)
    return mask_secrets(one_line(text, LONGEST))


def _valid(checks: dict[str, list[str]] | None) -> dict[str, list[str]] | None:
    names: Sequence[str] = [name for listed in (checks or {}).values() for name in listed]
    if any(not name.strip(" /.") or set(name) & set(";&|\n") for name in names):
        raise UsageError("rules.bad_check")
    return {kind: listed for kind, listed in (checks or {}).items() if listed} or None
