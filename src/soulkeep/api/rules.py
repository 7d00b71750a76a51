"""Rules for every door: listing them, deciding on them, and seeing whether they helped."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from soulkeep.errors import SoulError, UsageError
from soulkeep.forge import review
from soulkeep.forge.rules import book, effects, offers
from soulkeep.forge.rules.checks import is_within
from soulkeep.forge.rules.effects import Effect
from soulkeep.keep import Keep
from soulkeep.store import rules
from soulkeep.store.messages import message_id
from soulkeep.store.rules import Event, Rule

Checks = dict[str, list[str]]


@dataclass(frozen=True)
class Listed:
    rule: Rule
    effect: Effect
    history: list[Event]
    offered: Checks | None  # a check that the person could approve

    def to_json(self) -> dict[str, Any]:
        rule = self.rule
        return {
            **{name: getattr(rule, name) for name in ("id", "text", "project", "status", "origin", "file")},
            "evidence": [message_id(number) for number in rule.evidence],
            "check": rule.checks,
            "offered_check": self.offered,
            **vars(self.effect),
            "history": [event._asdict() for event in self.history if event.event != "stopped"],
        }


def listed(
    keep: Keep, project: Path | None = None, *, statuses: tuple[str, ...] = ("active",)
) -> list[Listed]:
    """Up to date with the last learn. With a project, those that hold in it."""
    from soulkeep.forge.rules.finding import refresh

    with keep.db.scratch():
        refresh(keep)
    effects.take_in_stops(keep)
    folder = folder_of(project)
    return [
        _listed(keep, rule)
        for rule in rules.select(keep.db)
        if rule.status in statuses and (folder is None or is_within(folder, rule.project))
    ]


def folder_of(project: os.PathLike[str] | str | None) -> str | None:
    return os.path.realpath(Path(project).expanduser()) if project else None


def add(keep: Keep, text: str, project: Path | None = None, checks: Checks | None = None) -> Listed:
    _require_owner(keep, "add")
    if project and not project.expanduser().is_dir():
        raise SoulError("rules.no_project", path=project)
    return _listed(keep, book.add(keep, text, project, checks))


def accept(keep: Keep, item: str, text: str | None = None) -> Listed:
    _require_owner(keep, f"accept {item}")
    return _listed(keep, review.accept_rule(keep, item, text))


def reject(keep: Keep, item: str) -> Listed:
    _require_owner(keep, f"reject {item}")
    return _listed(keep, review.drop_rule(keep, item, book.reject))


def retire(keep: Keep, item: str) -> Listed:
    _require_owner(keep, f"retire {item}")
    return _listed(keep, review.drop_rule(keep, item, book.retire))


def enforce(keep: Keep, item: str, checks: Checks | None = None, *, off: bool = False) -> Listed:
    """With no checks given, the one that is offered."""
    _require_owner(keep, f"enforce {item}")
    rule = book.find(keep, item)
    if off:
        return _listed(keep, book.enforce(keep, rule.id, None) if rule.checks else rule)
    if not (checks := checks or rule.checks or offers.suggested(rule.text)):
        raise UsageError("rules.no_check", id=rule.id)
    return _listed(keep, book.enforce(keep, rule.id, checks))


def _listed(keep: Keep, rule: Rule) -> Listed:
    offered = None if rule.checks or rule.status in ("rejected", "retired") else offers.suggested(rule.text)
    return Listed(rule, effects.effect_of(keep, rule), rules.events(keep.db, rule.id), offered)


def _require_owner(keep: Keep, command: str) -> None:
    if keep.for_agent:
        raise SoulError("rules.owner_decides", command=command)
