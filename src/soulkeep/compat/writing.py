"""Writing the portrait as a soul-archive folder."""

import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from soulkeep.archive.ages import years_in
from soulkeep.archive.completeness import completeness
from soulkeep.archive.fields import FIELDS
from soulkeep.archive.portrait import Portrait, portrait
from soulkeep.compat import layout
from soulkeep.compat.layout import Slot
from soulkeep.compat.sealing import VERIFY_TEXT, Content, Sealer
from soulkeep.files import write_atomically
from soulkeep.forge.lessons import patterns
from soulkeep.home import Home
from soulkeep.store import adopted_extras, agent_records, portrait_changes, voice_samples
from soulkeep.store.claims import Claim


def write_folder(home: Home, folder: Path, passphrase: str | None) -> None:
    """Only active claims go: the layout has no place for a status or for evidence."""
    sealer = Sealer(passphrase)
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    with home.db.connection:
        files = dict([*_portrait_files(home), (layout.CHANGELOG, _runs(home)), *_agent_files(home)])
        recordings = voice_samples.with_audio(home.db)
    files[layout.CONFIG] = _config(home) | sealer.config_fields()
    files[layout.VERIFY] = {"magic": VERIFY_TEXT, "version": 1}
    for name, content in files.items():
        write_atomically(folder / name, sealer.encoded(name, content))
    (folder / layout.RECORDINGS).mkdir(exist_ok=True)
    for identifier, name, audio in recordings:
        write_atomically(folder / layout.RECORDINGS / f"{identifier}{Path(name).suffix}", audio)
    write_atomically(folder / ".gitignore", "*\n")


def _config(home: Home) -> dict[str, Any]:
    found: dict[str, Any] = {}
    for name in layout.SETTINGS:
        group, _, last = name.rpartition(".")
        (found.setdefault(group, {}) if group else found)[last] = home.config[name]
    return found


def _portrait_files(home: Home) -> Iterator[tuple[str, Content]]:
    found, scores = portrait(home), completeness(home)
    extras = adopted_extras.by_file(home.db)
    for name, slots in layout.SLOTS.items():
        document = _document(found, slots, with_meta=name == layout.IDENTITY)
        for key, value in extras[name].items():
            if isinstance(value, dict) and isinstance(document.get(key), dict):
                document[key] |= {
                    inner: item for inner, item in value.items() if not document[key].get(inner)
                }
            elif not document.get(key):
                document[key] = value
        if name == layout.VOICE:
            document["sample_count"] = len(voice_samples.ids(home.db))
        yield name, document
    by_file = defaultdict(list)
    for claim in found["episodes"]:
        by_file[f"{layout.EPISODES}/{(claim.since or claim.updated)[:10]}.jsonl"].append(_item(claim))
    yield from by_file.items()
    profile = {
        "soul_version": "1.0",
        "created_at": home.stamp(),
        **extras[layout.PROFILE],
        "last_updated": home.stamp(),
    }
    totals = {"total_conversations": scores.extractions, "total_extractions": scores.extractions}
    yield (
        layout.PROFILE,
        profile | totals | {"completeness_score": scores.score, "dimensions": scores.dimensions},
    )


def _document(found: Portrait, slots: list[Slot], *, with_meta: bool) -> dict[str, Any]:
    document: dict[str, Any] = {}
    meta = {}
    for slot in slots:
        held = found[slot.key]
        items = [_item(claim) for claim in held]
        value: Any = items
        if slot.shape == "mapping":
            value = {
                k: v for item in items for k, v in (item if isinstance(item, dict) else {item: True}).items()
            }
        elif slot.shape == "one":
            several = len(items) > 1 and not FIELDS[slot.key].single
            value = "; ".join(claim.value for claim in held) if several else next(iter(items), None)
        (document.setdefault(slot.path[0], {}) if slot.path[1:] else document)[slot.path[-1]] = value
        if held and with_meta:
            meta[slot.key] = held[0].detail.get("meta") or {
                "confidence": held[0].confidence,
                "updated": held[0].updated,
            }
    return document | {"_meta": meta}


def _item(claim: Claim) -> Any:
    detail = claim.detail
    if "original" in detail:
        return detail["original"]
    if claim.key == "topics":
        counted = {"frequency": detail.get("count", 1), "last_mentioned": detail.get("last_mentioned")}
        return {"name": claim.value, "sentiment": detail.get("sentiment", "neutral"), **counted}
    if claim.key == "people":
        return {"name": detail.get("name", claim.value), "relationship": detail.get("relationship")}
    if claim.key == "episodes":
        return {
            "event": claim.value,
            "significance": detail.get("significance", "normal"),
            "timestamp": claim.updated,
        }
    if claim.key in ("age", "birth_year"):
        return years_in(claim.value) or claim.value
    return detail.get("score", claim.value)


def _runs(home: Home) -> Content:
    return [
        {
            "timestamp": entry.time,
            "extraction_id": number,
            "changes": entry.notes
            or sorted({f"{claim.dimension}: updated {claim.key}" for claim in entry.claims}),
            "summary": entry.summary or "",
            "completeness": entry.completeness,
        }
        for number, entry in enumerate(portrait_changes.latest(home.db), 1)
    ]


def _agent_files(home: Home) -> Iterator[tuple[str, Content]]:
    library = {pattern["id"]: pattern for pattern in patterns.library(home)}
    rest = home.db.get(layout.LIBRARY_FIELDS, {})
    meta = rest.get("_meta") if isinstance(rest.get("_meta"), dict) else {}
    meta = {"last_updated": home.stamp(), **meta, "total_patterns": len(library)}
    yield layout.AGENT_PATTERNS, {"patterns": library, **rest, "_meta": meta}
    yield layout.AGENT_REFLECTIONS, list(agent_records.of_kind(home.db, "reflection").values())
    yield layout.AGENT_CORRECTIONS, list(agent_records.of_kind(home.db, "correction").values())
    episodes = defaultdict(list)
    for episode in agent_records.of_kind(home.db, "episode").values():
        # The date names a file, so nothing else may pass for one.
        days = re.findall(
            r"\d{4}-\d\d-\d\d", f"{episode.get('date')} {episode.get('timestamp')} {home.stamp()}"
        )
        episodes[f"{layout.AGENT_EPISODES}/{days[0]}.jsonl"].append(episode)
    yield from episodes.items()
