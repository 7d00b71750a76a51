"""Rules: what the agent is to keep to, whoever proposed it."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple, TypedDict, Unpack

from soulkeep.store import evidence
from soulkeep.store.database import Store, as_json, conditions

Status = Literal["proposed", "active", "rejected", "retired", "held"]
Origin = Literal["history", "study", "person", "agent"]


@dataclass(frozen=True)
class Rule:
    id: str
    text: str
    project: str | None
    status: Status
    origin: Origin
    stance: str | None = None
    score: float = 0
    checks: dict[str, list[str]] | None = None
    file: str | None = None
    pattern: dict[str, Any] | None = None
    made: str = ""
    decided: str | None = None
    last_message: int = 0
    evidence: list[int] = field(default_factory=list)


class Event(NamedTuple):
    time: str
    event: str
    text: str | None


class Filters(TypedDict, total=False):
    id: Iterable[str]
    status: Status | Iterable[Status]
    origin: Origin
    decided: bool
    usable: bool  # approved, or a lesson of the agent's own that waits


_FILTERS = {
    "decided": "decided NOT NULL",
    "usable": "status = 'active' OR (status = 'proposed' AND origin = 'agent')",
}


def select(db: Store, **filters: Unpack[Filters]) -> list[Rule]:
    """The best supported first."""
    where, parameters = conditions(filters, _FILTERS)
    sql = f"""SELECT *, (SELECT json_group_array(message_id) FROM evidence
                         JOIN messages m ON m.id = message_id WHERE item = rules.id)
              FROM rules WHERE {where} ORDER BY origin = 'agent', score DESC, made, id"""
    return db.records(Rule, sql, parameters)


def by_id(db: Store, item: str) -> Rule | None:
    return next(iter(select(db, id=[item])), None)


def save(db: Store, rule: Rule) -> None:
    """Its evidence is replaced too."""
    row = {name: value for name, value in vars(rule).items() if name != "evidence"}
    row |= {name: as_json(row[name]) if row[name] else None for name in ("checks", "pattern")}
    updates = ", ".join(f"{name} = excluded.{name}" for name in row)
    db.execute(f"INSERT INTO rules VALUES (:{', :'.join(row)}) ON CONFLICT DO UPDATE SET {updates}", row)
    evidence.replace(db, rule.id, rule.evidence)


def remove(db: Store, item: str) -> None:
    db.execute("DELETE FROM rules WHERE id = ?", (item,))
    evidence.remove(db, item)


def add_event(db: Store, rule: str, event: Event) -> None:
    db.execute("INSERT INTO rule_events SELECT id, ?2, ?3, ?4 FROM rules WHERE id = ?1", (rule, *event))


def events(db: Store, rule: str) -> list[Event]:
    sql = "SELECT time, event, text FROM rule_events WHERE rule = ? ORDER BY time, rowid"
    return [Event(*row) for row in db.all(sql, (rule,))]


def cited_messages(db: Store) -> set[int]:
    """The messages behind any rule, whatever its status and whoever asks."""
    return set(db.column("SELECT message_id FROM main.rules CROSS JOIN evidence ON item = rules.id"))
