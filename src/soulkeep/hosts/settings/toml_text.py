"""Setting and removing one key of a TOML text."""

from typing import Any

import tomlkit
from tomlkit.items import InlineTable


def with_value(text: str, key: tuple[str, ...], value: Any) -> str:
    document, parent = _opened(text, key)
    if isinstance(parent, InlineTable) and isinstance(value, dict):
        members, value = value, tomlkit.inline_table()
        value.update(members)
    parent[key[-1]] = value
    return _written(document, text)


def without(text: str, key: tuple[str, ...]) -> str:
    document, parent = _opened(text, key)
    del parent[key[-1]]
    return _written(document, text)


def _opened(text: str, key: tuple[str, ...]) -> tuple[tomlkit.TOMLDocument, Any]:
    """The document, and the table that holds the key."""
    document = tomlkit.parse(text.removeprefix("\ufeff"))
    parent: Any = document
    for name in key[:-1]:
        parent = parent.setdefault(name, tomlkit.table(is_super_table=True))
    return document, parent


def _written(document: tomlkit.TOMLDocument, original: str) -> str:
    """With the original's byte-order mark, line breaks and ending, so that an undone edit leaves no trace."""
    text = tomlkit.dumps(document).rstrip()
    if "\r\n" in original:
        text = text.replace("\r\n", "\n").replace("\n", "\r\n")
    ending = original[len(original.rstrip()) :] if original else "\n"
    return "\ufeff" * original.startswith("\ufeff") + text + ending * bool(text)
