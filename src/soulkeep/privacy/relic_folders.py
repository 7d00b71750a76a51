"""Relic folders travel in backups as snapshots, which protection and forgetting already cover."""

from soulkeep.files import is_inside
from soulkeep.home import Home
from soulkeep.persona.evolution import snapshots
from soulkeep.persona.relics import catalogue
from soulkeep.persona.relics.files import read_folder
from soulkeep.store import persona_snapshots, personas, relic_files


def snapshot_changed(home: Home) -> None:
    with home.db.scratch():
        for relic in catalogue.every_relic(home):
            if relic.folder and catalogue.is_ours(home, relic.folder):
                latest = persona_snapshots.listed(home.db, relic.id, limit=1)
                if not latest or latest[0].files != read_folder(relic.folder, home.db):
                    snapshots.take(home, relic, "manual")


def bring_back(home: Home) -> None:
    """Write the newest snapshot of each Relic whose folder is missing from the home."""
    for relic in personas.relics(home.db):
        folder = home.folder / (relic.folder or "")
        if relic.folder and catalogue.is_ours(home, folder) and not folder.exists():
            for snapshot in persona_snapshots.listed(home.db, relic.id, limit=1):
                for file, text in snapshot.files.items():
                    if is_inside(folder / file, folder):
                        relic_files.write(home.db, folder / file, text)
    follow_protection(home)


def follow_protection(home: Home) -> None:
    """Move the Relics' files into a protected store, or out of a plain one."""
    for path, content in relic_files.every_file(home.db):
        if not home.db.page_key or not path.parent.exists():
            relic_files.write(home.db, path, path.read_bytes() if path.exists() else content)
    for folder in catalogue.known_folders(home):
        catalogue.take_into_store(home, folder)
