"""The people in a portrait, laid out around its subject."""

from collections.abc import Sequence
from itertools import combinations
from typing import NamedTuple

from soulkeep.api.portrait import Claim
from soulkeep.web.portrait.shapes import Point, at, shade

_DRAWN = 9


class Node(NamedTuple):
    claim: Claim
    place: Point  # in percent, so that the chart stretches and its text does not
    weight: int


class Network(NamedTuple):
    nodes: list[Node]
    ties: list[tuple[Point, Point]]  # between people named in one message


def network(people: Sequence[Claim], mentions: dict[str, set[int]]) -> Network:
    drawn = sorted(people, key=lambda claim: -len(mentions[claim.id]))[:_DRAWN]
    drawn.sort(key=lambda claim: str(claim.detail.get("relationship", "")))
    most = max([4, *map(len, mentions.values())])
    nodes = []
    for place, claim in enumerate(drawn):
        point = at(place / len(drawn) + (0.8 if len(drawn) < 4 else 0), 35)
        weight = shade(len(mentions[claim.id]) or 1, most, 4)
        nodes.append(Node(claim, Point(50 + point.x, 50 + point.y), weight))
    ties = [
        (one.place, other.place)
        for one, other in combinations(nodes, 2)
        if mentions[one.claim.id] & mentions[other.claim.id]
    ]
    return Network(nodes, ties)
