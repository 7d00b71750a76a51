"""Relic folders travel in backups as snapshots, which protection and forgetting already cover."""

from soulkeep.files import is_inside
from soulkeep.keep import Keep
from soulkeep.persona.evolution import snapshots
from soulkeep.persona.relics import catalogue
from soulkeep.persona.relics.files import read_folder
from soulkeep.store import persona_snapshots, personas, relic_files


def snapshot_changed(keep: Keep) -> None:
    with keep.db.scratch():
        for relic in catalogue.every_relic(keep):
            if relic.folder and catalogue.is_ours(keep, relic.folder):
                latest = persona_snapshots.listed(keep.db, relic.id, limit=1)
                if not latest or latest[0].files != read_folder(relic.folder, keep.db):
                    snapshots.take(keep, relic, "manual")


def bring_back(keep: Keep) -> None:
    """Write the newest snapshot of each Relic whose folder is missing from the home."""
    for persona, name in personas.folders(keep.db).items():
        folder = keep.home / name
        if catalogue.is_ours(keep, folder) and not folder.exists():
            for snapshot in persona_snapshots.listed(keep.db, persona, limit=1):
                for file, text in snapshot.files.items():
                    if is_inside(folder / file, folder):
                        relic_files.write(keep.db, folder / file, text)
    follow_protection(keep)


def follow_protection(keep: Keep) -> None:
    """Move the Relics' files into a protected store, or out of a plain one."""
    for path, content in relic_files.every_file(keep.db):
        if not keep.db.page_key or not path.parent.exists():
            relic_files.write(keep.db, path, path.read_bytes() if path.exists() else content)
    for folder in catalogue.known_folders(keep):
        catalogue.take_into_store(keep, folder)
