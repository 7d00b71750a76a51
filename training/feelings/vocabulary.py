"""Chooses the classifier's words and gives each its starting features."""

from collections import Counter
from importlib.resources import files
from pathlib import Path

import numpy as np
from corpus import Row, lexicon
from teacher import TEACHER, pieces, word_vectors
from vaderSentiment.vaderSentiment import SentimentIntensityAnalyzer

from soulkeep.nlp.feelings.tokens import LONGEST_HAN_WORD, MARKS, is_han, normalised, split

COMMON_CHINESE_WORDS = 20_000
CHINESE_ADJECTIVES_AND_IDIOMS = 7_000
NAMES_AND_NUMBERS = ("nr", "ns", "nt", "nz", "m")


def _is_han_word(word: str) -> bool:
    return 0 < len(word) <= LONGEST_HAN_WORD and all(map(is_han, word))


def _chinese_words() -> list[str]:
    entries = [line.split() for line in (files("jieba") / "dict.txt").read_text("utf-8").splitlines()]
    entries = [
        entry for entry in entries if _is_han_word(entry[0]) and not entry[2].startswith(NAMES_AND_NUMBERS)
    ]
    entries.sort(key=lambda entry: -int(entry[1]))
    describing = [word for word, _, tag in entries if tag in ("i", "a", "z", "an", "ad")]
    common = [word for word, _, _ in entries[:COMMON_CHINESE_WORDS]]
    words = common + describing[:CHINESE_ADJECTIVES_AND_IDIOMS] + list(filter(_is_han_word, pieces(TEACHER)))
    return [word for word in words if normalised(word) == word]


def known_valences() -> dict[str, float]:
    """From -1 to 1: VADER's ratings, then our own lists."""
    valences = {
        word: rating / 3 for word, rating in SentimentIntensityAnalyzer().lexicon.items() if word.isalpha()
    }
    return valences | {row.text: 0.8 if row.sentiment == "positive" else -0.8 for row in lexicon()}


def choose_words(rows: list[Row]) -> list[str]:
    counts: Counter[str] = Counter()
    for row in rows:
        for token in split(normalised(row.text)):
            parts = list(token) if is_han(token) else [token]
            counts.update(dict.fromkeys(parts, 2 if row.source in ("en", "zh") else 1))
    seen = [
        token
        for token, count in counts.items()
        if count >= 2 and token[0] != "@" and not token.isdigit()
        and (len(token) <= 3 or token.replace("'", "").isalpha())
    ]  # fmt: skip
    return [*MARKS, *sorted({*seen, *known_valences(), *_chinese_words()})]


def starting_features(words: list[str], cache: Path) -> np.ndarray:
    """The teacher's vector, centred within each language, then four columns about valence."""
    vectors = word_vectors(words, cache)
    chinese = np.array([is_han(word) for word in words])
    for language in (chinese, ~chinese):
        vectors[language] -= vectors[language].mean(0)
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    vectors[: len(MARKS)] = 0

    valences = known_valences()
    known = np.array([valences.get(word, 0) for word in words], np.float32)
    rated = ~chinese | (known != 0)
    ridge = np.linalg.solve(
        vectors[rated].T @ vectors[rated] + np.eye(vectors.shape[1]), vectors[rated].T @ known[rated]
    )
    guessed = vectors @ ridge
    borrowed = known.copy()
    unrated = np.flatnonzero(~rated)
    for batch in np.array_split(unrated, 40):
        likeness = vectors[batch] @ vectors[rated].T
        nearest = np.argpartition(-likeness, 6, axis=1)[:, :6]
        closeness = np.take_along_axis(likeness, nearest, axis=1)
        borrowed[batch] = (known[rated][nearest] * closeness).mean(1)
    extra = np.stack([np.maximum(borrowed, 0), np.maximum(-borrowed, 0), guessed, chinese * 0.2], axis=1)
    return np.hstack([vectors * 4, extra * 3]).astype(np.float32)
