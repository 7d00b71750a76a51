"""`Soul`, through which the command line, the MCP server and the web app do everything.

Each part of it is a module here: functions that take the open home, and a class that offers them as methods.
A module's `__all__` names the result and option types that it passes on from the core.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from soulkeep.api.soul import Soul
from soulkeep.jsonable import jsonable, to_json_text

__all__ = ["Soul", "jsonable", "to_json_text"]


if not TYPE_CHECKING:

    def __getattr__(name):
        """`api.portrait` is that module, imported on first use."""
        if name not in Soul.__annotations__:
            raise AttributeError(name)
        return import_module(f"{__name__}.{name}")
