"""The quotes behind each thing on the page. A template asks for a note as it shows the thing."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from soulkeep.api import Soul
from soulkeep.api.portrait import Claim
from soulkeep.api.report import around

_QUOTES = 6
_QUOTE_LENGTH = 320
_SHORTEST_QUOTE = 80
_BUDGET = 900_000  # bytes of quotes in a page
_MARKUP = 90  # bytes around each


class Quote(NamedTuple):
    text: str
    day: str | None
    speaker: str | None  # None for the person
    cut_from: str | None  # the id of the message, if `text` is only a part
    whole: str | None  # that message, if the page has room for it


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
                said = message.own_text or message.text
                text = around(said, wanted.claim.value if wanted.claim else wanted.title, length)
                if quotes and _size(text) > room:
                    break
                is_cut = len(" ".join(said.split())) > length
                whole = said if is_cut and _size(said) <= room // 2 else None
                size = _size(text) + (_size(whole) if whole else 0)
                room, left = room - size, left - size
                speaker = None if message.mine else message.speaker
                quotes.append(Quote(text, message.day, speaker, message.id if is_cut else None, whole))
            hidden = len(allowed) < len(wanted.numbers)
            yield Note(
                anchor, wanted.kind, wanted.title, wanted.claim, quotes, len(allowed) - len(quotes), hidden
            )

    def _add(self, name: str, wanted: _Request) -> str:
        self._requests.setdefault(f"why-{name}", wanted)
        return f"why-{name}"


def _size(text: str) -> int:
    return len(text.encode()) + 4 * sum(map(text.count, "<>&'\"")) + _MARKUP


def _spread(numbers: list[int]) -> list[int]:
    if len(numbers) <= _QUOTES:
        return numbers
    return [numbers[index * (len(numbers) - 1) // (_QUOTES - 1)] for index in range(_QUOTES)]
