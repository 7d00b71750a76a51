"""Rules as soul-archive's pattern library, with the confidence that the agent gives each."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from soulkeep.errors import SoulError, UsageError
from soulkeep.forge.rules import approval
from soulkeep.home import Home
from soulkeep.printable import one_line
from soulkeep.store import evidence, rules
from soulkeep.store.rules import Rule

Pattern = dict[str, Any]

DEFAULT_CONFIDENCE = 0.8
_ALIKE = 0.9
_STEP = 0.25  # of the way to certainty when a pattern helps, or to nothing when it does not
_PRUNED_BELOW = 0.3


def library(home: Home) -> list[Pattern]:
    """The approved rules and the agent's own, the surest first."""
    found = map(pattern_of, rules.select(home.db, usable=True))
    return sorted(found, key=lambda pattern: (-confidence_of(pattern), -applications_of(pattern)))


def pattern_of(rule: Rule, source: str = "user_correction") -> Pattern:
    if rule.pattern:
        return {**rule.pattern, "id": rule.id, **({"pattern": rule.text} if rule.text else {})}
    return {
        "id": rule.id,
        "name": one_line(rule.text, 40),
        "pattern": rule.text,
        "source": source,
        "confidence": DEFAULT_CONFIDENCE,
        "category": "general" if rule.origin == "agent" else "standing_order",
        "applications": 0,
        "created": rule.made[:10],
        "last_applied": rule.made[:10],
    }


def confidence_of(pattern: Mapping[str, Any]) -> float:
    value = pattern.get("confidence")
    return float(value) if isinstance(value, int | float) else DEFAULT_CONFIDENCE


def applications_of(pattern: Mapping[str, Any]) -> int:
    value = pattern.get("applications")
    return value if isinstance(value, int) else 0


def adopt(home: Home, item: str, pattern: Mapping[str, Any]) -> None:
    if not rules.by_id(home.db, item):
        rule = Rule(item, str(pattern.get("pattern") or ""), None, "proposed", "agent", made=home.stamp())
        approval.record(home, replace(rule, pattern=dict(pattern)), "proposed")


def save(home: Home, text: str, source: str) -> str:
    """Add a lesson of the agent's own, and return its id. One that is already there gains an application."""
    if not (text := one_line(text, approval.LONGEST)):
        raise UsageError("forge_agent.bad_pattern")
    rule = Rule(
        evidence.stable_id("pat-", text.casefold()), text, None, "proposed", "agent", made=home.stamp()
    )
    pattern = pattern_of(rule, source)
    with home.as_owner(), home.db.transaction():
        known = [old for old in rules.select(home.db) if old.origin == "agent" or old.decided is not None]
        if twin := twin_of(text, known):
            rules.save(home.db, _merged(twin, pattern))
            return twin.id
        return approval.record(home, replace(rule, pattern=pattern), "proposed").id


def rate(home: Home, item: str, *, helped: bool) -> Pattern:
    """Record that a pattern was applied, and whether it helped."""
    with home.as_owner(), home.db.transaction():
        for rule in rules.select(home.db, id=[item], usable=True):
            pattern = pattern_of(rule)
            pattern["confidence"] = round(
                confidence_of(pattern) + _STEP * (helped - confidence_of(pattern)), 3
            )
            pattern["applications"] = applications_of(pattern) + 1
            pattern["last_applied"] = home.today()
            rules.save(home.db, replace(rule, pattern=pattern))
            return pattern
    raise SoulError("forge_agent.unknown_pattern", id=one_line(item))


def organise(home: Home) -> dict[str, int]:
    """Merge duplicates among the agent's own lessons, and prune those that keep failing."""
    db, counts = home.db, {"merged": 0, "pruned": 0}
    with home.as_owner(), db.transaction():
        kept = {rule.id: rule for rule in rules.select(db, status="active")}
        own = rules.select(db, status="proposed", origin="agent")
        for rule in sorted(own, key=lambda rule: -confidence_of(pattern_of(rule))):
            if confidence_of(pattern_of(rule)) < _PRUNED_BELOW:
                counts["pruned"] += 1
            elif twin := twin_of(rule.text, list(kept.values())):
                kept[twin.id] = _merged(twin, pattern_of(rule))
                rules.save(db, kept[twin.id])
                counts["merged"] += 1
            else:
                kept[rule.id] = rule
                continue
            rules.remove(db, rule.id)
    return counts


def twin_of(text: str, among: list[Rule]) -> Rule | None:
    """A rule that says the same. Embeddings alone cannot tell a rule from its opposite."""
    from soulkeep.forge.classifier.terms import are_opposed
    from soulkeep.nlp.embeddings import embed

    vectors = embed([text, *(rule.text for rule in among)])
    for rule, cosine in zip(among, vectors[1:] @ vectors[0], strict=True):
        if rule.text.casefold() == text.casefold() or (cosine >= _ALIKE and not are_opposed(text, rule.text)):
            return rule
    return None


def _merged(rule: Rule, other: Pattern) -> Rule:
    kept = pattern_of(rule)
    kept["confidence"] = max(confidence_of(kept), confidence_of(other))
    kept["applications"] = applications_of(kept) + applications_of(other) + 1
    kept["last_applied"] = max(str(kept.get("last_applied", "")), str(other.get("last_applied", "")))
    return replace(rule, pattern=kept)
