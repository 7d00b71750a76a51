"""A person's portrait, as it may be shown: nothing in it waits for confirmation."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

from soulkeep import words
from soulkeep.archive.fields import FIELDS
from soulkeep.archive.subjects import THE_OWNER
from soulkeep.home import Home
from soulkeep.store import claims
from soulkeep.store.claims import Claim

_PLACE = {key: place for place, key in enumerate(FIELDS)}


@dataclass(frozen=True)
class Portrait:
    by_key: dict[str, list[Claim]]  # active claims, in the order of `FIELDS`, the weightiest first

    def __getitem__(self, key: str) -> list[Claim]:
        return self.by_key.get(key, [])

    def first(self, key: str) -> str | None:
        return self[key][0].value if self[key] else None

    def dimension(self, name: str) -> list[Claim]:
        return [claim for found in self.by_key.values() for claim in found if claim.dimension == name]

    @property
    def facts(self) -> list[Claim]:
        return self.dimension("identity")

    @property
    def style(self) -> list[Claim]:
        return [c for c in self.dimension("language_style") if c.key not in ("catchphrases", "examples")]

    @property
    def episodes(self) -> list[Claim]:
        """Oldest first. `since` is when each happened."""
        return sorted(self["episodes"], key=lambda claim: claim.since or "")


def portrait(home: Home, *, keys: Iterable[str] | None = None) -> Portrait:
    """`keys` limits it to those fields, which is quicker."""
    shown = THE_OWNER.dimensions(home)
    by_key = defaultdict(list)
    for claim in in_order(claims.select(home.db, subject=THE_OWNER.name, status="active", key=keys)):
        if claim.dimension in shown:
            by_key[claim.key].append(claim)
    return Portrait(dict(by_key))


def in_order(found: list[Claim]) -> list[Claim]:
    def place(claim: Claim) -> tuple[int, bool, float, float, str]:
        weight = claim.detail.get("rank") or -(claim.detail.get("count") or len(claim.evidence))
        return (
            _PLACE.get(claim.key, len(_PLACE)),
            claim.status != "active",
            weight,
            -claim.confidence,
            claim.value,
        )

    return sorted(found, key=place)


def label(key: str, language: str) -> str:
    return str(words.entry(language, "fields.labels").get(key, key))


def wording(claim: Claim, language: str) -> str:
    """A claim's value for a reader: their own words stay as they are, ours are translated."""
    if "low" in claim.detail:
        return words.say(language, "fields.guess", **claim.detail)
    if sort := claim.detail.get("sort"):
        return f"{claim.value} ({sort})"
    return str(words.entry(language, "fields.descriptions").get(claim.detail.get("code"), claim.value))
