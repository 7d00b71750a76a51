"""Reading JSON that people and other programs wrote."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

from soulkeep.errors import SoulError


def parsed(text: str | bytes | bytearray) -> object:
    """None if the text is not JSON."""
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return None


def lenient_json(text: str) -> Any:
    """Takes comments and trailing commas too. Raises ValueError or RecursionError."""
    try:
        found = json.loads(text)
    except ValueError:
        import json5  # slow

        found = json5.loads(text)
    # Through UTF-8 and back, as an escaped lone surrogate cannot be stored.
    return json.loads(json.dumps(found, ensure_ascii=False).encode(errors="replace"))


def object_in(path: Path, load: Callable[[], object], failure: str) -> dict[str, Any]:
    """What `load` reads from a file, which must be an object. `failure` is the key of the error."""
    try:
        found = load()
    except (ValueError, RecursionError) as error:
        raise SoulError(failure, path=path, reason=" ".join(str(error).split())[:200]) from None
    if not isinstance(found, dict):
        raise SoulError(failure, path=path, reason=type(found).__name__)
    return found
