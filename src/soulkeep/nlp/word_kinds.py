"""What sort of thing a word names: a job, a place, a food. Built by `training/word_kinds.py`."""

import sys
import zlib
from array import array
from bisect import bisect_left
from enum import IntFlag, auto
from functools import cache, lru_cache
from pathlib import Path

TABLE = Path(__file__).with_name("models") / "word_kinds.bin"


class Kind(IntFlag):
    # The word's commonest part of speech, in English.
    NOUN = auto()
    VERB = auto()
    ADJECTIVE = auto()
    ADVERB = auto()
    CAN_BE_NOUN = auto()
    CAN_BE_VERB = auto()
    CAN_BE_ADJECTIVE = auto()
    PERSON = auto()
    JOB = auto()
    FOOD = auto()
    PASTIME = auto()
    ANIMAL = auto()
    INSTRUMENT = auto()
    MUSIC = auto()
    LANGUAGE = auto()
    SUBJECT = auto()  # of study
    WORKPLACE = auto()
    THING = auto()  # something one can point at
    DISEASE = auto()
    COLOUR = auto()
    TOWN = auto()
    MAJOR_PLACE = auto()  # a country, region or large city


def word_hash(word: str) -> int:
    return zlib.crc32(word.lower().encode(errors="replace"))


@cache
def _table() -> tuple["array[int]", int]:
    """Sorted hashes, then the kinds of each."""
    numbers = array("I", zlib.decompress(TABLE.read_bytes()))
    if sys.byteorder == "big":
        numbers.byteswap()
    return numbers, len(numbers) // 2


@lru_cache(maxsize=50_000)
def kinds_of(word: str) -> Kind:
    """The kinds of a word or a short phrase, in any inflection. An unknown word has none."""
    numbers, count = _table()
    wanted = word_hash(word)
    index = bisect_left(numbers, wanted, 0, count)
    return Kind(numbers[count + index] if index < count and numbers[index] == wanted else 0)
