"""The agent's reflections, critiques and work episodes, in soul-archive's shapes."""

from collections.abc import Sequence
from typing import Any

from soulkeep.errors import SoulError, UsageError
from soulkeep.forge.lessons import patterns
from soulkeep.home import Home
from soulkeep.nlp.secrets import mask_secrets
from soulkeep.store import agent_records

Record = dict[str, Any]

KINDS = ("reflection", "correction", "episode")
OUTCOMES = ("success", "partial", "failure")
SEVERITIES = ("low", "medium", "high")
_LONGEST = 2000


def switched_on(home: Home, switch: str = "enabled") -> bool:
    return all(home.config[f"agent_self_improvement.{name}"] for name in ("enabled", switch))


def submit_reflection(
    home: Home,
    task: str,
    outcome: str,
    *,
    went_well: Sequence[str] = (),
    went_wrong: Sequence[str] = (),
    lesson: str | None = None,
) -> Record:
    """The agent's own look back at a finished task. Its lesson joins the pattern library."""
    _check(home, "auto_reflect_on_completion", task, outcome, OUTCOMES)
    with home.db.transaction():
        _learn(home, lesson, "self_reflection")
        return _submit(
            home,
            "reflection",
            task=task,
            outcome=outcome,
            what_went_well=went_well,
            what_went_wrong=went_wrong,
            lesson=lesson,
        )


def submit_critique(
    home: Home,
    user_said: str,
    *,
    did_wrong: str = "",
    root_cause: str = "",
    correction: str = "",
    severity: str = "medium",
) -> Record:
    """The agent's account of being corrected. What it should do instead joins the pattern library."""
    _check(home, "auto_critique_on_correction", user_said, severity, SEVERITIES)
    with home.db.transaction():
        return _submit(
            home,
            "correction",
            trigger="user_correction",
            user_said=user_said,
            what_i_did_wrong=did_wrong,
            root_cause=root_cause,
            correction=correction,
            severity=severity,
            pattern_id=_learn(home, correction, "self_critique"),
        )


def submit_episode(
    home: Home,
    task: str,
    outcome: str,
    *,
    skill: str | None = None,
    insight: str | None = None,
    feedback: str | None = None,
) -> Record:
    _check(home, "enabled", task, outcome, OUTCOMES)
    return _submit(
        home,
        "episode",
        date=home.today(),
        task=task,
        outcome=outcome,
        skill_used=skill,
        key_insight=insight,
        user_feedback=feedback,
    )


def _check(home: Home, switch: str, subject: str, choice: str, choices: Sequence[str]) -> None:
    for name in ("enabled", switch):
        if not switched_on(home, name):
            raise SoulError("forge_agent.switched_off", name=f"agent_self_improvement.{name}")
    if not subject.strip():
        raise UsageError("forge_agent.empty")
    if choice not in choices:
        raise UsageError("forge_agent.bad_choice", choices=" | ".join(choices))


def _learn(home: Home, lesson: str | None, source: str) -> str | None:
    if lesson and lesson.strip() and switched_on(home, "pattern_extraction"):
        return patterns.save(home, _clean(lesson), source)
    return None


def _submit(home: Home, kind: str, **fields: str | Sequence[str] | None) -> Record:
    record: Record = {"timestamp": home.stamp()}
    for name, value in fields.items():
        if isinstance(value, str):
            record[name] = _clean(value)
        elif value:
            record[name] = [_clean(text) for text in value]
    return {"id": agent_records.put(home.db, kind, record), **record}


def _clean(text: str) -> str:
    return mask_secrets(text.strip())[:_LONGEST]
