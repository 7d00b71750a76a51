"""The geometry of the round charts. Angles are turns, clockwise from the top."""

import math
from collections.abc import Sequence
from itertools import combinations
from typing import NamedTuple

from soulkeep.api.portrait import BIG_FIVE, Claim

RINGS = 20
RADAR_RADIUS = 120

_CORE, _BARK = 46, 186
_PEOPLE_DRAWN = 9


class Point(NamedTuple):
    x: float
    y: float

    def __str__(self) -> str:
        return f"{self.x:.1f} {self.y:.1f}"


def at(turn: float, radius: float) -> Point:
    return Point(radius * math.sin(turn * math.tau), -radius * math.cos(turn * math.tau))


class Seal(NamedTuple):
    rings: str
    marks: list[str]  # one path for each weight, the lightest first


def seal(counts: dict[tuple[int, int], int], seed: int) -> Seal:
    """Tree rings: time runs outward, the hours run round, and a ring thickens where they wrote."""

    def on_ring(ring: int, turn: float) -> Point:
        grown = ring / (RINGS - 1)
        sway = sum(
            math.sin(wave * turn * math.tau + seed * wave + grown * drift) * size
            for wave, drift, size in ((2, 1.2, 0.022), (3, -2.0, 0.016), (5, 2.6, 0.009))
        )
        return at(turn, (_CORE + (_BARK - _CORE) * grown) * (1 + sway))

    def line(ring: int, start: float, end: float, steps: int) -> str:
        return "M" + "L".join(str(on_ring(ring, start + (end - start) * n / steps)) for n in range(steps + 1))

    marks, most = ["", "", "", ""], max(counts.values(), default=1)
    for (ring, hour), count in sorted(counts.items()):
        marks[shade(count, most, len(marks)) - 1] += line(ring, hour / 24, (hour + 1) / 24, 4)
    return Seal("".join(line(ring, 0, 1, 96) for ring in range(RINGS)), marks)


def shade(count: float, most: float, shades: int = 5) -> int:
    """0 for none, else 1 to `shades`."""
    return max(1, math.ceil(shades * (count / most) ** 0.8)) if count > 0 else 0


class Spoke(NamedTuple):
    key: str
    claim: Claim | None
    tip: Point
    label: Point
    score: float | None = None
    dot: Point | None = None
    band: str = ""  # the range of a guess


def radar(found: Sequence[Claim]) -> list[Spoke]:
    by_key, spokes = {claim.key: claim for claim in found}, []
    for place, trait in enumerate(BIG_FIVE):
        turn, key = place / len(BIG_FIVE), f"big_five.{trait}"
        claim = by_key.get(key)
        spoke = Spoke(key, claim, at(turn, RADAR_RADIUS), at(turn, RADAR_RADIUS + 24))
        if claim and isinstance(score := claim.detail.get("score"), int | float):
            spoke = spoke._replace(score=score, dot=at(turn, RADAR_RADIUS * min(max(score, 0), 1)))
            if "low" in claim.detail:
                spoke = spoke._replace(band=_sector(turn, claim.detail["low"], claim.detail["high"]))
        spokes.append(spoke)
    return spokes


def _sector(turn: float, low: float, high: float) -> str:
    start, end, near, far = turn - 0.085, turn + 0.085, low * RADAR_RADIUS, high * RADAR_RADIUS
    return (
        f"M{at(start, far)}A{far:.1f} {far:.1f} 0 0 1 {at(end, far)}"
        f"L{at(end, near)}A{near:.1f} {near:.1f} 0 0 0 {at(start, near)}Z"
    )


class Node(NamedTuple):
    claim: Claim
    place: Point  # in percent, so that the chart stretches and its text does not
    weight: int


class Network(NamedTuple):
    nodes: list[Node]
    ties: list[tuple[Point, Point]]  # between people named in one message


def network(people: Sequence[Claim], mentions: dict[str, set[int]]) -> Network:
    """The people in a portrait, laid out around its subject."""
    drawn = sorted(people, key=lambda claim: -len(mentions[claim.id]))[:_PEOPLE_DRAWN]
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
