"""soulkeep. `Soul` and `SoulError` are the public API."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from soulkeep.api import Soul
    from soulkeep.errors import SoulError

__all__ = ["Soul", "SoulError"]


def __getattr__(name: str) -> Any:
    """Imported on first use, since the hooks import this package and must start quickly."""
    if name not in __all__:
        raise AttributeError(name)
    from importlib import import_module

    return getattr(import_module("soulkeep.api.soul"), name)
