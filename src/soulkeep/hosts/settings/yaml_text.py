"""Setting and removing one key of a YAML text. What we write is JSON on one line, which is YAML too."""

import json
from typing import Any

import yaml


def with_value(text: str, key: tuple[str, ...], value: Any) -> str:
    newline = "\r\n" if "\r\n" in text else "\n"
    node = yaml.compose(text, yaml.SafeLoader)
    for depth, name in enumerate(key):
        members = node.value if node else []
        found = next((pair for pair in members if pair[0].value == name), None)
        if (
            found
            and depth < len(key) - 1
            and isinstance(found[1], yaml.MappingNode)
            and not found[1].flow_style
        ):
            node = found[1]
            continue
        if found and depth < len(key) - 1 and found[1].value:  # written on one line, with other members
            held = yaml.safe_load(text[found[1].start_mark.index : found[1].end_mark.index])
            value = _merged(held, key[depth + 1 :], value)
        else:
            value = _merged({}, key[depth + 1 :], value)
        written = f"{name}: {json.dumps(value, ensure_ascii=False)}"
        if found:
            return text[: found[0].start_mark.index] + written + text[_end(found) :]
        if not depth:
            return text + newline * bool(text) + written + newline
        first = members[0][0].start_mark
        return f"{text[: first.index]}{written}{newline}{' ' * first.column}{text[first.index :]}"
    raise ValueError(key)


def without(text: str, key: tuple[str, ...]) -> str:
    node: Any = yaml.compose(text, yaml.SafeLoader)
    for depth, name in enumerate(key):
        if node.flow_style and depth:
            held = parent = yaml.safe_load(text[node.start_mark.index : node.end_mark.index])
            for inner in key[depth:-1]:
                parent = parent[inner]
            del parent[key[-1]]
            return with_value(text, key[:depth], held)
        found = {pair[0].value: pair for pair in node.value}[name]
        node = found[1]
    start = text.rfind("\n", 0, found[0].start_mark.index) + 1
    head, tail = text[:start], text[_end(found) :].partition("\n")[2]
    is_appended = len(key) == 1 and not tail
    return (head.removesuffix("\n").removesuffix("\r") if is_appended and node.flow_style else head) + tail


def _merged(held: Any, key: tuple[str, ...], value: Any) -> Any:
    return {**held, key[0]: _merged(held.get(key[0]) or {}, key[1:], value)} if key else value


def _end(pair: tuple[yaml.Node, yaml.Node]) -> int:
    """Where a member's last value ends. A block's own end mark lies at the start of whatever follows."""
    node = pair[1]
    while isinstance(node, yaml.CollectionNode) and not node.flow_style:
        node = node.value[-1][1] if isinstance(node, yaml.MappingNode) else node.value[-1]
    return int(node.end_mark.index)
