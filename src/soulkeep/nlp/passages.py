"""A sentence with the turns before it, and its form as the encoder's input."""

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

from soulkeep.nlp.segment import ends_in_question_mark, estimated_tokens, sentences, simplified

if TYPE_CHECKING:
    from sentencepiece import SentencePieceProcessor

START, END = 1, 2
SENTENCE, OWN_TURN, OTHER_TURN = range(3)
_MOST_PIECES, _MOST_CONTEXT = 96, 26
_LONGEST_UNIT, _STRETCH = 70, 36  # estimated tokens
_BREAKS = (re.compile(r"(?<=[,;:，、：])|(?<= - )"), re.compile(r"(?<=\s)"), re.compile(""))


class Turn(NamedTuple):
    is_own: bool  # said by whoever says the sentence
    text: str

    @property
    def is_others_question(self) -> bool:
        return not self.is_own and ends_in_question_mark(self.text)


class Passage(NamedTuple):
    text: str
    context: tuple[Turn, ...] = ()  # oldest first


class Input(NamedTuple):
    pieces: list[int]
    roles: list[int]
    offsets: list[tuple[int, int]]  # of the sentence's pieces, which come just before the closing mark


def units(text: str) -> list[str]:
    """The sentences that hold a letter or digit, verbatim. One too long for the encoder is cut in parts."""
    return [
        part.strip() for whole in sentences(text) for part in _parts(whole) if any(map(str.isalnum, part))
    ]


def _parts(text: str, depth: int = 0) -> Iterator[str]:
    """Cut at commas if that is enough, else at spaces, else anywhere."""
    if estimated_tokens(text) <= _LONGEST_UNIT:
        yield text
        return
    for part in _joined(_BREAKS[depth].split(text), _LONGEST_UNIT * 2 // 3):
        yield from _parts(part, depth + 1)


def stretches(text: str) -> list[str]:
    """A few short sentences at a time."""
    spaced = [f"{unit} " if unit[-1].isascii() else unit for unit in units(text)]
    return [stretch.strip() for stretch in _joined(spaced, _STRETCH)]


def _joined(parts: list[str], most: int) -> list[str]:
    found = [""]
    for part in parts:
        if found[-1] and estimated_tokens(found[-1] + part) > most:
            found.append("")
        found[-1] += part
    return found if found[0] else []


def input_of(passage: Passage, tokenizer: "SentencePieceProcessor") -> Input:
    pieces, roles = list[int](), list[int]()
    for turn in reversed(passage.context):
        room = _MOST_CONTEXT - len(pieces)
        said = tokenizer.encode(encodable(turn.text))
        if pieces and len(said) >= room:
            break
        said = [*said[-room:], END]
        pieces[:0], roles[:0] = said, [OWN_TURN if turn.is_own else OTHER_TURN] * len(said)
    own = tokenizer.encode_as_offset_mapping(encodable(passage.text))
    ids = own["ids"][:_MOST_PIECES]
    roles = [SENTENCE, *roles, *[SENTENCE] * (len(ids) + 1)]
    return Input([START, *pieces, *ids, END], roles, own["offsets"][:_MOST_PIECES])


def encodable(text: str) -> str:
    """Simplified, with plain apostrophes and no lone surrogate. Every character keeps its place."""
    return text if text.isascii() else simplified(text.encode(errors="replace").decode()).replace("’", "'")
