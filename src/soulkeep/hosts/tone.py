"""Keeping the tone block current wherever the person approved it."""

from soulkeep.errors import SoulError
from soulkeep.home import Home
from soulkeep.store.progress import Report, no_report


def update(home: Home, report: Report = no_report) -> None:
    """A block that the person took out stays out."""
    if not (home.folder / "installs.json").exists():
        return
    from filelock import FileLock

    from soulkeep.hosts import records
    from soulkeep.hosts.changes import ToneBlock
    from soulkeep.rapport.notices import tone_guidance

    tone = tone_guidance(home)
    try:
        with FileLock(home.folder / "installs.lock"):
            installs = records.load(home)
            for block in (change for install in installs.values() for change in install.changes):
                if not isinstance(block, ToneBlock):
                    continue
                is_waiting = block.undo.get("waiting")
                if block.path.exists() if is_waiting else block.value != tone and block.is_in_place():
                    block.value = tone
                    block.apply()
                    records.save(home, installs)
    except (SoulError, OSError) as error:
        home.warn(error.text(home.language) if isinstance(error, SoulError) else str(error))
