"""Whose portrait is being made."""

from dataclasses import dataclass

from soulkeep.config import DIMENSIONS
from soulkeep.home import Home
from soulkeep.store.claims import OWNER


@dataclass(frozen=True)
class Subject:
    """The owner or a Relic, as someone to make claims about."""

    name: str  # OWNER, or the Relic's id
    relationships: bool = False  # extract them whatever the config says

    def dimensions(self, home: Home) -> list[str]:
        return [
            name
            for name in DIMENSIONS
            if home.config[f"extract_dimensions.{name}"] or (name == "relationships" and self.relationships)
        ]


THE_OWNER = Subject(OWNER)
