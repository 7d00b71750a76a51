"""The quotes behind each thing on the page. A template asks for a note as it shows the thing."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from soulkeep.api import Soul
from soulkeep.api.portrait import Claim
from soulkeep.language.printable import one_line

_QUOTES = 6
_QUOTE_LENGTH = 320
_SHORTEST_QUOTE = 80
_BUDGET = 900_000  # bytes of quotes in a page
_MARKUP = 90  # bytes around each


class Quote(NamedTuple):
    text: str
    day: str | None
    speaker: str | None  # None for the person


class Note(NamedTuple):
    anchor: str
    kind: str
    title: str
    claim: Claim | None
    quotes: list[Quote]
    more: int
    withheld: bool


class _Request(NamedTuple):
    kind: str
    title: str
    numbers: Sequence[int]
    claim: Claim | None


class Notes:
    def __init__(self, soul: Soul, withheld: set[int]) -> None:
        self._history = soul.history
        self._withheld = withheld
        self._requests: dict[str, _Request] = {}

    def on_claim(self, claim: Claim, kind: str, title: str) -> str:
        return self._add(claim.id, _Request(kind, title, claim.evidence, claim))

    def on_item(self, item: str, kind: str, title: str) -> str:
        return self._add(item, _Request(kind, title, self._history.cited_numbers(item), None))

    def on_messages(self, numbers: Sequence[int], kind: str, title: str) -> str:
        return self._add(str(len(self._requests)), _Request(kind, title, numbers, None))

    def __iter__(self) -> Iterator[Note]:
        left = _BUDGET
        for place, (anchor, wanted) in enumerate(self._requests.items()):
            allowed = [number for number in wanted.numbers if number not in self._withheld]
            found = self._history.by_numbers(_spread(allowed))
            room, quotes = left // (len(self._requests) - place), list[Quote]()
            length = min(_QUOTE_LENGTH, max(_SHORTEST_QUOTE, room // 3))
            for message in sorted(found, key=lambda message: message.instant or 0):
                text = one_line(message.own_text or message.text, length)
                size = len(text.encode()) + 4 * sum(map(text.count, "<>&'\"")) + _MARKUP
                if quotes and size > room:
                    break
                room, left = room - size, left - size
                quotes.append(Quote(text, message.day, None if message.mine else message.speaker))
            hidden = len(allowed) < len(wanted.numbers)
            yield Note(
                anchor, wanted.kind, wanted.title, wanted.claim, quotes, len(allowed) - len(quotes), hidden
            )

    def _add(self, name: str, wanted: _Request) -> str:
        self._requests.setdefault(f"why-{name}", wanted)
        return f"why-{name}"


def _spread(numbers: list[int]) -> list[int]:
    if len(numbers) <= _QUOTES:
        return numbers
    return [numbers[index * (len(numbers) - 1) // (_QUOTES - 1)] for index in range(_QUOTES)]
