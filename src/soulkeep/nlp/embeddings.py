"""Static English and Chinese embeddings in one space: a text is the sum of its words' vectors.

`training/embeddings.py` makes the table. Word order is lost, and with it most negation.
"""

from __future__ import annotations

import re
import unicodedata
import zlib
from collections.abc import Sequence
from functools import cache, cached_property
from itertools import chain
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from soulkeep.nlp.segment import normal_form
from soulkeep.words import table

DIMENSIONS = 256
LONGEST_TEXT = 20_000  # characters; a sum of more words says nothing in particular
Vectors = NDArray[np.float32]

_MODELS = Path(__file__).parent / "models"
_ASCII_WORD = re.compile(r"[a-z]+(?:'[a-z]+)?|[0-9]+")
_HAN = "\u3400-\u9fff"
_ANY_WORD = re.compile(rf"[{_HAN}]+|[^\W\d_{_HAN}]+(?:'[a-z]+)?|\d+|[\u2600-\u27bf\U0001f300-\U0001faff]")
_LONGEST_HAN_WORD = 4
_SPELLINGS_KEPT = 50_000
_BLOCK = 512  # rows widened to float32 at a time, few enough to stay in the processor's cache


def embed(texts: Sequence[str]) -> Vectors:
    """One unit vector a text, so that a dot product is a cosine. A text with no words gets zeros."""
    vectors = sums(texts)
    vectors /= np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-9)
    return vectors


def sums(texts: Sequence[str]) -> Vectors:
    """Unscaled vectors. A lone word's length says how much it tells: 1 is usual, "the" is near 0."""
    model = _model()
    vectors = np.zeros((len(texts), DIMENSIONS), np.float32)
    for place, text in enumerate(texts):
        if rows := model.rows(text[:LONGEST_TEXT]):
            index = np.array(rows)
            np.dot(model.scales[index], model.vectors.take(index, axis=0), out=vectors[place])
    return vectors


def nearest_words(vectors: Vectors, count: int, least: float) -> list[list[tuple[str, float]]]:
    """For each unit vector, up to `count` known words with a cosine of `least` or more, nearest first."""
    model = _model()
    cosines = np.empty((len(model.words), len(vectors)), np.float32)
    columns = np.ascontiguousarray(vectors.T)
    for start in range(0, len(model.words), _BLOCK):
        block = slice(start, min(start + _BLOCK, len(model.words)))
        np.dot(model.vectors[block].astype(np.float32), columns, out=cosines[block])
    found = []
    for column in cosines.T:
        column = column / model.lengths
        rows = np.flatnonzero(column >= least)
        found.append(
            [(model.words[row], float(column[row])) for row in rows[np.argsort(-column[rows])][:count]]
        )
    return found


class _Model:
    def __init__(self) -> None:
        self.words = (_MODELS / "embeddings-words.txt").read_text(encoding="utf-8").split()
        self.row_of = dict(zip(self.words, range(len(self.words)), strict=True))
        self.vectors: NDArray[np.int8] = np.asarray(
            np.load(_MODELS / "embeddings-vectors.npy", mmap_mode="r")
        )
        self.scales: Vectors = np.load(_MODELS / "embeddings-scales.npy")
        self._spellings: dict[str, list[int]] = {}

    @cached_property
    def lengths(self) -> Vectors:
        known = self.vectors[: len(self.words)]
        lengths: Vectors = np.sqrt(np.einsum("ij,ij->i", known, known, dtype=np.float32))
        return lengths

    def rows(self, text: str) -> list[int]:
        if text.isascii():
            words = _ASCII_WORD.findall(text.lower())
        else:
            words = _ANY_WORD.findall(normal_form(text).lower().replace("’", "'"))
        rows: list[int] = []
        for word in words:
            if (row := self.row_of.get(word)) is not None:
                rows.append(row)
            elif _HAN[0] <= word[0] <= _HAN[-1]:
                rows += self._han_rows(word)
            else:
                rows += self._unknown(word)
        return rows

    def _han_rows(self, run: str) -> list[int]:
        """Longest match from the right, which errs less in Chinese than from the left."""
        rows, end = [], len(run)
        while end:
            start = max(0, end - _LONGEST_HAN_WORD)
            while (row := self.row_of.get(run[start:end])) is None and start < end - 1:
                start += 1
            rows.append(self._spelling_row(run[start]) if row is None else row)
            end = start
        return rows

    def _unknown(self, word: str) -> list[int]:
        if (rows := self._spellings.get(word)) is None:
            if len(self._spellings) >= _SPELLINGS_KEPT:
                self._spellings.clear()
            rows = self._spellings[word] = self._guess(word[:40])
        return rows

    def _guess(self, word: str) -> list[int]:
        """An emoji by its name, then a word by its stem or its two halves, and at last by its spelling."""
        if not word[0].isalnum():
            name = _ASCII_WORD.findall(unicodedata.name(word[0], "").lower())
            return [self.row_of[part] for part in name if len(part) > 2 and part in self.row_of][:3]
        plain = "".join(c for c in unicodedata.normalize("NFKD", word) if not unicodedata.combining(c))
        stems = (
            plain[: -len(ending)] + restored
            for ending, restored in table("en", "embeddings")["endings"]
            if plain.endswith(ending) and len(plain) > len(ending) + 2
        )
        for stem in chain([plain], stems):
            single = stem[:-1] if stem[-2:-1] == stem[-1:] else stem  # "blogg", from "blogging"
            if (row := self.row_of.get(stem, self.row_of.get(single))) is not None:
                return [row]
        for cut in range(len(plain) - 4, 3, -1):
            if plain[:cut] in self.row_of and plain[cut:] in self.row_of:
                return [self.row_of[plain[:cut]], self.row_of[plain[cut:]]]
        return [self._spelling_row(piece) for piece in dict.fromkeys((plain[:4], plain[-4:]))]

    def _spelling_row(self, piece: str) -> int:
        """One of the random rows after the last word, so that equal spellings still meet."""
        known = len(self.row_of)
        return known + zlib.crc32(piece.encode()) % (len(self.vectors) - known)


@cache
def _model() -> _Model:
    return _Model()
