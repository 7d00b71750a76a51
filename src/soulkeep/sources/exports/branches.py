"""Conversations that are trees, because an edit or a regenerated answer starts a new branch."""

from collections.abc import Callable, Mapping

from soulkeep.sources.jsonstream import Json, mapping, string
from soulkeep.sources.times import sortable


def branch(parents: Mapping[str, str], leaf: str) -> list[str]:
    """From the root down to this leaf. A cycle ends the walk."""
    path: dict[str, None] = {}
    while leaf in parents and leaf not in path:
        path[leaf] = None
        leaf = parents[leaf]
    return list(reversed(path))


def newest_leaf(parents: Mapping[str, str], written: Callable[[str], float]) -> str:
    """For a file that does not say which branch is current. An untimed leaf has its ancestor's time."""

    def latest(leaf: str) -> float:
        return written(leaf) or next(filter(None, map(written, reversed(branch(parents, leaf)))), 0)

    inner = set(parents.values())
    return max((name for name in reversed(list(parents)) if name not in inner), key=latest, default="")


def current_messages(conversation: Json, time_field: str) -> tuple[dict[str, Json], int]:
    """Of a `mapping` of nodes: the current branch's messages by node, and how many were abandoned."""
    nodes = {name: mapping(node) for name, node in mapping(conversation.get("mapping")).items()}
    parents = {name: string(node.get("parent")) for name, node in nodes.items()}
    messages = {name: mapping(node.get("message")) for name, node in nodes.items()}
    leaf = string(conversation.get("current_node"))
    if leaf not in nodes:
        leaf = newest_leaf(parents, lambda name: sortable(messages[name].get(time_field)))
    current = {name: messages[name] for name in branch(parents, leaf) if messages[name]}
    return current, sum(map(bool, messages.values())) - len(current)
