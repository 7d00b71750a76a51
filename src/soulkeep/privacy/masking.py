"""After an upgrade, masking the credentials that are left in the home's backups and Relics."""

from soulkeep.home import Home
from soulkeep.nlp.secrets import mask_secrets
from soulkeep.persona.relics import catalogue
from soulkeep.persona.relics.files import Files, read_folder
from soulkeep.persona.relics.writing import cited_in
from soulkeep.privacy import backups
from soulkeep.privacy.erasure import scrub
from soulkeep.store import Store, personas, relic_files
from soulkeep.store.masking import UNMASKED


def mask_home(home: Home) -> None:
    """Opening a backup masks its messages. Of a Relic, only files that quote messages are touched."""
    db = home.db
    for relic in catalogue.every_relic(home):
        if relic.folder and catalogue.is_ours(home, relic.folder):
            files = read_folder(relic.folder, db)
            for name, text in _masked("", files).items():
                if text != files[name]:
                    relic_files.write(db, relic.folder / name, text)
    backups.rewrite_all(home, db.page_key, _mask_snapshots)
    if _mask_snapshots(db):
        scrub(db)
    db.set(UNMASKED, None)


def _mask_snapshots(db: Store) -> bool:
    return bool(personas.edit_snapshots(db, "files", _masked)) or db.was_masked


def _masked(persona: str, files: Files) -> Files:
    return {name: mask_secrets(text) if cited_in(text) else text for name, text in files.items()}
