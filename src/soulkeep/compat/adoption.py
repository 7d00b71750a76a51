"""Taking in a soul-archive folder. Its files are only read."""

import json
import re
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from soulkeep.archive import voice
from soulkeep.archive.completeness import ADOPTED_EXTRACTIONS
from soulkeep.archive.fields import FIELDS
from soulkeep.archive.ledger import LEAST_CONFIDENCE, Finding, Ledger
from soulkeep.archive.sensitive import topic_of_claim
from soulkeep.compat import layout
from soulkeep.compat.layout import Slot
from soulkeep.compat.sealing import Reader
from soulkeep.forge.lessons import patterns
from soulkeep.forge.lessons.records import KINDS
from soulkeep.home import Home
from soulkeep.jsonable import value_at
from soulkeep.store import Store, adopted_extras, agent_records, claims, portrait_changes
from soulkeep.store.markers import Markers
from soulkeep.store.pruning import holds_within, pruned

_USUAL_CONFIDENCE = 0.7
_NAMED_BY = {"topics": "name", "people": "name", "episodes": "event"}
_KEPT_DETAILS = (
    *("name", "relationship", "description", "sentiment"),
    *("stance", "significance", "emotion", "last_mentioned"),
)


@dataclass
class Adopted:
    claims: int = 0  # new ones
    dimensions_off: set[str] = field(default_factory=set)  # held something, and were not taken


def adopt(
    home: Home, folder: Path, passphrase: Callable[[], str | None], protect: Callable[[str], object] | None
) -> Adopted:
    """All is read before anything is written, so a damaged file or a wrong passphrase changes nothing.

    `protect` encrypts the store, and is None if it already is.
    """
    reader = Reader(folder, passphrase)
    documents = {
        name: reader.document(name) for name in (*layout.SLOTS, layout.PROFILE, layout.AGENT_PATTERNS)
    }
    logs = {
        name: reader.records(name)
        for pattern in layout.PATTERNS
        if pattern.endswith(".jsonl")
        for name in sorted(path.relative_to(folder).as_posix() for path in folder.glob(pattern))
    }
    is_home = folder.resolve() == home.folder.resolve()
    if reader.passphrase and protect:
        if is_home:  # what was sealed here must not come to lie beside it in the clear
            protect(reader.passphrase)
        home.warn(home.say("safety.protected_by_config" if is_home else "safety.adopted_into_plain"))
    if not is_home:
        _adopt_settings(home, reader)
    db, adopted = home.db, Adopted()
    with db.transaction():
        markers, ledger, before = Markers(db), Ledger(home), len(claims.statuses(db))
        for name, finding in _findings(documents, logs):
            finding.detail["file"] = name
            if not ledger.takes(finding.key):
                adopted.dimensions_off.add(FIELDS[finding.key].dimension)
            elif not markers.holds(finding.value):
                finding.detail = pruned(finding.detail, markers.holds)
                ledger.record(finding)
        adopted.claims = len(claims.statuses(db)) - before
        for name in (*layout.SLOTS, layout.PROFILE):
            if name == layout.PROFILE or ledger.takes(layout.SLOTS[name][0].key):
                adopted_extras.put(db, name, pruned(dict(_extras(name, documents[name])), markers.holds))
        kept = {name: [r for r in log if not holds_within(r, markers.holds)] for name, log in logs.items()}
        _adopt_changelog(home, kept.get(layout.CHANGELOG, []))
        _adopt_agent_records(db, kept)
        _adopt_patterns(home, documents[layout.AGENT_PATTERNS], markers)
        if type(extractions := documents[layout.PROFILE].get("total_extractions")) is int:
            db.set(ADOPTED_EXTRACTIONS, max(extractions, db.get(ADOPTED_EXTRACTIONS, 0)))
        for path in sorted(folder.glob(f"{layout.RECORDINGS}/*")) if ledger.takes("pitch") else ():
            if path.is_file() and not markers.holds(voice.recording_id(audio := path.read_bytes())):
                voice.store_recording(home, path.name, audio, {})
    return adopted


def _adopt_settings(home: Home, reader: Reader) -> None:
    """The archive's switches, where the person has not set their own."""
    names = filter(reader.config.is_set, layout.SETTINGS)
    changes = {name: reader.config[name] for name in names if not home.config.is_set(name)}
    if changes := {name: value for name, value in changes.items() if value != home.config[name]}:
        home.config.update(changes)


def _findings(
    documents: dict[str, dict[str, Any]], logs: dict[str, list[dict[str, Any]]]
) -> Iterator[tuple[str, Finding]]:
    for name, slots in layout.SLOTS.items():
        for slot in slots:
            meta = _meta(documents[name], slot)
            held = value_at(documents[name], slot.path)
            items = [{key: value} for key, value in held.items()] if isinstance(held, dict) else held
            for rank, item in enumerate(items if isinstance(items, list) else [items], 1):
                if finding := _finding(slot.key, item, _confidence(meta)):
                    finding.detail |= {"rank": rank, **({"meta": meta} if meta else {})}
                    yield name, finding
    for name, records in logs.items():
        for rank, record in enumerate(records, 1) if name.startswith(layout.EPISODES) else ():
            if finding := _finding("episodes", record, _USUAL_CONFIDENCE):
                day = Path(name).stem[:10]
                finding.day = day if re.fullmatch(r"\d{4}-\d\d-\d\d", day) else None
                finding.detail |= {"rank": rank, "undated": True}
                yield name, finding


def _finding(key: str, item: Any, confidence: float) -> Finding | None:
    """What is not plain text keeps its own form under `original`, so that it goes out as it came in."""
    if item in (None, "", [], {}):
        return None
    if isinstance(item, dict) and key in _NAMED_BY and item.get(_NAMED_BY[key], key) in (None, ""):
        return None
    detail: dict[str, Any] = {} if isinstance(item, str) else {"original": item}
    value = item if isinstance(item, str) else json.dumps(item, ensure_ascii=False)
    if isinstance(item, dict) and isinstance(item.get(_NAMED_BY.get(key, "")), str):
        value = item[_NAMED_BY[key]]
        detail |= {name: item[name] for name in _KEPT_DETAILS if isinstance(item.get(name), str)}
        if key == "people" and "relationship" in detail:
            value = f"{value} ({detail['relationship']})"
        if type(item.get("frequency")) is int:
            detail["count"] = item["frequency"]
    elif isinstance(item, dict):
        value = "; ".join(f"{name}: {entry}" for name, entry in item.items())
    elif key.startswith("big_five.") and type(item) in (int, float) and 0 <= item <= 1:
        detail["score"] = item
    finding = Finding(key, value, confidence, origin="imported", detail=detail)
    if isinstance(item, dict):  # a description or a context may be the sensitive part
        prose = [item.get(name) for name in ("description", "context", "stance", "key_opinions")]
        finding.sensitive = topic_of_claim("episodes", " ".join(map(str, filter(None, prose))))
    return finding


def _meta(document: dict[str, Any], slot: Slot) -> dict[str, Any]:
    found = value_at(document, ("_meta", *slot.path))
    return found if isinstance(found, dict) else {}


def _confidence(meta: dict[str, Any]) -> float:
    given = meta.get("confidence")
    return given if isinstance(given, int | float) and 0 <= given <= 1 else _USUAL_CONFIDENCE


def _extras(name: str, document: dict[str, Any]) -> Iterator[tuple[str, Any]]:
    """What makes no claim: fields that we do not know, and those held too weakly."""
    slots = layout.SLOTS.get(name, [])
    claimed = {slot.path for slot in slots if _confidence(_meta(document, slot)) > LEAST_CONFIDENCE}
    parents = {path[0] for path in claimed if len(path) > 1}
    for key, value in document.items():
        if isinstance(value, dict) and (key in parents or key == "_meta"):
            taken = (
                {path[0] for path in claimed}
                if key == "_meta"
                else {path[1] for path in claimed if path[0] == key}
            )
            if rest := {inner: item for inner, item in value.items() if inner not in taken}:
                yield key, rest
        elif (key,) not in claimed and value is not None:
            yield key, value


def _adopt_changelog(home: Home, records: list[dict[str, Any]]) -> None:
    for record in records:
        score, notes = record.get("completeness"), record.get("changes")
        portrait_changes.adopt(
            home.db,
            str(record.get("timestamp", "")),
            score if isinstance(score, int | float) else None,
            str(record.get("summary") or "") or None,
            [str(note) for note in notes] if isinstance(notes, list) else [],
        )


def _adopt_agent_records(db: Store, logs: dict[str, list[dict[str, Any]]]) -> None:
    """Every field is kept, and so is a record that is there twice."""
    places = (layout.AGENT_REFLECTIONS, layout.AGENT_CORRECTIONS, layout.AGENT_EPISODES)
    for kind, place in zip(KINDS, places, strict=True):
        copies: Counter[str] = Counter()
        for record in (record for name in logs if name.startswith(place) for record in logs[name]):
            key = json.dumps(record, sort_keys=True)
            agent_records.put(db, kind, record, copy=copies[key])
            copies[key] += 1


def _adopt_patterns(home: Home, document: dict[str, Any], markers: Markers) -> None:
    library = document.pop("patterns", None)
    for item, pattern in library.items() if isinstance(library, dict) else ():
        if isinstance(pattern, dict) and not holds_within(pattern, markers.holds):
            patterns.adopt(home, item, pattern)
    if document:
        home.db.set(layout.LIBRARY_FIELDS, document)
