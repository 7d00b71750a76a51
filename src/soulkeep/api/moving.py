"""Importing the data of the systems that soulkeep replaces."""

import hashlib
from functools import partial
from pathlib import Path

from soulkeep.compat import layout
from soulkeep.config import DIMENSIONS
from soulkeep.errors import SoulError
from soulkeep.home import AskPassphrase, Home, as_owner

_ADOPTED_HOME = "safety.adopted_home"  # what the originals in the home looked like when they were read


@as_owner
def adopt_home(home: Home) -> None:
    """Adopt an archive that lies in the home, and again when its files or the dimensions change."""
    if not layout.is_archive(home.folder):
        return
    files = sorted(path for pattern in layout.PATTERNS for path in home.folder.glob(pattern))
    states = [(path.name, (state := path.stat()).st_size, state.st_mtime_ns) for path in files]
    switches = [home.config[f"extract_dimensions.{name}"] for name in DIMENSIONS]
    stamp = hashlib.blake2b(ascii((states, switches)).encode(), digest_size=8).hexdigest()
    if home.db.get(_ADOPTED_HOME) != stamp:
        _adopt_archive(home, home.folder, home.passphrase)
        home.db.set(_ADOPTED_HOME, stamp)


def adopt_folder(home: Home, folder: Path, ask_passphrase: AskPassphrase | None = None) -> bool:
    """Adopt a folder of soul-archive, SoulForge or soulsync. False if it is none of them."""
    from soulkeep.forge.adoption import adopt_soulforge, is_soulforge_memory
    from soulkeep.rapport.adoption import adopt_named, is_soulsync_folder

    if is_soulsync_folder(folder):
        adopt_named(home, folder)
        return True
    if layout.is_archive(folder):
        try:
            _adopt_archive(home, folder, home.passphrase)
        except SoulError as error:
            if error.key != "safety.wrong_for_original" or not ask_passphrase:
                raise
            _adopt_archive(home, folder, ask_passphrase)
        return True
    memory = next((path for path in (folder, folder / "memory") if is_soulforge_memory(path)), None)
    if memory:
        home.warn(home.say("safety.adopted_soulforge", path=memory, **adopt_soulforge(home, memory)))
    return memory is not None


def _adopt_archive(home: Home, folder: Path, passphrase: AskPassphrase) -> None:
    from soulkeep.compat.adoption import adopt
    from soulkeep.privacy.protection import is_protected, protect

    adopted = adopt(home, folder, passphrase, None if is_protected(home) else partial(protect, home))
    home.warn(home.say("safety.adopted", path=folder, count=adopted.claims))
    if adopted.dimensions_off:
        home.warn(home.say("safety.adopted_without", names=", ".join(sorted(adopted.dimensions_off))))
