"""Composing a Relic's files, and putting a new folder on the shelf."""

import json
import re
import shutil
import tempfile
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from soulkeep import words
from soulkeep.errors import SoulError
from soulkeep.files import write_atomically
from soulkeep.home import Home
from soulkeep.persona.profile import Recollection
from soulkeep.persona.relics import catalogue
from soulkeep.persona.relics import folder as folders
from soulkeep.persona.relics.files import CORE, PROACTIVE, Files, is_memory_file
from soulkeep.printable import one_line
from soulkeep.store import Store, relic_files
from soulkeep.store.messages import message_id

# How a generated line, or a memory's source, names the messages behind it.
CITED = re.compile(r"<!-- ((?:m\d{1,18} )+)-->")


@dataclass
class Outline:
    """What a new Relic is made of. Lines are finished Markdown; see `bullet`."""

    name: str
    language: str
    kind: str = "human"
    status: str = ""
    relation: str = ""
    consent: dict[str, Any] | None = None
    identity: list[str] = field(default_factory=list)
    personality: dict[str, list[str]] = field(default_factory=dict)  # by the key of a heading
    interaction: list[str] = field(default_factory=list)
    memories: list[str] = field(default_factory=list)


def inert(text: str, limit: int = 600) -> str:
    """Someone's words on one line, unable to start a heading, a comment or a tag."""
    return re.sub("<(?=[A-Za-z/!])", "‹", one_line(text, limit)).replace("-->", "→").lstrip("#")


def quoted(text: str) -> str:
    return "“" + re.sub('[“”"]', "'", inert(text)) + "”"


def citation(numbers: Iterable[int]) -> str:
    ids = " ".join(map(message_id, numbers))
    return f" <!-- {ids} -->" if ids else ""


def cited_in(text: str) -> set[int]:
    return {int(item[1:]) for ids in CITED.findall(text) for item in ids.split()}


def say(language: str, key: str, /, **values: object) -> str:
    return words.say(language, f"persona.files.{key}", **values)


def bullet(language: str, label: str, value: str, numbers: Iterable[int] = ()) -> str:
    return say(language, "bullet", label=label, value=value) + citation(numbers)


def section(language: str, memory: Recollection, numbers: Iterable[int] = ()) -> str:
    values = {
        "when": inert(memory.when),
        "text": inert(memory.text, 2000),
        "quote": memory.quote and f"“{inert(memory.quote, 2000)}”",
        "level": f"`{memory.level}`",
    }
    lines = [bullet(language, say(language, name), value) for name, value in values.items() if value]
    lines.append(bullet(language, say(language, "source"), inert(memory.source), numbers))
    return f"## {inert(memory.title, 60) or '…'}\n\n" + "\n".join(lines)


def slug_of(name: str) -> str:
    slug = re.sub(r"[\W_]+", "-", name.lower()).strip("-")[:50] or "relic"
    is_windows_device = re.fullmatch(r"con|prn|aux|nul|(?:com|lpt)\d", slug)
    return f"{slug}-relic" if is_windows_device else slug


def files_of(outline: Outline, created: str) -> Files:
    language, name, slug = outline.language, inert(outline.name, 80), slug_of(outline.name)
    description = json.dumps(say(language, "description", name=name), ensure_ascii=False)
    skill = [f"---\nname: {slug}\ndescription: {description}\nversion: 1.0.0\n---", f"# {name}"]
    skill += [
        say(language, "notice", name=name),
        say(language, "who", name=name),
        "\n".join(outline.identity),
    ]
    traits = [
        f"## {say(language, key)}\n\n" + "\n".join(lines)
        for key, lines in outline.personality.items()
        if lines
    ]
    manifest: dict[str, Any] = {
        "schema_version": "1.4.0",
        "id": slug,
        "kind": outline.kind,
        "display_name": name,
        "locale": "zh-CN" if language == "zh" else language,
        "generated_by": "soulkeep",
        "created_at": created,
        "identity": {"name": name, "status": outline.status},
        "relationship": {"default_relation_to_user": outline.relation},
        "compliance": {"consent": outline.consent or {}, "is_relic_not_real_person": True},
    }
    return {
        "SKILL.md": _joined([*skill, say(language, "principles")]),
        "personality.md": _joined([say(language, "personality", name=name), *traits]),
        "interaction.md": _joined([say(language, "interaction", name=name), *outline.interaction]),
        "memory.md": _joined([say(language, "memories", name=name), *outline.memories]),
        "manifest.json": json.dumps(manifest, ensure_ascii=False, indent=2) + "\n",
    }


def _joined(blocks: Sequence[str]) -> str:
    return "\n\n".join(filter(None, blocks)) + "\n"


def free_place(home: Home, name: str) -> Path:
    """A second Relic of the same name gets a numbered folder."""
    slug, shelf = slug_of(name), catalogue.shelf(home)
    places = (shelf / (slug if number == 1 else f"{slug}-{number}") for number in range(1, 10_000))
    return next(place for place in places if not place.exists())


def write_folder(place: Path, files: Files, db: Store | None = None) -> None:
    """All of it or none. Only a Relic's own file names are written, whatever a shared file lists."""
    files = {name: text for name, text in files.items() if name in (*CORE, PROACTIVE) or is_memory_file(name)}
    folders.load("", place, files)  # refuses broken files before anything is written
    if place.exists():
        raise SoulError("persona.exists", path=place)

    place.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    if db and relic_files.is_kept_in_store(db, place / "SKILL.md"):
        with db.transaction():
            relic_files.remove_folder(db, place)
            for name, text in files.items():
                relic_files.write(db, place / name, text)
        return
    staging = Path(tempfile.mkdtemp(prefix=".", dir=place.parent))
    try:
        for name, text in files.items():
            write_atomically(staging / name, text)
        staging.rename(place)
    finally:
        shutil.rmtree(staging, ignore_errors=True)


def append(db: Store, path: Path, existing: str, blocks: Sequence[str]) -> None:
    if blocks:
        relic_files.write(db, path, _joined([existing.rstrip(), *blocks]))
