"""Reading a query: its words and their relatives, its dates, and whom it asks about."""

import re
from dataclasses import dataclass
from datetime import date
from itertools import pairwise
from os.path import commonprefix

import numpy as np

from soulkeep.nlp import embeddings
from soulkeep.nlp.dates import DateRange, find_dates
from soulkeep.nlp.embeddings import Vectors
from soulkeep.nlp.segment import EMOJI, has_chinese, tokens
from soulkeep.recall import lexicon

LONGEST_QUERY = 2000  # characters
MOST_TERMS = 16
MOST_RELATIVES = 16
LEAST_COSINE = 0.45
# What a word is worth when it only names a date or a speaker, which are scored in their own way.
ASIDE = 0.2
ANSWERING = 0.85  # the share of "pets" that "puppy" counts for


@dataclass(frozen=True)
class Term:
    word: str
    forms: list[str]  # any of these is the word itself
    relatives: list[tuple[str, float]]  # words that count for a share of it
    importance: float  # about 1 for a word that tells much
    aside: bool


@dataclass(frozen=True)
class Query:
    terms: list[Term]
    pairs: list[str]  # neighbouring words, which count again when they are found side by side
    vector: Vectors
    dates: list[DateRange]
    asks_when: bool


def read_query(text: str, today: date, names: frozenset[str] = frozenset()) -> Query:
    """`text` has been through `clean`. `names` are the speakers that it names, in lower case."""
    dates = find_dates(text, today)
    aside = {word for phrase in (*(found.phrase for found in dates), *names) for word in _words(phrase)}
    for name in sorted(names, key=len, reverse=True):
        if has_chinese(name):
            text = text.replace(name, f" {name} ")  # or the segmenter may join it to the next word
    everything, stop = _words(text), lexicon.stop_words()
    words = list(dict.fromkeys(word for word in everything if word not in stop))
    pairs = [f"{a} {b}" for a, b in pairwise(everything) if not {a, b} & (stop | aside)]
    if not words:
        words, pairs = list(dict.fromkeys(everything)), [" ".join(everything[:MOST_TERMS])]
    if aside.issuperset(words) and not dates:
        aside = set()  # a name alone is a search for that name

    vectors = embeddings.sums(words)
    lengths = np.linalg.norm(vectors, axis=1) + 1e-6
    importance = np.minimum(lengths, 1.2) * [ASIDE if word in aside else 1 for word in words]
    kept = np.argsort(-importance, kind="stable")[:MOST_TERMS]
    nearest = embeddings.nearest_words(vectors[kept] / lengths[kept, None], 3 * MOST_RELATIVES, LEAST_COSINE)
    terms = []
    for row, near in zip(kept, nearest, strict=True):
        word = words[row]
        relatives = [] if word in aside or word.isdigit() else _relatives(word, near)
        if answering := [] if word in aside else _answering(word, text):
            shares = dict(relatives)
            relatives = list((shares | {w: max(ANSWERING, shares.get(w, 0)) for w in answering}).items())
        forms = lexicon.irregular_forms().get(word, [word])
        terms.append(Term(word, forms, relatives, float(importance[row]), word in aside))
    topic = " ".join(word for word in everything if word not in aside)
    asks_when = bool(lexicon.pattern("asks_when").search(text.lower()))
    return Query(terms, pairs[:MOST_TERMS], embeddings.embed([topic])[0], dates, asks_when)


def clean(text: str) -> str:
    return lexicon.normal(text[:LONGEST_QUERY])


def _words(text: str) -> list[str]:
    return [re.sub("'s$", "", word) for word in tokens(text)] + EMOJI.findall(text)


def _relatives(word: str, near: list[tuple[str, float]]) -> list[tuple[str, float]]:
    """Words of like meaning, and the parts of a Chinese word, each with the share that it counts for."""
    stop = lexicon.stop_words()
    found = [
        (other, (cosine - LEAST_COSINE / 2) / (1 - LEAST_COSINE / 2))
        for other, cosine in near
        if other != word and other not in stop and not _only_looks_alike(word, other)
    ]
    # Each script has its own allowance, so that translations do not crowd out synonyms.
    chosen = [item for item in found if item[0].isascii() == word.isascii()][:MOST_RELATIVES]
    chosen += [item for item in found if item[0].isascii() != word.isascii()][: MOST_RELATIVES // 4]
    if has_chinese(word) and 1 < len(word) <= 6:
        parts = [word[at : at + size] for size in (2, 1) for at in range(len(word) - size + 1)]
        chosen += [(part, 0.8 * len(part) / len(word)) for part in parts if part != word and part not in stop]
    return chosen


def _answering(word: str, text: str) -> list[str]:
    """The words that would answer a question about `word`."""
    topics = lexicon.answering_words()
    asked = [word]
    if has_chinese(word):
        # The segmenter may cut a topic in two, or join it to another word.
        asked += [t for t in topics if len(t) > 1 and t in text and (word in t or t in word)]
    return list(dict.fromkeys(other for topic in asked for other in topics.get(topic, ()) if other != word))


def _only_looks_alike(word: str, other: str) -> bool:
    """The teacher spelt rare words from pieces, so that "dumpling" lies near "dump" and "dumpster"."""
    shared = len(commonprefix([word, other]))  # noqa: RUF071
    return word.isascii() and 3 <= shared <= 4 and max(len(word), len(other)) > shared + 1
