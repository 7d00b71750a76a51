"""Replacing and erasing files so that a crash never leaves half of one."""

import os
import stat
from pathlib import Path

TEMPORARY_SUFFIX = ".soul-tmp"
StrPath = str | os.PathLike[str]


def write_atomically(path: Path, content: bytes | str, *, mode: int = 0o600) -> None:
    """Replace `path`, writing through a symlink. An existing file keeps its mode; a new one gets `mode`."""
    target = Path(os.path.realpath(path))
    target.parent.mkdir(parents=True, exist_ok=True)
    if target.exists():
        mode = stat.S_IMODE(target.stat().st_mode)
    temporary = temporary_beside(target)
    try:
        with open(temporary, "xb", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
            file.write(content.encode() if isinstance(content, str) else content)
        temporary.chmod(mode)
        move_into_place(temporary, target)
    finally:
        temporary.unlink(missing_ok=True)


def temporary_beside(target: Path) -> Path:
    return target.with_name(f".{target.name}.{os.urandom(4).hex()}{TEMPORARY_SUFFIX}")


def move_into_place(finished: Path, target: Path) -> None:
    """Rename a finished file over `target`, durably."""
    _sync(finished, os.O_RDWR if os.name == "nt" else os.O_RDONLY)
    finished.replace(target)
    if os.name != "nt":
        _sync(target.parent, os.O_RDONLY)


def _sync(path: Path, flags: int) -> None:
    descriptor = os.open(path, flags)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


def is_inside(path: Path, folder: Path) -> bool:
    return path.resolve().is_relative_to(folder.resolve())


def expanded(path: StrPath) -> Path:
    """As `Path.expanduser`, but an unknown "~name" stays as it is, and so is simply not found."""
    return Path(os.path.expanduser(path))  # noqa: PTH111


def real_folder(folder: StrPath | None) -> str | None:
    """A project's folder as it is stored: absolute, with links resolved."""
    return os.path.realpath(expanded(folder)) if folder else None
