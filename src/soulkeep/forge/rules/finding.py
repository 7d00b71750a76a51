"""Bringing the rules up to date with the history: proposals, repeats, reversals, and what a file holds."""

import json
import zlib
from dataclasses import replace
from functools import cache, partial
from pathlib import Path
from typing import TYPE_CHECKING

from soulkeep.documents.instruction_files import project_files, standing_files
from soulkeep.forge import history
from soulkeep.forge.rules import approval
from soulkeep.forge.rules.checks import is_within
from soulkeep.home import Home, as_owner
from soulkeep.store import chats, evidence, messages, progress, rules, statistics
from soulkeep.store.rules import Rule

if TYPE_CHECKING:
    from soulkeep.forge.rules.groups import Group

_STEP, _VERSION = "rules", 2
_MOST_PROPOSED = 20  # for each project


@as_owner
def refresh(home: Home) -> None:
    """It loads no model unless a message, a rule or an instruction file has changed."""
    db = home.db
    newest = progress.newest_message(db)
    if progress.position(db, _STEP, state(home)) >= newest:
        return
    known, found = _found(home, history.WINDOW)
    with db.transaction():
        now = {rule.id: rule for rule in rules.select(db)}
        for rule in found:
            was = now.pop(rule.id, None)
            if len(messages.by_numbers(db, rule.evidence)) < len(rule.evidence):
                continue  # another process has forgotten some of it meanwhile
            if was and not _is_derived(was):
                evidence.add(db, was.id, rule.evidence)
                if rule.status == "retired" != was.status and was in known:
                    approval.record(
                        home, replace(was, status="retired", checks=None, evidence=rule.evidence), "reversed"
                    )
            elif was and was.status == rule.status:
                rules.save(db, rule)
            else:
                approval.record(home, rule, "reversed" if rule.status == "retired" else rule.status)
        for rule in filter(_is_derived, now.values()):
            rules.remove(db, rule.id)
        progress.advance(db, _STEP, state(home), newest)


@as_owner
def noticed(home: Home, window: int) -> list[Rule]:
    """What the latest messages alone would propose. Nothing is saved."""
    return [rule for rule in _found(home, window)[1] if rule.status == "proposed"]


def _found(home: Home, window: int) -> tuple[list[Rule], list[Rule]]:
    """The rules as they are, and as the history makes them."""
    from soulkeep.forge.rules.groups import groups_in

    known = [rule for rule in rules.select(home.db) if rule.origin != "agent" or rule.decided is not None]
    groups = groups_in(home, [rule for rule in known if not _is_derived(rule)], window)
    return known, _as_rules(home, groups, known)


def _is_derived(rule: Rule) -> bool:
    return rule.origin == "history" and not rule.decided


def state(home: Home) -> int:
    """A number that changes with anything but new messages that the rules depend on."""
    db = home.db
    projects = sorted({chat.project for chat in chats.select(db) if chat.project})
    files = [*standing_files(home), *(file for project in projects for file in project_files(Path(project)))]
    stamps = [(str(file), file.stat().st_mtime_ns, file.stat().st_size) for file in files if file.is_file()]
    decided = [(rule.id, rule.text, rule.status) for rule in rules.select(db) if not _is_derived(rule)]
    counts = statistics.messages_and_withheld(db)
    return zlib.crc32(json.dumps([_VERSION, home.language, stamps, sorted(decided), counts]).encode())


def _as_rules(home: Home, groups: "list[Group]", known: list[Rule]) -> list[Rule]:
    """Each group as the rule that it already is, or as a new one."""
    from soulkeep.forge.rules import in_files

    opened = cache(partial(in_files.InstructionFile, home))
    found: dict[str, Rule] = {}
    for group in groups:
        numbers = {said.number for said in group.said}
        project = approval.project_of(said.project for said in group.said)
        old = group.rule or next(
            (r for r in known if r.id not in found and _continues(r, group, numbers)), None
        )
        if old and not _is_derived(old):
            found[old.id] = replace(old, evidence=sorted({*numbers, *found.get(old.id, old).evidence}))
            continue
        item = old.id if old else approval.new_id(group.text, project)
        made = old.made if old else home.stamp()
        rule = Rule(item, group.text, project, "proposed", "history", group.stance, group.score, made=made)
        rule = replace(rule, evidence=sorted(numbers))
        for path in in_files.files_for(home, project):
            if block := opened(path).holder(group.text, group.stance, group.subject):
                rule = replace(
                    rule, text=in_files.text_of(block)[: approval.LONGEST], status="held", file=str(path)
                )
                break
        rank = sum((other.project, other.status) == (project, "proposed") for other in found.values())
        if rule.id not in found and rank < _MOST_PROPOSED:
            found[rule.id] = rule
    standing = [*found.values(), *(rule for rule in known if rule.id not in found and not _is_derived(rule))]
    return _with_reversals(home, standing)


def _continues(rule: Rule, group: "Group", numbers: set[int]) -> bool:
    """A group's wording can change as it grows, so a rule is known by its messages."""
    if rule.stance or group.stance:
        is_in_scope = all(is_within(said.project, rule.project) for said in group.said)
        return rule.stance == group.stance and (is_in_scope or _is_derived(rule))
    return 2 * len(numbers.intersection(rule.evidence)) > len(rule.evidence) > 0


def _with_reversals(home: Home, found: list[Rule]) -> list[Rule]:
    """A rule is retired by an opposite one that was said after it was last said, or approved."""
    from soulkeep.forge.classifier.subjects import OPPOSITE
    from soulkeep.forge.rules import effects, in_files

    said = {rule.id: messages.by_numbers(home.db, rule.evidence) for rule in found}
    last = {item: max(spoken, key=history.place_of) for item, spoken in said.items() if spoken}

    def is_reversed(rule: Rule, other: Rule) -> bool:
        if other.id not in last or other.status == "rejected" or not is_within(rule.project, other.project):
            return False
        latest, own = last[other.id], last.get(rule.id)
        if own and history.place_of(own) >= history.place_of(latest):
            return False
        if rule.decided and not effects.is_after_decision(home, rule, latest):
            return False
        if rule.stance and other.stance:
            return OPPOSITE.get(rule.stance) == other.stance
        return in_files.reverses(other.text, rule.text)

    return [
        replace(rule, status="retired")
        if rule.status in ("proposed", "active") and any(is_reversed(rule, other) for other in found)
        else rule
        for rule in found
    ]
