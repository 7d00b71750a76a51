"""The agent's rules: listing them, deciding on them, and seeing whether they helped."""

from dataclasses import dataclass
from pathlib import Path

from soulkeep.api.opening import Part, operation
from soulkeep.errors import SoulError, UsageError
from soulkeep.files import expanded, real_folder
from soulkeep.forge import review
from soulkeep.forge.rules import approval, effects, suggested_checks
from soulkeep.forge.rules.checks import is_within
from soulkeep.forge.rules.finding import refresh
from soulkeep.home import Home
from soulkeep.jsonable import fields_of
from soulkeep.store import rules
from soulkeep.store.messages import message_id
from soulkeep.store.rules import Event, Rule

Checks = dict[str, list[str]]


@dataclass(frozen=True)
class RuleInfo:
    id: str
    text: str
    project: str | None
    status: str  # "active", "proposed", "rejected", "retired", or "held" if an instruction file has it
    origin: str
    file: str | None
    evidence: list[str]
    check: Checks | None
    offered_check: Checks | None  # one that the person could approve
    said_before: int
    said_after: int
    stopped: int
    history: list[Event]


def listed(
    home: Home,
    project: Path | str | None = None,
    *,
    statuses: tuple[str, ...] = ("active",),
    look: bool = True,
) -> list[RuleInfo]:
    """The rules, after a `look` for new ones in the history. With a project, those that hold in it."""
    if look:
        with home.db.scratch():
            refresh(home)
    effects.take_in_stops(home)
    folder = real_folder(project)
    return [
        _info(home, rule)
        for rule in rules.select(home.db)
        if rule.status in statuses and (folder is None or is_within(folder, rule.project))
    ]


def get(home: Home, item: str) -> RuleInfo:
    return _info(home, approval.find(home, item))


def add(home: Home, text: str, project: Path | str | None = None, checks: Checks | None = None) -> RuleInfo:
    _require_owner(home, "add")
    folder = Path(project) if project else None
    if folder and not expanded(folder).is_dir():
        raise SoulError("rules.no_project", path=project)
    return _info(home, approval.add(home, text, folder, checks))


def accept(home: Home, item: str, text: str | None = None) -> RuleInfo:
    _require_owner(home, f"accept {item}")
    return _info(home, review.accept_rule(home, item, text))


def reject(home: Home, item: str) -> RuleInfo:
    _require_owner(home, f"reject {item}")
    return _info(home, review.drop_rule(home, item, "rejected"))


def retire(home: Home, item: str) -> RuleInfo:
    _require_owner(home, f"retire {item}")
    return _info(home, review.drop_rule(home, item, "retired"))


def put_back(home: Home, before: RuleInfo) -> RuleInfo:
    """Undo a decision: give the rule the standing, the wording and the check that it had."""
    _require_owner(home, f"accept {before.id}")
    with home.db.transaction():
        if before.status in ("rejected", "retired"):
            return (reject if before.status == "rejected" else retire)(home, before.id)
        now = approval.find(home, before.id)
        if now.text != before.text or before.status == "active" != now.status:
            review.accept_rule(home, before.id, before.text)
        if before.status != "active":
            return _info(home, approval.reopen(home, before.id))
        return enforce(home, before.id, before.check, off=not before.check)


def enforce(home: Home, item: str, checks: Checks | None = None, *, off: bool = False) -> RuleInfo:
    """Stop the tool calls that break the rule, with `checks` or else the check that is offered."""
    _require_owner(home, f"enforce {item}")
    rule = approval.find(home, item)
    if off:
        return _info(home, approval.enforce(home, rule.id, None) if rule.checks else rule)
    if not (checks := checks or rule.checks or suggested_checks.suggested(rule.text)):
        raise UsageError("rules.no_check", id=rule.id)
    return _info(home, approval.enforce(home, rule.id, checks))


def _info(home: Home, rule: Rule) -> RuleInfo:
    can_offer = not rule.checks and rule.status not in ("rejected", "retired")
    events, (before, after) = rules.events(home.db, rule.id), effects.repeats_of(home, rule)
    return RuleInfo(
        **fields_of(rule, "id", "text", "project", "status", "origin", "file"),
        evidence=[message_id(number) for number in rule.evidence],
        check=rule.checks,
        offered_check=suggested_checks.suggested(rule.text) if can_offer else None,
        said_before=before,
        said_after=after,
        stopped=sum(event.event == "stopped" for event in events),
        history=[event for event in events if event.event != "stopped"],
    )


def _require_owner(home: Home, command: str) -> None:
    if home.for_agent:
        raise SoulError("rules.owner_decides", command=command)


class Rules(Part):
    list = operation(listed)
    get = operation(get)
    add = operation(add)
    accept = operation(accept)
    reject = operation(reject)
    retire = operation(retire)
    put_back = operation(put_back)
    enforce = operation(enforce)
