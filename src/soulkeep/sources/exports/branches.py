"""Conversations that are trees, because an edit or a regenerated answer starts a new branch."""

from collections.abc import Callable, Mapping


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
