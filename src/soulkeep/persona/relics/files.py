"""Reading a Relic's files as people really save them."""

import hashlib
import re
from pathlib import Path
from typing import Any

from soulkeep.errors import SoulError
from soulkeep.files import is_inside
from soulkeep.jsonable import value_at
from soulkeep.jsontext import lenient_json, object_in
from soulkeep.printable import printable
from soulkeep.sources import decoding
from soulkeep.store import Store, relic_files

CORE = ("SKILL.md", "personality.md", "interaction.md", "memory.md", "manifest.json")
PROACTIVE = "proactive_config.json"
LARGEST_FILE = 5_000_000
_FINGERPRINT = re.compile("relic:sha256:[0-9a-f]{64}")

Files = dict[str, str]  # a path inside the folder, to its text


def read_folder(folder: Path, db: Store | None = None) -> Files:
    """The core files and any other memory files. `db` is for a Relic that may be a protected home's."""
    known = {name.lower(): name for name in (*CORE, PROACTIVE)}
    stored = relic_files.stored(db, folder) if db else {}
    files = {known.get(name.lower(), name): decoded(content) for name, content in sorted(stored.items())}
    for path in files_on_disk(folder):
        name = path.relative_to(folder).as_posix()
        files[known.get(name.lower(), name)] = read_text(path)
    if not files.get("SKILL.md", "").strip():
        raise SoulError("persona.no_skill", path=folder)
    return files


def files_on_disk(folder: Path) -> list[Path]:
    """Links that lead out of the folder are not followed."""
    known = [name.lower() for name in (*CORE, PROACTIVE)]
    return [
        path
        for path in sorted([*folder.iterdir(), *folder.glob("memor*/*.md")])
        if ((name := path.relative_to(folder).as_posix()).lower() in known or is_memory_file(name))
        and path.is_file()
        and is_inside(path, folder)
    ]


def is_memory_file(name: str) -> bool:
    return bool(re.fullmatch(r"memor[\w-]*(?:/\w[\w. -]*)?\.md", name, re.IGNORECASE))


def read_text(path: Path) -> str:
    if path.stat().st_size > LARGEST_FILE:
        raise SoulError("persona.too_large", path=path, megabytes=LARGEST_FILE // 1_000_000)
    return decoded(path.read_bytes())


def decoded(content: bytes) -> str:
    text = decoding.decode(content).replace("\xa0", " ")  # as copied from a web page
    return printable(re.sub(r"\r\n?", "\n", text)).lstrip("\ufeff")


def json_object(text: str, path: Path) -> dict[str, Any]:
    return object_in(path, lambda: lenient_json(text), "persona.bad_json") if text.strip() else {}


def dig(data: Any, *paths: str, kind: Any = str) -> Any:
    """The first value of that type at any of the dotted paths, else the type's empty value."""
    for path in paths:
        found = value_at(data, path.split("."))
        if isinstance(found, kind) and found:
            return found
    return kind()


def fingerprint(files: Files) -> str:
    lines = []
    for name in sorted(set(CORE) & set(files)):
        kept = [line.rstrip() for line in files[name].split("\n") if not _FINGERPRINT.search(line)]
        lines.append(f"{name}:{_sha256(chr(10).join(kept))}")
    return f"relic:sha256:{_sha256(chr(10).join(lines))}"


def _sha256(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()
