"""Small values that the store keeps for each persona."""

from typing import Any

from soulkeep.home import Home
from soulkeep.store import Store, personas

HOUR, DAY = 3600, 86_400


def read(db: Store, persona: str) -> dict[str, Any]:
    return personas.state(db, persona)


def change(db: Store, persona: str, **values: Any) -> None:
    """None removes a value."""
    with db.transaction():
        kept = {name: value for name, value in {**read(db, persona), **values}.items() if value is not None}
        personas.set_state(db, persona, kept)


def instant(home: Home) -> int:
    return int(home.now().timestamp())
