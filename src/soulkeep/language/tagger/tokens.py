"""A text as the tagger sees it: English words and Chinese characters, each with what is known of it."""

import re
import zlib
from collections import defaultdict
from functools import cache
from typing import NamedTuple

from soulkeep.language.patterns import word_list
from soulkeep.language.segment import HAN, folded, has_chinese
from soulkeep.language.word_kinds import kinds_of

SLOTS = 1 << 14  # for hashed features
GATE_SLOTS = 1 << 17

_TOKEN = re.compile(rf"[{HAN}]+|\d+|[^\W\d_{HAN}]+(?:'[a-z]+|\+\+|#)?|\S")
_GATE_PIECE = re.compile(rb"[a-z']+|\d|[\xe4-\xe9]..|[,:?]")  # three bytes are one Chinese character
_LISTS = {
    "en": "tools given_names languages fields relations workplaces at_hand diets jobs pastimes foods animals",
    "zh": "regions companies apps relations pastimes foods animals",
}


class Token(NamedTuple):
    text: str  # folded
    word: str  # the Chinese word that a character is part of; otherwise the text again
    shape: str  # letter case, or the character's place in its word and the word's part of speech

    @property
    def is_inside_word(self) -> bool:
        return self.shape.startswith("I ")


def tokens_in(text: str) -> tuple[list[Token], list[tuple[int, int]]]:
    """The tokens, and where each stands."""
    found: list[Token] = []
    spans: list[tuple[int, int]] = []
    for match in _TOKEN.finditer(folded(text)):
        piece, (start, end) = match[0], match.span()
        if has_chinese(piece):
            found += _characters(piece)
            spans += ((place, place + 1) for place in range(start, end))
        else:
            written = text[start:end]
            shape = "" if written == piece else "upper" if written[1:].isupper() else "capital"
            found.append(Token(piece, piece, shape))
            spans.append((start, end))
    return found, spans


def _characters(run: str) -> list[Token]:
    import rjieba

    return [
        Token(character, word, f"{'S' if len(word) == 1 else 'I' if place else 'B'} {part[:2]}")
        for word, part in rjieba.tag(run)
        for place, character in enumerate(word)
    ]


def feature_slots(token: Token) -> list[int]:
    """The token's own slot and its word's come first, so that training can hide them."""
    text, word, shape = token
    features = [f"text {text}", f"word {word}", *(f"shape {part}" for part in shape.split())]
    features += (f"kind {kind.name}" for kind in kinds_of(word))
    features += _lists_holding().get(word, ())
    if word.isdigit():
        features.append(f"digits {min(len(word), 5)}")
    elif len(word) > 3 and not has_chinese(word):
        features += (f"ending {word[-size:]}" for size in (1, 3))
    return [zlib.crc32(feature.encode(errors="replace")) % SLOTS for feature in features]


@cache
def _lists_holding() -> dict[str, list[str]]:
    found = defaultdict(list)
    for language, names in _LISTS.items():
        for name in names.split():
            for word in word_list(f"lexicon.{name}", language):
                found[word].append(name)
    return dict(found)


def gate_slots(text: str) -> list[int]:
    """Words and pairs, for the linear model that spares the tagger most texts."""
    pieces = _GATE_PIECE.findall(folded(text).encode(errors="replace"))
    singles = list(map(zlib.crc32, pieces))
    return [number % GATE_SLOTS for number in (*singles, *map(zlib.crc32, pieces[1:], singles))]
