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
    """The quotes are chosen once every note has been asked for, since they share the page's room."""

    anchor: str
    kind: str
    title: str
    numbers: Sequence[int]
    claim: Claim | None = None
    quotes: Sequence[Quote] = ()
    more: int = 0
    withheld: bool = False


class Notes:
    def __init__(self, soul: Soul, withheld: set[int]) -> None:
        self._history = soul.history
        self._withheld = withheld
        self._requests: dict[str, Note] = {}

    def on_claim(self, claim: Claim, kind: str, title: str) -> str:
        return self._add(Note(f"why-{claim.id}", kind, title, claim.evidence, claim))

    def on_item(self, item: str, kind: str, title: str) -> str:
        return self._add(Note(f"why-{item}", kind, title, self._history.cited_numbers(item)))

    def on_messages(self, numbers: Sequence[int], kind: str, title: str) -> str:
        return self._add(Note(f"why-{len(self._requests)}", kind, title, numbers))

    def __iter__(self) -> Iterator[Note]:
        left = _BUDGET
        for place, wanted in enumerate(self._requests.values()):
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
            yield wanted._replace(quotes=quotes, more=len(allowed) - len(quotes), withheld=hidden)

    def _add(self, note: Note) -> str:
        return self._requests.setdefault(note.anchor, note).anchor


def _size(text: str) -> int:
    return len(text.encode()) + 4 * sum(map(text.count, "<>&'\"")) + _MARKUP


def _spread(numbers: list[int]) -> list[int]:
    if len(numbers) <= _QUOTES:
        return numbers
    return [numbers[index * (len(numbers) - 1) // (_QUOTES - 1)] for index in range(_QUOTES)]
