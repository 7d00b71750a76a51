"""`Soul`, through which the command line, the MCP server and the web app do everything.

Each part of it is a module here: functions that take the open home, and a class that offers them as methods.
A module's `__all__` names the result and option types that it passes on from the core.
"""

from soulkeep.api.soul import Soul
from soulkeep.jsonable import jsonable, to_json_text

__all__ = ["Soul", "jsonable", "to_json_text"]
