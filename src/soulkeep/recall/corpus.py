"""What scoring needs to know of every text, as arrays in conversation order, beside a word index."""

import zlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import date
from typing import Any

import apsw
import numpy as np
from numpy.typing import NDArray

from soulkeep.nlp.embeddings import DIMENSIONS, Vectors, embed
from soulkeep.recall import lexicon
from soulkeep.store import search_index

Places = NDArray[np.intp]
Mask = NDArray[np.bool_]

# The sketch is the sign of each dimension: enough to shortlist by, at a thirty-second of the size.
ENTRY = np.dtype(
    [
        ("number", "<u4"),
        ("conversation", "<u4"),
        ("instant", "<i8"),
        ("day", "<i4"),
        ("speaker", "<u4"),
        ("length", "<u4"),
        ("flags", "<u4"),
        ("sketch", "<u8", DIMENSIONS // 64),
    ]
)
MINE, ASKS, FIRST_PERSON, TELLS_WHEN = 1, 2, 4, 8
READ_CHARACTERS = 2000  # of a long text, for its vector and flags; the word index holds all of it
# A longer list is shortlisted by its words and their relatives, and only the shortlist is embedded.
MOST_SKETCHED = 400


def speaker_key(name: str) -> int:
    return zlib.crc32(name.encode(errors="replace"))


def sketches(vectors: Vectors) -> NDArray[np.uint64]:
    return np.packbits(vectors > 0, axis=1).view("<u8")


def entries_of(texts: Sequence[str], days: Sequence[date | None], *, sketched: bool = True) -> NDArray[Any]:
    """Entries with the fields that a text and its day decide."""
    openings = [lexicon.normal(text[:READ_CHARACTERS]).lower() for text in texts]
    first_person, tells_when = lexicon.pattern("first_person").search, lexicon.pattern("tells_when").search
    entries = np.zeros(len(texts), ENTRY)
    if sketched:
        entries["sketch"] = sketches(embed(openings))
    # UTF-8 bytes: a Chinese character says about as much as three letters.
    entries["length"] = [len(text.encode(errors="replace")) for text in texts]
    entries["day"] = [day.toordinal() if day else 0 for day in days]
    entries["flags"] = [
        ASKS * ("?" in text) + FIRST_PERSON * bool(first_person(text)) + TELLS_WHEN * bool(tells_when(text))
        for text in openings
    ]
    return entries


class Layout:
    """The entries in order. It holds no words, so a process may keep it between queries."""

    def __init__(self, entries: NDArray[Any]) -> None:
        order = np.lexsort((entries["instant"], entries["conversation"]))
        self.size = len(entries)
        self.number, self.day, self.speaker, self.flags = (
            entries[name][order] for name in ("number", "day", "speaker", "flags")
        )
        self.sketch = np.empty((DIMENSIONS // 64, self.size), np.uint64)
        for word, row in enumerate(self.sketch):
            row[:] = entries["sketch"][:, word][order]
        conversation = entries["conversation"][order]
        opens = np.concatenate([[True], conversation[1:] != conversation[:-1]])[: self.size]
        self.starts: Places = np.flatnonzero(opens)
        self.ends: Places = np.append(self.starts[1:], self.size)
        self.conversation = np.cumsum(opens) - 1
        length = entries["length"][order].astype(np.float32) + 1
        self.length = length / (length.mean() if self.size else 1)  # 1 is usual
        self._place = np.full(int(self.number.max(initial=0)) + 2, -1, np.int32)
        self._place[self.number] = np.arange(self.size)
        self.speakers: Places = np.unique(self.speaker, return_index=True)[1]  # one place for each

    def places(self, listed: str | None) -> Places:
        """The places of the numbers in an SQL `group_concat`, which is far quicker to fetch than rows."""
        numbers = np.fromstring(listed or "", np.int64, sep=",")
        places = self._place[np.minimum(numbers, len(self._place) - 1)].astype(np.intp)
        return places[places >= 0]

    def mask(self, listed: str | None) -> Mask:
        mask = np.zeros(self.size, np.bool_)
        mask[self.places(listed)] = True
        return mask

    def likeness(self, vector: Vectors) -> Vectors:
        """Roughly the cosine of `vector` and each text, from the signs that they share."""
        differing = np.zeros(self.size, np.uint16)
        for words, word in zip(self.sketch, sketches(vector[None])[0], strict=True):
            differing += np.bitwise_count(words ^ word)
        likeness: Vectors = (DIMENSIONS / 2 - differing.astype(np.float32)) * np.float32(np.pi / DIMENSIONS)
        return likeness


@dataclass(frozen=True)
class Corpus:
    """Texts to search. Hidden ones neither come back nor lend a score to their neighbours."""

    layout: Layout
    connection: apsw.Connection  # has the FTS5 table `recall_words`, whose rowids are the entries' numbers
    read: Callable[[Places], list[str]]
    visible: Mask

    def matching(self, expression: str) -> Places:
        places = self.layout.places(search_index.matching(self.connection, expression))
        return places[self.visible[places]]


def corpus_of(texts: Sequence[str], days: Sequence[date | None]) -> Corpus:
    """A corpus in memory, in which each text stands alone and its place is its index."""
    entries = entries_of(texts, days, sketched=len(texts) <= MOST_SKETCHED)
    entries["number"] = entries["conversation"] = np.arange(len(texts))
    connection = search_index.in_memory(map(lexicon.spaced, texts), lexicon.TOKENIZER)
    return Corpus(
        Layout(entries), connection, lambda places: [texts[p] for p in places], np.ones(len(texts), np.bool_)
    )
