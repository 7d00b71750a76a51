"""A sentence as the network sees it. Training uses the same code."""

import re
import zlib
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from soulkeep.forge.classifier import stances, terms
from soulkeep.forge.classifier.subjects import SUBJECT_OF
from soulkeep.nlp.embeddings import Vectors, sums
from soulkeep.nlp.segment import EMOJI, folded, has_chinese, tokens

PIECE_SLOTS, PHRASE_SLOTS = 8192, 16384
MOST_WORDS = 40

_MARK = re.compile(f"([,.?!:;，。？！：；—]|{EMOJI.pattern})")
_SAME_MARK = str.maketrans("，。？！：；—", ",.?!:;,")
_FORM_CUES = ("negator", "remover", "lasting", "task", "once", "against_after", "reply", "chore", "errand")


class Features(NamedTuple):
    words: list[str]  # in order, with punctuation
    sides: list[int]  # for each word, -1 if it is spoken against, else 1
    phrases: list[int]  # slots of words, pairs of them, and words that are spoken against
    cues: list[int]  # slots of what the cue file makes of it
    cued: set[str]  # the stances among those
    listed: set[str]  # of several stances, those that stand apart from the others


def features_of(sentence: str, *, is_line: bool) -> Features:
    plain, language = folded(sentence), terms.language_of_cues(sentence)
    words = ["<line>" if is_line else "<message>"]
    # People close a sentence or not as they please, so a last full stop says nothing.
    for place, part in enumerate(_MARK.split(plain.rstrip(".。 "))):
        words += [part.translate(_SAME_MARK)] if place % 2 else tokens(part)
    words = words[:MOST_WORDS]
    units = [unit for word in words for unit in (word if has_chinese(word) else [terms.stem(word)])]
    against = {word for word, is_against in terms.signed_words(plain) if is_against}
    negated = (f"-{terms.stem(word)}" for word in against)
    cued = stances.cued(sentence, is_line=is_line)
    apart = stances.listed_apart(sentence, is_line=is_line) if len(cued) > 1 else set()
    cues = [*cued, *(name for name in _FORM_CUES if terms.cue(name, language).search(plain))]
    return Features(
        words,
        [-1 if word in against else 1 for word in words],
        _slots([*words, *units, *map(" ".join, pairwise(units)), *negated], PHRASE_SLOTS),
        _slots((f"<{name}{copy}>" for name in cues for copy in range(3)), PHRASE_SLOTS),
        cued,
        {stance for stance in cued if SUBJECT_OF[stance] in apart} if len(apart) > 1 else set(),
    )


@lru_cache(maxsize=50_000)
def pieces_of(word: str) -> list[int]:
    """Slots for a word and its parts, so that a new Chinese word is known by its characters."""
    if EMOJI.match(word):
        return _slots(["<emoji>"], PIECE_SLOTS)
    return _slots([word, *(word[:4] if has_chinese(word) else [terms.stem(word)])], PIECE_SLOTS)


def meanings(words: Sequence[str]) -> Vectors:
    """Word vectors with their lengths evened out: "not" is short, and matters here."""
    vectors = sums(words)
    evened: Vectors = vectors / (np.linalg.norm(vectors, axis=1, keepdims=True) + 0.1)
    return evened


def _slots(names: Iterable[str], count: int) -> list[int]:
    return sorted({zlib.crc32(name.encode(errors="replace")) % count for name in names})
