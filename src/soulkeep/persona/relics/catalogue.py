"""Finding Relics by name or folder, and their life cycle."""

import os
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Literal, cast

from soulkeep.errors import SoulError
from soulkeep.files import expanded, is_inside
from soulkeep.home import Home
from soulkeep.persona.cues import holds_phrase, plain
from soulkeep.persona.profile import Persona
from soulkeep.persona.relics import folder as folders
from soulkeep.persona.relics.files import files_on_disk, read_folder
from soulkeep.store import personas, relic_files

Status = Literal["active", "paused", "retired"]
Choose = Callable[[Sequence[Persona]], Persona]


def shelf(home: Home) -> Path:
    return home.folder / relic_files.SHELF


def new_id() -> str:
    return f"p{os.urandom(4).hex()}"


def open_folder(home: Home, folder: Path) -> Persona:
    """Load the Relic in a folder. A copy of a folder has its own memories; a moved folder keeps them."""
    folder = folder.resolve()
    files, db = read_folder(folder, home.db), home.db
    take_into_store(home, folder)
    home_folder = home.folder.resolve()
    stored = folder.relative_to(home_folder).as_posix() if folder.is_relative_to(home_folder) else str(folder)
    known = personas.listed(db, folder=stored)
    persona = folders.load(known[0].id if known else "", folder, files)
    slug = f"{persona.slug}\n{persona.name}"
    if known and known[0].slug == slug:
        return persona
    with db.transaction():
        # Another Relic put in an old one's place must not inherit its memories; a renamed one does.
        for old in personas.listed(db, folder=stored):
            if old.slug and not set(old.slug.split("\n")) & set(slug.split("\n")):
                personas.forget_folder(db, old.id)
        same = personas.listed(db, slug=slug)
        moved = [old for old in same if not (old.folder and (home.folder / old.folder).exists())]
        found = next((old.id for old in personas.listed(db, folder=stored) + moved), new_id())
        personas.place(db, found, stored, slug)
    return folders.load(found, folder, files)


def take_into_store(home: Home, folder: Path) -> None:
    """In a protected home, move a Relic's files from its folder into the store."""
    if relic_files.is_kept_in_store(home.db, folder / "SKILL.md") and not home.db.read_only:
        for path in files_on_disk(folder):
            relic_files.write(home.db, path, path.read_bytes())


def known_folders(home: Home) -> list[Path]:
    opened = [home.folder / relic.folder for relic in personas.relics(home.db) if relic.folder]
    shelved = sorted(shelf(home).glob("[!.]*"))
    return list(dict.fromkeys(path.resolve() for path in (*shelved, *opened) if path.is_dir()))


def every_relic(home: Home) -> list[Persona]:
    found = []
    for folder in known_folders(home):
        with home.only_warning():
            found.append(open_folder(home, folder))
    return found


def find(home: Home, name: str, choose: Choose | None = None) -> Persona:
    """By folder, id or name; failing those, by part of a name or by the relation, such as "grandpa"."""
    path = expanded(name)
    if name.strip() and os.path.exists(path):  # noqa: PTH110 - Path.exists raises on a long name
        if path.is_file() and path.name.lower() in ("skill.md", "manifest.json"):
            return open_folder(home, path.parent)
        if path.is_dir() and (len(path.parts) > 1 or any(path.glob("[Ss][Kk][Ii][Ll][Ll].md"))):
            return open_folder(home, path)
    relics, wanted = every_relic(home), plain(name).strip()
    matches = (
        [relic for relic in relics if relic.id == name]
        or [relic for relic in relics if wanted in map(plain, relic.aliases)]
        or [relic for relic in relics if holds_phrase(" | ".join([*relic.aliases, relic.relation]), name)]
    )
    if not matches:
        raise SoulError("persona.unknown_relic", name=name)
    matches = [relic for relic in matches if status(home, relic) != "retired"] or matches
    if len(matches) == 1:
        return matches[0]
    if choose:
        return choose(matches)
    raise SoulError("persona.ambiguous", name=name, choices="; ".join(map(distinguished, matches)))


def distinguished(relic: Persona) -> str:
    return f"{relic.id} ({', '.join(filter(None, (relic.name, relic.relation, str(relic.folder))))})"


def status(home: Home, persona: Persona) -> Status:
    return cast(Status, next((row.status for row in personas.listed(home.db, item=persona.id)), None))


def is_ours(home: Home, folder: Path | None) -> bool:
    return folder is not None and is_inside(folder.parent, shelf(home))


def set_status(home: Home, persona: Persona, new: Status) -> None:
    personas.set_status(home.db, persona.id, new)
