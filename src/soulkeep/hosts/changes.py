"""The changes that an install makes. Each can say whether it is in place, and be taken back."""

import shlex
import sys
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from soulkeep.documents import document, tone_block
from soulkeep.files import write_atomically
from soulkeep.hosts import settings
from soulkeep.hosts.settings import ABSENT


@dataclass
class Change:
    """`undo` is filled in by `apply`, and is saved with the change."""

    purpose: str  # a key under `purposes` in words/*/hosts.toml
    target: str  # a file, or a scheduler's name
    value: Any
    key: list[str] = field(default_factory=list)
    undo: dict[str, Any] = field(default_factory=dict)

    @property
    def path(self) -> Path:
        return Path(self.target)

    @property
    def place(self) -> tuple[str, ...]:
        return type(self).__name__, self.target, *self.key

    def shown(self) -> str:
        return " → ".join(filter(None, (self.target, ".".join(self.key))))

    def check(self) -> None:
        """Raise now if `apply` would refuse."""

    def is_in_place(self) -> bool:
        raise NotImplementedError

    def apply(self) -> None:
        raise NotImplementedError

    def take_back(self) -> None:
        raise NotImplementedError

    def is_edited(self) -> bool:
        """Whether the person has changed it, so that it is theirs and `take_back` leaves it."""
        return False

    def _write(self, content: str | bytes, mode: int = 0o644) -> None:
        if not self.path.exists():
            self.undo["created"] = 1 + sum(not folder.exists() for folder in self.path.parents)
        write_atomically(self.path, content, mode=mode)

    def _write_or_remove(self, content: str | bytes, *, is_empty: bool) -> None:
        if not (is_empty and self.undo.get("created")):
            write_atomically(self.path, content)
            return
        self.path.unlink(missing_ok=True)
        with suppress(OSError):  # something else has been put there since
            for folder in self.path.parents[: self.undo["created"] - 1]:
                folder.rmdir()


class OwnFile(Change):
    """A file of ours. One that stood in its place, such as an original's skill, comes back afterwards."""

    def is_in_place(self) -> bool:
        return bool(settings.text_of(self.path) == self.value)

    def is_edited(self) -> bool:
        return self.path.exists() and settings.text_of(self.path) not in (self.value, self.undo.get("before"))

    def apply(self) -> None:
        if self.path.exists() and not self.undo:
            self.undo["before"] = settings.text_of(self.path)
        self._write(self.value)

    def take_back(self) -> None:
        if self.is_in_place():  # what the person has changed since is theirs
            self._write_or_remove(self.undo.get("before", ""), is_empty=True)


class ToneBlock(Change):
    """A file whose folder is not there yet waits: the host seeds its own SOUL.md only where there is none."""

    def shown(self) -> str:
        return "\n".join([self.target, *(f"      | {line}" for line in self.value.splitlines())])

    def check(self) -> None:
        document.read(self.path)

    def is_in_place(self) -> bool:
        return bool(document.read(self.path).block) or not self.path.parent.is_dir()

    def apply(self) -> None:
        self.undo["waiting"] = not self.path.parent.is_dir()
        if not self.undo["waiting"]:
            seen = document.read(self.path)
            text = tone_block.put_back(seen.body, seen.block, seen.block_at)
            if (wanted := tone_block.with_tone(text, self.value)) != text:
                self._write(seen.encoded(wanted))

    def take_back(self) -> None:
        if (seen := document.read(self.path)).block:
            self._write_or_remove(seen.encoded(seen.body), is_empty=not seen.body.strip())


class Setting(Change):
    """One key of a host's config."""

    def check(self) -> None:
        self._edited()

    def is_in_place(self) -> bool:
        return bool(self._now() == self.value)

    def apply(self) -> None:
        config, key = settings.read(self.path), tuple(self.key)
        if not self.undo:
            self.undo["made_parents"] = sum(
                settings.at(config, key[:size]) is ABSENT for size in range(1, len(key))
            )
            self.undo |= {} if self._now() is ABSENT else {"before": self._remembered()}
        self._write(self._edited(), mode=0o600)

    def take_back(self) -> None:
        if self.is_in_place():  # what the person has changed since is theirs
            text = settings.edited(
                self.path,
                settings.text_of(self.path),
                tuple(self.key),
                self._restored(),
                prune=self.undo.get("made_parents", 0),
            )
            self._write_or_remove(text, is_empty=not settings.parse(self.path, text))

    def is_edited(self) -> bool:
        return self._now() not in (self.value, ABSENT, self._restored())

    def _now(self) -> Any:
        return settings.at(settings.read(self.path), tuple(self.key))

    def _edited(self) -> str:
        return settings.edited(self.path, settings.text_of(self.path), tuple(self.key), self._wanted())

    def _wanted(self) -> Any:
        return self.value

    def _remembered(self) -> Any:
        return self._now()

    def _restored(self) -> Any:
        return self.undo.get("before", ABSENT)


class ListedSetting(Setting):
    """One more entry in a list of a host's config."""

    def is_in_place(self) -> bool:
        return self.value in self._entries()

    def is_edited(self) -> bool:
        return any(entry != self.value and "soulkeep.hosts.hook" in str(entry) for entry in self._entries())

    def _entries(self) -> list[Any]:
        return now if isinstance(now := self._now(), list) else []

    def _wanted(self) -> Any:
        return self._entries() if self.is_in_place() else [*self._entries(), self.value]

    def _remembered(self) -> Any:
        return []  # only that there was a list: its entries may hold the person's keys

    def _restored(self) -> Any:
        return [entry for entry in self._entries() if entry != self.value] or self.undo.get("before", ABSENT)


def command_line(arguments: list[str], *, powershell: bool = False) -> str:
    """For a POSIX shell, which on Windows is Git Bash. `powershell` is for a host that uses that there."""
    if powershell and sys.platform == "win32":
        return "& " + " ".join("'{}'".format(argument.replace("'", "''")) for argument in arguments)
    return shlex.join(arguments)
