"""Short-lived files, for the methods of `Soul` that read or write only files."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from soulkeep.api.sources import Pasted
from soulkeep.errors import SoulError


@contextmanager
def scratch_path(name: str) -> Iterator[Path]:
    """A path in a private folder that goes afterwards."""
    with TemporaryDirectory(prefix="soul-") as folder:
        safe = "".join(char if char.isalnum() or char in ".-" else "_" for char in name[-60:])
        yield Path(folder, safe.strip(".") or "file")


@contextmanager
def as_file(given: Path | Pasted) -> Iterator[Path]:
    """An upload as a file. An error about it calls it by the name that the person knows."""
    if isinstance(given, Path):
        yield given
        return
    with scratch_path(given.name) as file:
        assert isinstance(given.data, bytes)
        file.write_bytes(given.data)
        try:
            yield file
        except SoulError as error:
            error.values |= {"path": given.name} if error.values.get("path") == file else {}
            raise
