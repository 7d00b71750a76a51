"""The one routine that opens a home, and the wrappers that run a function inside it."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import wraps
from typing import Concatenate, NamedTuple, ParamSpec, TypeVar

from soulkeep.errors import SoulError
from soulkeep.keep import Keep
from soulkeep.store import explain

_Arguments = ParamSpec("_Arguments")
_Result = TypeVar("_Result")

# A quick look for soul-archive's files, so that most runs import nothing in order to adopt one.
_ARCHIVE = ("identity", "profile.json")


class Credentials(NamedTuple):
    passphrase: str | None
    page_key: bytes | None = None  # kept between calls, since deriving it takes a good part of a second


class _ThreadState(threading.local):
    depth = 0  # of nested `with` blocks and calls
    keep: Keep | None = None
    credentials = Credentials(None)  # that `keep` was opened with
    adopted = False


class Opener:
    """Opens the home on first use, and closes it when the outermost block ends. Each thread has its own."""

    def __init__(self, make_keep: Callable[..., Keep], passphrase: str | None) -> None:
        self._make_keep = make_keep
        self._credentials = Credentials(passphrase)
        self._thread = _ThreadState()

    def hold(self) -> None:
        self._thread.depth += 1

    def release(self) -> None:
        state = self._thread
        state.depth -= 1
        if state.depth or state.keep is None:
            return
        keep, state.keep, state.adopted = state.keep, None, False
        keep.close()
        # If another thread has locked the home meanwhile, this one must not bring the key back.
        if self._credentials is state.credentials or keep.given_passphrase != state.credentials.passphrase:
            self._credentials = Credentials(keep.given_passphrase, keep.page_key)

    @contextmanager
    def opened(self, *, adopt: bool = True) -> Iterator[Keep]:
        """With `adopt`, a soul-archive that lies in the home is imported first."""
        self.hold()
        try:
            keep = self._thread.keep or self._open()
            if adopt and not self._thread.adopted and any((keep.home / name).exists() for name in _ARCHIVE):
                from soulkeep.api.moving import adopt_home

                adopt_home(keep)
                self._thread.adopted = True
            yield keep
        except Exception as error:
            if self._thread.keep and (explained := explain(error, self._thread.keep.store_path)):
                raise explained from error
            raise
        finally:
            self.release()

    def _open(self) -> Keep:
        state = self._thread
        state.credentials = self._credentials
        state.keep = keep = self._make_keep(**state.credentials._asdict())
        if keep.page_key:
            try:
                _ = keep.db
            except Exception as error:
                known = error if isinstance(error, SoulError) else explain(error, keep.store_path)
                if not known or known.key != "core.damaged":
                    raise
                keep.page_key = None  # another process has changed the key
        return keep


class Part:
    """A group of `Soul`'s methods, such as `soul.rules`."""

    def __init__(self, opener: Opener) -> None:
        self._opener = opener


def operation(
    function: Callable[Concatenate[Keep, _Arguments], _Result], *, adopt: bool = True
) -> Callable[Concatenate[Part, _Arguments], _Result]:
    """Make a method of a function that takes the open home first."""

    @wraps(function)
    def method(part: Part, /, *arguments: _Arguments.args, **named: _Arguments.kwargs) -> _Result:
        with part._opener.opened(adopt=adopt) as keep:
            return function(keep, *arguments, **named)

    return method


def streaming(
    function: Callable[Concatenate[Keep, _Arguments], Iterator[_Result]],
) -> Callable[Concatenate[Part, _Arguments], Iterator[_Result]]:
    """As `operation`, for an iterator. The home stays open until it is used up or dropped."""

    @wraps(function)
    def method(part: Part, /, *arguments: _Arguments.args, **named: _Arguments.kwargs) -> Iterator[_Result]:
        with part._opener.opened() as keep:
            yield from function(keep, *arguments, **named)

    return method
