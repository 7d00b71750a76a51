"""Finding Relics by name or folder, and their life cycle."""

import os
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Literal

from soulkeep.errors import SoulError
from soulkeep.files import is_inside
from soulkeep.keep import Keep
from soulkeep.persona.cues import holds_phrase, plain
from soulkeep.persona.profile import Persona
from soulkeep.persona.relics import folder as folders
from soulkeep.persona.relics.files import files_on_disk, read_folder
from soulkeep.store import relic_files

Status = Literal["active", "paused", "retired"]
Choose = Callable[[Sequence[Persona]], Persona]


def shelf(keep: Keep) -> Path:
    return keep.home / relic_files.SHELF


def open_folder(keep: Keep, folder: Path) -> Persona:
    """A folder is one persona: two copies of a Relic share no memories. A moved folder keeps its own."""
    folder = folder.resolve()
    files, db = read_folder(folder, keep.db), keep.db
    take_into_store(keep, folder)
    home = keep.home.resolve()
    stored = folder.relative_to(home).as_posix() if folder.is_relative_to(home) else str(folder)
    found = db.value("SELECT id FROM personas WHERE folder = ?", (stored,))
    persona = folders.load(found or "", folder, files)
    slug = f"{persona.slug}\n{persona.name}"
    if found and db.value("SELECT slug FROM personas WHERE id = ?", (found,)) == slug:
        return persona
    with db.transaction():
        # Another Relic put in an old one's place must not inherit its memories; a renamed one does.
        for row, was in db.all("SELECT id, slug FROM personas WHERE folder = ?", (stored,)):
            if was and not set(was.split("\n")) & set(slug.split("\n")):
                db.execute("UPDATE personas SET folder = NULL WHERE id = ?", (row,))
        same = db.all("SELECT id, folder FROM personas WHERE slug = ?", (slug,))
        found = db.value("SELECT id FROM personas WHERE folder = ?", (stored,)) or next(
            (row for row, path in same if not (path and (keep.home / path).exists())),
            f"p{os.urandom(4).hex()}",
        )
        db.execute(
            "INSERT INTO personas (id, folder, slug) VALUES (?1, ?2, ?3)"
            " ON CONFLICT (id) DO UPDATE SET folder = ?2, slug = ?3",
            (found, stored, slug),
        )
    return folders.load(found, folder, files)


def take_into_store(keep: Keep, folder: Path) -> None:
    """In a protected home, move a Relic's files from its folder into the store."""
    if relic_files.is_kept_in_store(keep.db, folder / "SKILL.md") and not keep.db.read_only:
        for path in files_on_disk(folder):
            relic_files.write(keep.db, path, path.read_bytes())


def known_folders(keep: Keep) -> list[Path]:
    opened = [
        keep.home / path for path in keep.db.column("SELECT folder FROM personas WHERE folder NOT NULL")
    ]
    shelved = sorted(shelf(keep).glob("[!.]*"))
    return list(dict.fromkeys(path.resolve() for path in (*shelved, *opened) if path.is_dir()))


def every_relic(keep: Keep) -> list[Persona]:
    found = []
    for folder in known_folders(keep):
        try:
            found.append(open_folder(keep, folder))
        except SoulError as error:
            keep.warn(error.text(keep.language))
    return found


def find(keep: Keep, name: str, choose: Choose | None = None) -> Persona:
    """By folder, id or name; failing those, by part of a name or by the relation, such as "grandpa"."""
    path = Path(os.path.expanduser(name))  # noqa: PTH111 - Path.expanduser raises on "~someone"
    if name.strip() and os.path.exists(path):  # noqa: PTH110 - Path.exists raises on a long name
        if path.is_file() and path.name.lower() in ("skill.md", "manifest.json"):
            return open_folder(keep, path.parent)
        if path.is_dir() and (len(path.parts) > 1 or any(path.glob("[Ss][Kk][Ii][Ll][Ll].md"))):
            return open_folder(keep, path)
    relics, wanted = every_relic(keep), plain(name).strip()
    matches = (
        [relic for relic in relics if relic.id == name]
        or [relic for relic in relics if wanted in map(plain, relic.aliases)]
        or [relic for relic in relics if holds_phrase(" | ".join([*relic.aliases, relic.relation]), name)]
    )
    if not matches:
        raise SoulError("persona.unknown_relic", name=name)
    matches = [relic for relic in matches if status(keep, relic) != "retired"] or matches
    if len(matches) == 1:
        return matches[0]
    if choose:
        return choose(matches)
    raise SoulError("persona.ambiguous", name=name, choices="; ".join(map(distinguished, matches)))


def distinguished(relic: Persona) -> str:
    return f"{relic.id} ({', '.join(filter(None, (relic.name, relic.relation, str(relic.folder))))})"


def status(keep: Keep, persona: Persona) -> Status:
    found: Status = keep.db.value("SELECT status FROM personas WHERE id = ?", (persona.id,))
    return found


def set_status(keep: Keep, persona: Persona, new: Status) -> None:
    """Retiring also withdraws the opt-in to proactive messages."""
    keep.db.execute(
        "UPDATE personas SET status = ?1,"
        " state = iif(?1 = 'retired', json_remove(state, '$.opted_in'), state)"
        " WHERE id = ?2",
        (new, persona.id),
    )


def is_ours(keep: Keep, folder: Path | None) -> bool:
    return folder is not None and is_inside(folder.parent, shelf(keep))


def source_messages(keep: Keep, persona: Persona) -> int:
    """How many messages are in the chats that the Relic was made from."""
    sql = """SELECT count(*) FROM messages m JOIN conversations c ON c.id = m.conversation_id
             WHERE c.chat_id IN (SELECT chat_id FROM persona_sources WHERE persona = ?)"""
    return int(keep.db.value(sql, (persona.id,)))
