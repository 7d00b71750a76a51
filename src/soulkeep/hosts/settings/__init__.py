"""Editing a host's config in place, so that its comments and layout stay and the edit can be taken back."""

import json
import tomllib
from collections.abc import Callable
from contextlib import suppress
from copy import deepcopy
from pathlib import Path
from typing import Any

import yaml

from soulkeep.errors import SoulError
from soulkeep.hosts.settings import json_text, toml_text, yaml_text
from soulkeep.jsonable import value_at
from soulkeep.jsontext import lenient_json

Key = tuple[str, ...]
ABSENT: Any = object()


def read(path: Path) -> dict[str, Any]:
    return parse(path, text_of(path))


def text_of(path: Path) -> str:
    try:
        return path.read_bytes().decode()
    except FileNotFoundError:
        return ""
    except UnicodeError as error:
        raise SoulError("hosts.bad_config", path=path, reason=error.__class__.__name__) from None


def parse(path: Path, text: str) -> dict[str, Any]:
    loads: dict[str, Callable[[str], Any]] = {".toml": tomllib.loads, ".yaml": yaml.safe_load}
    text = text.removeprefix("\ufeff")
    try:
        found = loads.get(path.suffix, lenient_json)(text) if text.strip() else None
    except (ValueError, RecursionError, yaml.YAMLError) as error:
        raise SoulError("hosts.bad_config", path=path, reason=" ".join(str(error).split())[:200]) from None
    if not isinstance(found, dict | None):
        raise SoulError("hosts.bad_config", path=path, reason=type(found).__name__)
    return found or {}


def at(config: Any, key: Key) -> Any:
    return value_at(config, key, ABSENT)


def edited(path: Path, text: str, key: Key, value: Any, *, prune: int = 0) -> str:
    """The text with the key set, or with ABSENT removed, along with up to `prune` parents left empty.

    The result is parsed again, and refused unless it differs by exactly that.
    """
    before = parse(path, text)
    while value is ABSENT and prune and len(key) > 1 and at(before, key[:-1]) == {key[-1]: at(before, key)}:
        key, prune = key[:-1], prune - 1
    if at(before, key) == value:
        return text
    editor = {".toml": toml_text, ".yaml": yaml_text}.get(path.suffix, json_text)
    with suppress(ValueError, LookupError, RecursionError, SoulError, yaml.YAMLError):
        wanted = deepcopy(before)
        parent = wanted
        for name in key[:-1]:
            parent = _child(parent, name)
        if value is ABSENT:
            del parent[key[-1]]
        else:
            parent[key[-1]] = value
        result: str = editor.without(text, key) if value is ABSENT else editor.with_value(text, key, value)
        if _without_empties(parse(path, result)) == _without_empties(wanted):
            return result
    shown = "" if value is ABSENT else json.dumps(value, ensure_ascii=False)
    raise SoulError("hosts.cannot_edit", path=path, key=".".join(key), value=shown)


def _child(parent: dict[str, Any], name: str) -> Any:
    if parent.get(name) is None:
        parent[name] = {}
    if not isinstance(parent[name], dict):
        raise ValueError(name)
    return parent[name]


def _without_empties(value: Any) -> Any:
    if not isinstance(value, dict):
        return value
    kept = {name: _without_empties(item) for name, item in value.items()}
    return {name: item for name, item in kept.items() if item not in ({}, None)}
