"""Relic folders travel in backups as snapshots, which protection and forgetting already cover."""

from soulkeep.files import is_inside, write_atomically
from soulkeep.keep import Keep
from soulkeep.persona.evolution import snapshots
from soulkeep.persona.relics import catalogue
from soulkeep.persona.relics.files import read_folder


def snapshot_changed(keep: Keep) -> None:
    with keep.db.scratch():
        for relic in catalogue.every_relic(keep):
            if relic.folder and catalogue.is_ours(keep, relic.folder):
                latest = snapshots.listed(keep.db, relic.id, limit=1)
                if not latest or latest[0].files != read_folder(relic.folder):
                    snapshots.take(keep, relic, "manual")


def bring_back(keep: Keep) -> None:
    """Write the newest snapshot of each Relic whose folder is missing from the home."""
    for persona, name in keep.db.all("SELECT id, folder FROM personas WHERE folder NOT NULL"):
        folder = keep.home / name
        if catalogue.is_ours(keep, folder) and not folder.exists():
            for snapshot in snapshots.listed(keep.db, persona, limit=1):
                for file, text in snapshot.files.items():
                    if is_inside(folder / file, folder):
                        write_atomically(folder / file, text)
