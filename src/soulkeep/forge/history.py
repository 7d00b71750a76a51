"""The person's recent messages to their agent, each read once."""

from collections import Counter
from collections.abc import Iterable, Sequence

from soulkeep.home import Home
from soulkeep.store import observations
from soulkeep.store.database import Store
from soulkeep.store.messages import Message
from soulkeep.store.observations import Said

WINDOW = 10_000  # messages; a soul file should fit who the person is now

_VERSION, _VERSION_SETTING = 3, "forge.reading_version"
_OPENING, _CANNED_TIMES = 70, 3
_BATCH = 2000


def recent(home: Home, window: int = WINDOW, *, scripted: bool = False) -> list[Said]:
    """The owner's latest messages to agents, less withheld ones, oldest first.

    `scripted` takes print-mode prompts too.
    """
    return by_numbers(home, observations.latest_to_an_agent(home.db, window, scripted=scripted))


def uncanned(history: Sequence[Said]) -> list[Said]:
    """Leave out messages whose long opening recurs: an editor's button or a script wrote those."""
    openings = Counter(said.text[:_OPENING] for said in history if len(said.text) > _OPENING)
    return [said for said in history if openings[said.text[:_OPENING]] < _CANNED_TIMES]


def by_numbers(home: Home, wanted: Iterable[int]) -> list[Said]:
    numbers = list(wanted)
    _observe(home.db, numbers)
    return observations.of_messages(home.db, numbers)


def showing(history: Iterable[Said], stance: str) -> list[Said]:
    return [said for said in history if stance in said.stances]


def _observe(db: Store, numbers: list[int]) -> None:
    if db.get(_VERSION_SETTING) != _VERSION:
        with db.transaction():
            observations.clear(db)
            db.set(_VERSION_SETTING, _VERSION)
    unread = observations.unread(db, numbers)
    for start in range(0, len(unread), _BATCH):
        from soulkeep.forge.classifier.messages import read

        batch = unread[start : start + _BATCH]
        readings = read([text for _, text in batch])
        with db.transaction():
            pairs = zip(batch, readings, strict=True)
            observations.add(db, ((number, found.stances, found.correction) for (number, _), found in pairs))


def place_of(said: Said | Message) -> tuple[int, int]:
    """A key for time order."""
    return said.instant or 0, said.number


def in_time_order(found: Iterable[Said]) -> list[Said]:
    """Each message once."""
    return sorted({said.number: said for said in found}.values(), key=place_of)
