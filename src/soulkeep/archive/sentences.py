"""Stored messages as sentences. The cheap pass guesses at all of them, and the encoder reads a few."""

import json
import math
import zlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import TYPE_CHECKING

from soulkeep.nlp.annotation import NOTHING, Annotation, Value
from soulkeep.nlp.code_talk import is_code_talk
from soulkeep.nlp.labels import PRIVATE
from soulkeep.nlp.own_words import is_first_person
from soulkeep.nlp.passages import Passage, Turn, units
from soulkeep.nlp.segment import ends_in_question_mark
from soulkeep.store import Store, annotations
from soulkeep.store.messages import ASSISTANT, Message

if TYPE_CHECKING:
    from soulkeep.nlp.prefilter import Guess

MODEL_VERSION = 2  # raise it with new weights, and every home is read again
BATCH = 1000  # messages; other writers wait while a batch is read
_SAY_OF_THE_GUESS = 0.4
_LEAST = 0.005  # chances are stored to two places
_CONTEXT = 2  # sentences
TURNS = 4  # earlier messages that bear on one
_HEAD = 400  # characters of a message that show its subject
_TAIL = 600  # characters of an earlier message that are searched for context

_Context = tuple[tuple[Turn, int], ...]  # each turn with its message's number


@dataclass(slots=True)
class Sentence:
    message: int
    passage: Passage
    context_messages: tuple[int, ...]  # one for each turn of the passage's context
    is_own: bool  # not in code, a quotation or pasted text, as far as its layout shows
    guess: "Guess"
    found: Annotation = NOTHING
    in_code_talk: bool = False
    between_people: bool = False  # full of errands, whereabouts and other people's names

    @property
    def text(self) -> str:
        return self.passage.text

    @property
    def is_noisy(self) -> bool:
        """Said where much that looks like a fact is none."""
        return self.between_people or self.in_code_talk

    @property
    def claim(self) -> str:
        """The words that tell of its speaker, less any lead-in, request or question."""
        return " ".join(self.text[slice(*self.found.claim)].split()).strip(",;:，；：、 ")

    @property
    def worth(self) -> float:
        """The chance that it tells something of its speaker."""
        return _pooled(self.found.worth, self.guess.fact)

    @property
    def privacy(self) -> float:
        """The chance that it discloses something."""
        return _pooled(1 - math.prod(1 - self.found.flag(flag) for flag in PRIVATE), self.guess.private)


def _pooled(chance: float, guess: float) -> float:
    """The two models err in different places, so the cheap pass keeps a small say."""
    weight = math.exp(_SAY_OF_THE_GUESS * min(guess, 4))
    return round(chance * weight / (chance * weight + 1 - chance), 3)


def pooled_worth(one: Sentence, other: Sentence) -> float:
    """The worth of two readings of the same words: the mean of their log-odds, and the cheap pass's say."""
    yes = math.prod(max(reading.found.worth, _LEAST) for reading in (one, other)) ** 0.5
    no = math.prod(max(1 - reading.found.worth, _LEAST) for reading in (one, other)) ** 0.5
    return _pooled(yes / (yes + no), min(one.guess.fact, other.guess.fact, 2))


def sentences_of(batch: Sequence[Message], before: dict[int, list[Message]]) -> dict[int, list[Sentence]]:
    """Each message's sentences, its own words first. `before` holds the `TURNS` before each."""
    split = _split([(m.number, m.text, m.own_text, _context(m, before[m.number])) for m in batch])
    windows = [" ".join(turn.text[:_HEAD] for turn in (*before[m.number], m)) for m in batch]
    for message, is_about_code in zip(batch, is_code_talk(windows), strict=True):
        for sentence in split[message.number]:
            sentence.in_code_talk = is_about_code
    return split


def sentences_in(texts: Sequence[str]) -> list[list[Sentence]]:
    """The same for texts that are not stored messages."""
    return list(_split([(place, text, text, ()) for place, text in enumerate(texts)]).values())


def read_alone(text: str) -> Sentence:
    """A text annotated in one piece, with no context."""
    from soulkeep.nlp.prefilter import guesses

    sentence = Sentence(0, Passage(text), (), True, guesses([Passage(text)])[0])
    annotate([sentence])
    return sentence


def annotate(sentences: Iterable[Sentence], db: Store | None = None) -> None:
    """Fill in `found`. With a store, no sentence is read by the encoder twice."""
    keyed = [((sentence.message, _checksum(sentence.passage)), sentence) for sentence in sentences]
    known = annotations.stored(db, {number for (number, _), _ in keyed}) if db else {}
    if unread := {key: sentence.passage for key, sentence in keyed if key not in known}:
        from soulkeep.nlp import encoder

        passages = list(dict.fromkeys(unread.values()))
        found = dict(zip(passages, encoder.annotate(passages), strict=True))
        fresh = {key: json.dumps(found[passage], separators=(",", ":")) for key, passage in unread.items()}
        known |= fresh
        if db:
            annotations.add(db, fresh)
    for key, sentence in keyed:
        values, *rest = json.loads(known[key])
        sentence.found = Annotation([Value(*value) for value in values], *rest)


def _split(texts: Sequence[tuple[int, str, str, _Context]]) -> dict[int, list[Sentence]]:
    from soulkeep.nlp.prefilter import guesses

    rows: list[tuple[int, Passage, tuple[int, ...], bool]] = []
    for number, text, own_text, context in texts:
        own = units(own_text)
        for unit in own:
            bearing = _bearing_on(unit, number, context)
            turns, numbers = zip(*bearing, strict=True) if bearing else ((), ())
            rows.append((number, Passage(unit, turns), numbers, True))
            context = (*context, (Turn(True, unit), number))[-_CONTEXT:]
        if text != own_text:
            rows += [(number, Passage(unit), (), False) for unit in sorted(set(units(text)) - set(own))]
    found: dict[int, list[Sentence]] = {number: [] for number, *_ in texts}
    for row, guess in zip(rows, guesses([passage for _, passage, _, _ in rows]), strict=True):
        found[row[0]].append(Sentence(*row, guess))
    return found


def _bearing_on(unit: str, number: int, context: _Context) -> _Context:
    """A sentence with its own "I" needs no earlier message, and can be misread for one, unless it answers."""
    if is_first_person(unit) and not any(turn.is_others_question for turn, _ in context):
        return tuple(pair for pair in context if pair[1] == number)
    return context


def _context(message: Message, earlier: list[Message]) -> _Context:
    """The last sentences before a message. Of someone else's turn, a question counts most."""
    turns: list[tuple[Turn, int]] = []
    for turn in reversed(earlier):
        is_own, said = turn.speaker == message.speaker, _last_units(turn.own_text[-_TAIL:])
        if not is_own:
            asked = [unit for unit in said if ends_in_question_mark(unit)]
            said = asked[-1:] or ([] if turn.speaker == ASSISTANT else said[-1:])
        turns[:0] = [(Turn(is_own, unit), turn.number) for unit in said[-_CONTEXT:]]
        if len(turns) >= _CONTEXT or not said:
            break
    return tuple(turns[-_CONTEXT:])


@lru_cache(maxsize=16)
def _last_units(text: str) -> list[str]:
    return units(text)[-3:]


def _checksum(passage: Passage) -> int:
    return zlib.crc32(json.dumps([MODEL_VERSION, passage]).encode())
