"""The portrait's data with its charts laid out, for the templates."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from soulkeep.api import Soul
from soulkeep.api.portrait import Claim
from soulkeep.web.portrait import series, shapes
from soulkeep.web.portrait.notes import Notes


class Row(NamedTuple):
    key: str
    claims: list[Claim]
    more: int


class PortraitView:
    """The charts' layouts. Any other attribute is the `Report`'s."""

    def __init__(self, soul: Soul, *, share: bool = False) -> None:
        self.report = report = soul.portrait.report(share=share)
        self.notes = Notes(soul, report.withheld)
        self.hours = series.hours(report.hours)
        self.seal = shapes.seal(self.hours.by_ring, sum(map(ord, report.rhythm.first_day or "")))
        self.radar = shapes.radar(report.portrait.dimension("personality"))
        self.network = shapes.network(report.portrait["people"], report.mentions)
        self.heat_map = series.heat_map(report.portrait["topics"])
        self.moods = series.moods(report.moods)
        self.rate_line = series.rate_line(report.days)

    def __getattr__(self, name: str) -> Any:
        return getattr(self.report, name)

    @staticmethod
    def when(episode: Claim) -> str:
        """An episode's date, as exact as it was given: "in 2003" is a year, not its first day."""
        start, end = episode.since or "", str(episode.detail.get("ended") or "")
        if start[8:10] == "01" and end[8:10] >= "28":
            return start[:7] if start[:7] == end[:7] else start[:4]
        return start

    def rows(self, dimension: str, *apart: str) -> Iterator[Row]:
        """The filled fields of a dimension, less those whose key starts with one of `apart`."""
        for key, found in self.report.portrait.by_key.items():
            if found[0].dimension == dimension and not key.startswith(apart):
                yield Row(key, found, self.report.more[key])
