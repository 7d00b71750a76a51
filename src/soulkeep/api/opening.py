"""The one routine that opens a home, and the wrappers that run a function inside it."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import wraps
from typing import Concatenate, NamedTuple, ParamSpec, TypeVar

from soulkeep.errors import SoulError
from soulkeep.home import Home
from soulkeep.store import Store, explain

_Arguments = ParamSpec("_Arguments")
_Result = TypeVar("_Result")

# A quick look for soul-archive's files, so that most runs import nothing in order to adopt one.
_ARCHIVE = ("identity", "profile.json")


class Credentials(NamedTuple):
    passphrase: str | None
    page_key: bytes | None = None  # kept between calls, since deriving it takes a good part of a second


class _ThreadState(threading.local):
    depth = 0  # of nested `with` blocks and calls
    home: Home | None = None
    credentials = Credentials(None)  # that `home` was opened with
    adopted = False


class Opener:
    """Opens the home on first use, and closes it when the outermost block ends. Each thread has its own."""

    def __init__(self, make_home: Callable[..., Home], passphrase: str | None) -> None:
        self._make_home = make_home
        self._credentials = Credentials(passphrase)
        self._thread = _ThreadState()

    def hold(self) -> None:
        self._thread.depth += 1

    def release(self) -> None:
        state = self._thread
        state.depth -= 1
        if state.depth or state.home is None:
            return
        home, state.home, state.adopted = state.home, None, False
        home.close()
        # If another thread has locked the home meanwhile, this one must not bring the key back.
        if self._credentials is state.credentials or home.given_passphrase != state.credentials.passphrase:
            self._credentials = Credentials(home.given_passphrase, home.page_key)

    @contextmanager
    def opened(self, *, adopt: bool = True) -> Iterator[Home]:
        """With `adopt`, a soul-archive that lies in the home is imported first."""
        self.hold()
        try:
            home = self._thread.home or self._open()
            if adopt and not self._thread.adopted and any((home.folder / name).exists() for name in _ARCHIVE):
                from soulkeep.api.moving import adopt_home

                adopt_home(home)
                self._thread.adopted = True
            yield home
        except Exception as error:
            if self._thread.home and (explained := explain(error, self._thread.home.store_path)):
                raise explained from error
            raise
        finally:
            self.release()

    def _open(self) -> Home:
        state = self._thread
        state.credentials = self._credentials
        state.home = home = self._make_home(**state.credentials._asdict())
        if home.page_key:
            try:
                _ = home.db
            except Exception as error:
                known = error if isinstance(error, SoulError) else explain(error, home.store_path)
                if not known or known.key != "core.damaged":
                    raise
                home.page_key = None  # another process has changed the key
        return home


class Part:
    """A group of `Soul`'s methods, such as `soul.rules`."""

    def __init__(self, opener: Opener) -> None:
        self._opener = opener


def operation(
    function: Callable[Concatenate[Home, _Arguments], _Result], *, adopt: bool = True
) -> Callable[Concatenate[Part, _Arguments], _Result]:
    """Make a method of a function that takes the open home first."""

    @wraps(function)
    def method(part: Part, /, *arguments: _Arguments.args, **named: _Arguments.kwargs) -> _Result:
        with part._opener.opened(adopt=adopt) as home:
            return function(home, *arguments, **named)

    return method


def query(
    function: Callable[Concatenate[Store, _Arguments], _Result],
) -> Callable[Concatenate[Part, _Arguments], _Result]:
    """As `operation`, for a function that takes the store first."""

    @wraps(function)
    def with_store(home: Home, /, *arguments: _Arguments.args, **named: _Arguments.kwargs) -> _Result:
        return function(home.db, *arguments, **named)

    return operation(with_store)


def streaming(
    function: Callable[Concatenate[Home, _Arguments], Iterator[_Result]],
) -> Callable[Concatenate[Part, _Arguments], Iterator[_Result]]:
    """As `operation`, for an iterator. The home stays open until it is used up or dropped."""

    @wraps(function)
    def method(part: Part, /, *arguments: _Arguments.args, **named: _Arguments.kwargs) -> Iterator[_Result]:
        with part._opener.opened() as home:
            yield from function(home, *arguments, **named)

    return method
