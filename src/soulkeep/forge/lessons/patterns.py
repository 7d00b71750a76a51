"""The pattern library: short rules with a confidence, in soul-archive's shape."""

import json
from collections.abc import Mapping
from datetime import date
from typing import Any

from soulkeep.errors import SoulError, UsageError
from soulkeep.keep import Keep
from soulkeep.language.printable import one_line
from soulkeep.store import evidence
from soulkeep.store.database import Store
from soulkeep.store.views import cites_only_open_messages

Pattern = dict[str, Any]

DEFAULT_CONFIDENCE = 0.8
_ALIKE = 0.9
_STEP = 0.25  # of the way to certainty when a pattern helps, or to nothing when it does not
_PRUNED_BELOW = 0.3
_SHAREABLE = cites_only_open_messages("agent_patterns.id")


def library(keep: Keep) -> list[Pattern]:
    """The surest first."""
    rows = keep.db.all(f"SELECT id, record FROM agent_patterns WHERE {_SHAREABLE} ORDER BY rowid")
    found = [{**json.loads(record), "id": item} for item, record in rows]
    return sorted(found, key=lambda pattern: (-confidence_of(pattern), -applications_of(pattern)))


def confidence_of(pattern: Mapping[str, Any]) -> float:
    value = pattern.get("confidence")
    return float(value) if isinstance(value, int | float) else DEFAULT_CONFIDENCE


def applications_of(pattern: Mapping[str, Any]) -> int:
    value = pattern.get("applications")
    return value if isinstance(value, int) else 0


def new_pattern(item: str, text: str, source: str, today: date, **fields: Any) -> Pattern:
    return {
        "id": item,
        "name": one_line(text, 40),
        "pattern": text,
        "source": source,
        "confidence": DEFAULT_CONFIDENCE,
        "category": "general",
        "applications": 0,
        "created": today.isoformat(),
        "last_applied": today.isoformat(),
        **{name: value for name, value in fields.items() if value is not None},
    }


def put(db: Store, item: str, pattern: Mapping[str, Any], *, detected: bool = False) -> None:
    db.execute(
        "INSERT INTO agent_patterns VALUES (?1, ?2, ?3) ON CONFLICT DO UPDATE SET record = ?2, detected = ?3",
        (item, json.dumps(pattern), detected),
    )


def save(keep: Keep, text: str, source: str, **fields: Any) -> Pattern:
    """Add a pattern. One that is already there gains an application and keeps the higher confidence."""
    text = one_line(text, 500)
    if not text or not 0 <= confidence_of(fields) <= 1:
        raise UsageError("forge_agent.bad_pattern")
    pattern = new_pattern(
        evidence.stable_id("pat-", text.casefold()), text, source, keep.now().date(), **fields
    )
    with keep.db.transaction():
        if twin := twin_of(text, library(keep)):
            pattern = _merged(twin, pattern)
        put(keep.db, pattern["id"], pattern)
    return pattern


def rate(keep: Keep, item: str, *, helped: bool) -> Pattern:
    """Record that a pattern was applied, and whether it helped."""
    with keep.db.transaction():
        pattern = next((pattern for pattern in library(keep) if pattern["id"] == item), None)
        if pattern is None:
            raise SoulError("forge_agent.unknown_pattern", id=one_line(item))
        confidence = confidence_of(pattern)
        pattern["confidence"] = round(confidence + _STEP * (helped - confidence), 3)
        pattern["applications"] = applications_of(pattern) + 1
        pattern["last_applied"] = keep.now().date().isoformat()
        put(keep.db, item, pattern)
    return pattern


def organise(keep: Keep) -> dict[str, int]:
    """Merge duplicates, and prune what keeps failing."""
    kept: list[Pattern] = []
    counts = {"merged": 0, "pruned": 0}
    with keep.db.transaction():
        for pattern in library(keep):
            if confidence_of(pattern) < _PRUNED_BELOW:
                counts["pruned"] += 1
            elif twin := twin_of(str(pattern.get("pattern", "")), kept):
                twin.update(_merged(twin, pattern))
                put(keep.db, twin["id"], twin)
                evidence.add(keep.db, twin["id"], evidence.numbers_of(keep.db, pattern["id"]))
                counts["merged"] += 1
            else:
                kept.append(pattern)
                continue
            remove(keep.db, pattern["id"])
    return counts


def remove(db: Store, item: str) -> None:
    db.execute("DELETE FROM agent_patterns WHERE id = ?", (item,))
    evidence.remove(db, item)


def twin_of(text: str, patterns: list[Pattern]) -> Pattern | None:
    """A pattern that says the same. Embeddings alone cannot tell a rule from its opposite."""
    from soulkeep.forge.reading.terms import are_opposed
    from soulkeep.language.embeddings import embed

    texts = [str(pattern.get("pattern", "")) for pattern in patterns]
    vectors = embed([text, *texts])
    for pattern, other, cosine in zip(patterns, texts, vectors[1:] @ vectors[0], strict=True):
        if other == text or (cosine >= _ALIKE and not are_opposed(text, other)):
            return pattern
    return None


def _merged(kept: Pattern, other: Pattern) -> Pattern:
    return {
        **kept,
        "confidence": max(confidence_of(kept), confidence_of(other)),
        "applications": applications_of(kept) + applications_of(other) + 1,
        "last_applied": max(str(kept.get("last_applied", "")), str(other.get("last_applied", ""))),
    }
