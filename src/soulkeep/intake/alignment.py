"""Lining up two exports of one chat that print different times.

They may come from different time zones, and one may lack seconds.
"""

from collections import defaultdict
from collections.abc import Hashable, Iterable
from typing import NamedTuple

# Zones differ by quarters of an hour. A whole day is left out, as "good night" comes at the same time daily.
ZONE_SHIFTS = sorted(range(-23 * 60, 23 * 60 + 1, 15), key=abs)
REACH_SECONDS = 24 * 3600
ENOUGH_TEXTS = 3
_SHIFTS = frozenset(ZONE_SHIFTS)
_MINUTES_A_DAY = 24 * 60


class Line(NamedTuple):
    number: int
    instant: int
    text: Hashable
    speaker: str


class Pairing(NamedTuple):
    shift: int  # minutes to add to the new export's times
    pairs: list[tuple[Line, Line]]  # new, then stored

    @property
    def texts(self) -> int:
        return len({new.text for new, _ in self.pairs})


def best_pairing(new: list[Line], stored: list[Line]) -> Pairing:
    """Under the shift that most different texts agree on."""
    near: defaultdict[tuple[Hashable, int], set[int]] = defaultdict(set)
    for line in stored:
        near[line.text, line.instant // REACH_SECONDS].add(line.instant // 60)
    votes: defaultdict[int, set[Hashable]] = defaultdict(set)
    for text, minute in {(line.text, line.instant // 60) for line in new}:
        for day in range(minute // _MINUTES_A_DAY - 1, minute // _MINUTES_A_DAY + 2):
            for other in near.get((text, day), ()):
                if other - minute in _SHIFTS:
                    votes[other - minute].add(text)
    return paired(new, stored, max(votes, key=lambda shift: (len(votes[shift]), -abs(shift)), default=0))


def paired(new: Iterable[Line], stored: list[Line], shift: int) -> Pairing:
    """Each stored message accounts for one new one, so that real repeats survive."""
    waiting: defaultdict[tuple[Hashable, int], list[Line]] = defaultdict(list)
    for line in reversed(stored):
        waiting[line.text, line.instant // 60].append(line)
    found = ((line, waiting.get((line.text, line.instant // 60 + shift))) for line in new)
    return Pairing(shift, [(line, twins.pop()) for line, twins in found if twins])


def pairings(new: list[Line], stored: list[Line], known_shift: int) -> list[Pairing]:
    """Summer time starts on different days in different places, so one chat can need several shifts."""
    found = [paired(new, stored, known_shift)]
    while True:
        used_new, used_stored = ({pair[side].number for pair in found[-1].pairs} for side in (0, 1))
        new = [line for line in new if line.number not in used_new]
        stored = [line for line in stored if line.number not in used_stored]
        best = best_pairing(new, stored)
        is_summer_time = abs(best.shift - known_shift) == 60 and best.pairs and len(best.pairs) == len(stored)
        if best.texts < ENOUGH_TEXTS and not (is_summer_time and known_shift):
            return found
        found.append(best)
