"""The opened home: what every part needs in order to work."""

import copy
import os
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from datetime import datetime, tzinfo
from functools import cached_property, wraps
from pathlib import Path
from typing import Concatenate, ParamSpec, Self, TypeVar

import apsw

from soulkeep import clock, words
from soulkeep.config import DIMENSIONS, Config
from soulkeep.errors import SoulError
from soulkeep.hosts.known import find_workspace
from soulkeep.store import Store, explain

STORE_NAME = "soul.db"

AskPassphrase = Callable[[], str | None]
_Arguments = ParamSpec("_Arguments")
_Result = TypeVar("_Result")


def default_home() -> Path:
    named = os.environ.get("SOUL_HOME")
    return Path(named).expanduser() if named else Path.home() / ".skills_data" / "soul-archive"


def locale_name() -> str:
    """The user's locale, such as `zh_TW`; empty if it says nothing about them."""
    for variable in ("LC_ALL", "LC_MESSAGES", "LANG"):
        name = os.environ.get(variable, "").partition(".")[0]
        if name:
            return "" if name in ("C", "POSIX") else name
    if os.name == "nt":
        import ctypes
        import locale

        return locale.windows_locale.get(getattr(ctypes, "windll").kernel32.GetUserDefaultUILanguage(), "")  # noqa: B009
    return ""


def language_of_locale(name: str) -> str:
    return "zh" if name.lower().startswith("zh") else "en"


class Home:
    """A data folder with its config and store. Use it in a `with` block, from one thread."""

    def __init__(
        self,
        folder: Path | None = None,
        *,
        passphrase: str | None = None,
        ask_passphrase: AskPassphrase | None = None,
        page_key: bytes | None = None,
        workspace: Path | None = None,
        for_agent: bool = False,
        warn: Callable[[str], None] | None = None,
    ) -> None:
        self.folder = (folder or default_home()).absolute()
        # A home that was named stands alone: nothing of it is written into a host's folders.
        self.is_named = folder is not None or bool(os.environ.get("SOUL_HOME"))
        self.for_agent = for_agent
        self.unattended = False  # nobody asked for this run
        self.tokens_used = 0  # by a language model, in this run
        self._restricted = for_agent
        self.warn: Callable[[str], None] = warn or (lambda text: None)
        self.page_key = page_key  # lets a server that has unlocked the store reopen it at once
        self.given_passphrase = self._passphrase = passphrase
        self._ask_passphrase = ask_passphrase
        self._workspace = workspace
        self._db: Store | None = None
        try:
            self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        except OSError as error:
            raise SoulError("core.bad_home", path=self.folder, reason=error.strerror) from None
        self.config = Config(self.folder / "config.json")
        for reset in self.config.resets:
            self.warn(words.say(self._chosen_language() or "en", "core.setting_reset", **reset._asdict()))

    @property
    def store_path(self) -> Path:
        return self.folder / STORE_NAME

    @property
    def db(self) -> Store:
        if self._db is None:
            self._db = Store(self.store_path, unlock=self._unlock)
            self.restrict(self._restricted)
        return self._db

    def restrict(self, restricted: bool = True) -> None:
        """Read the store through the agent's view from here on."""
        self._restricted = restricted
        if self._db is not None and self._db.for_agent != restricted:
            turned_on = [name for name in DIMENSIONS if self.config[f"extract_dimensions.{name}"]]
            self._db.restrict(turned_on if restricted else None)

    @contextmanager
    def restricted(self, restricted: bool = True) -> Iterator[None]:
        """As `restrict`, until the block ends."""
        before = self._restricted
        self.restrict(restricted)
        try:
            yield
        finally:
            self.restrict(before)

    def as_owner(self) -> AbstractContextManager[None]:
        """The whole store, for work that keeps it whole. What is read here must not be handed back."""
        return self.restricted(False)

    @cached_property
    def language(self) -> str:
        """The config's language, else the locale's, else that of the person's messages."""
        if chosen := self._chosen_language():
            return chosen
        try:
            return str(self.db.get("main_language", "en")) if self.store_path.exists() else "en"
        except (SoulError, apsw.Error):
            return "en"  # the store's own error still has to be worded

    @cached_property
    def region(self) -> str:
        """A two-letter country code, or empty."""
        tag = self.config["region"] or locale_name() or self.config["language"] or ""
        code = tag.replace("_", "-").rpartition("-")[2]
        return code.upper() if len(code) == 2 and (self.config["region"] or code != tag) else ""

    @cached_property
    def zone(self) -> tzinfo:
        return clock.local_zone(self.config["timezone"])

    @cached_property
    def workspace(self) -> Path | None:
        """The folder that holds `SOUL.md`."""
        named = self._workspace or os.environ.get("SOUL_WORKSPACE") or self.config["workspace"]
        if named:
            return Path(named).expanduser().absolute()
        return find_workspace()

    def now(self) -> datetime:
        return clock.now(self.zone)

    def stamp(self) -> str:
        return clock.stamp(self.now())

    def today(self) -> str:
        return self.now().date().isoformat()

    def instant(self) -> int:
        return int(self.now().timestamp())

    @contextmanager
    def only_warning(self, topic: str = "") -> Iterator[None]:
        """A `SoulError` ends the block with a warning. With a `topic`, only one whose key starts so."""
        try:
            yield
        except SoulError as error:
            if not error.key.startswith(topic):
                raise
            self.warn(error.text(self.language))

    def say(self, key: str, /, **values: object) -> str:
        return words.say(self.language, key, **values)

    def passphrase(self) -> str | None:
        """The passphrase that was given, else `SOUL_PASSWORD`, else the keyring's, else what is typed."""
        if not self._passphrase:
            from soulkeep.store.keys import remembered_passphrase

            self._passphrase = (
                os.environ.get("SOUL_PASSWORD")
                or (self.config["keyring"] and remembered_passphrase(self.folder))
                or (self._ask_passphrase and self._ask_passphrase())
                or None
            )
        return self._passphrase

    def over(self, db: Store) -> "Home":
        """The same home and settings around another store, such as a backup. The caller closes the store."""
        other = copy.copy(self)
        other._db, other._restricted = db, False
        return other

    def use_passphrase(self, passphrase: str | None, page_key: bytes | None) -> None:
        """After protection has changed."""
        self.close()
        self.given_passphrase = self._passphrase = passphrase
        self.page_key = page_key

    def reread_settings(self) -> None:
        """Drop what was worked out from the config, after it has changed."""
        for name in ("language", "region", "zone", "workspace"):
            vars(self).pop(name, None)

    def close(self) -> None:
        if self._db is not None:
            self._db.close()
            self._db = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: object, error: BaseException | None, trace: object) -> None:
        self.close()
        if error is not None and (explained := explain(error, self.store_path)):
            raise explained from error

    def _chosen_language(self) -> str | None:
        name = self.config["language"] or locale_name()
        return language_of_locale(name) if name else None

    def _unlock(self) -> bytes:
        if self.page_key is None:
            from soulkeep.store.keys import key_for, key_path, unwrap_key

            passphrase = self.passphrase()
            if not passphrase:
                raise SoulError("core.locked")
            self.page_key = key_for(self.store_path, unwrap_key(key_path(self.store_path), passphrase))
        return self.page_key


def as_owner(
    function: Callable[Concatenate[Home, _Arguments], _Result],
) -> Callable[Concatenate[Home, _Arguments], _Result]:
    """Run the whole function under `Home.as_owner`."""

    @wraps(function)
    def run(home: Home, /, *arguments: _Arguments.args, **named: _Arguments.kwargs) -> _Result:
        with home.as_owner():
            return function(home, *arguments, **named)

    return run
