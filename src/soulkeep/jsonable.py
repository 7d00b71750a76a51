"""Results as JSON values, the same through every door."""

import json
from collections.abc import Iterable
from datetime import date
from enum import Enum
from pathlib import PurePath
from typing import Any


def jsonable(value: Any) -> Any:
    """Plain JSON values. An object's own `to_json` wins over its fields."""
    if isinstance(value, Enum):
        return value.value
    if value is None or isinstance(value, str | int | float):
        return value
    if hasattr(value, "to_json"):
        return jsonable(value.to_json())
    if isinstance(value, date):
        return value.isoformat()
    if isinstance(value, PurePath):
        return str(value)
    if isinstance(value, dict):
        return {key: jsonable(item) for key, item in value.items()}
    if fields := getattr(value, "__dataclass_fields__", None) or getattr(value, "_fields", None):
        return {name: jsonable(getattr(value, name)) for name in fields}
    return [jsonable(item) for item in value]


def fields_of(result: object, *names: str) -> dict[str, Any]:
    """These attributes, for a `to_json` that shows only some."""
    return {name: getattr(result, name) for name in names}


def value_at(document: Any, path: Iterable[str], default: Any = None) -> Any:
    """The value under a path of keys in nested dicts."""
    for name in path:
        if not isinstance(document, dict) or name not in document:
            return default
        document = document[name]
    return document


def to_json_text(value: Any) -> str:
    text = json.dumps(jsonable(value), ensure_ascii=False)
    # JSON lets these through raw, but terminals act on them and line readers split at them.
    return text if text.isascii() else text.translate(_ESCAPED)


_ESCAPED = {code: f"\\u{code:04x}" for code in (*range(0x7F, 0xA0), 0x2028, 0x2029, *range(0x202A, 0x202F))}
