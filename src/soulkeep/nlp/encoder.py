"""The pretrained multilingual encoder: what a sentence tells of its speaker, and what it means."""

import re
from collections.abc import Sequence
from functools import lru_cache
from itertools import accumulate
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from soulkeep.nlp.annotation import Annotation, Value
from soulkeep.nlp.labels import FLAGS, KINDS, QUESTIONS, TENSES, VALUES
from soulkeep.nlp.passages import Input, Passage, input_of, stretches
from soulkeep.nlp.runtime import on_all_cores, session, tokenizer
from soulkeep.nlp.segment import normal_form

Floats = NDArray[np.float32]
_HEADS = {"kinds": KINDS, "flags": FLAGS, **QUESTIONS}
_CLAUSE_END = re.compile(r"[,;:!?]\s|\.\.|(?<=\s)-\s|[，；：。！？…—]")
_LETTER = r"[^\W_\u2e80-\U0010ffff]"
_INSIDE_A_WORD = re.compile(rf"(?<={_LETTER})-?{_LETTER}|(?<={_LETTER}-){_LETTER}")
_LISTED = ("family", "relation", "person", "pet", "pet_name")  # also with nothing between: 老婆孩子
_SHARP, _SHARPER = 3.5, 9  # steps in log-odds from one word to the next


class _Output(NamedTuple):
    of_pieces: Floats  # the sentence's own pieces
    of_sentence: dict[str, Floats]
    meaning: Floats
    seen: Input


class _Word(NamedTuple):
    start: int
    end: int
    pieces: list[int]


def annotate(passages: Sequence[Passage]) -> list[Annotation]:
    return on_all_cores(_annotation, passages)


def embed(texts: Sequence[str]) -> Floats:
    """One unit vector for the start of each text. Slower than `embeddings.embed`, but word order counts."""
    return np.array(on_all_cores(lambda text: _run(Passage(text)).meaning, texts), np.float32)


def chances(question: str, text: str) -> dict[str, float]:
    """For one of `QUESTIONS` or "flags", each answer's highest chance in any stretch of the text."""
    odds = _sigmoid if question == "flags" else _softmax
    found = [odds(scores[question]) for scores in _scores(normal_form(text))] or [
        np.zeros(len(_HEADS[question]), np.float32)
    ]
    return dict(zip(_HEADS[question], np.max(found, axis=0).tolist(), strict=True))


@lru_cache(maxsize=512)
def _scores(text: str) -> list[dict[str, Floats]]:
    return on_all_cores(lambda stretch: _run(Passage(stretch)).of_sentence, stretches(text))


def _run(passage: Passage) -> _Output:
    # Always alone: a batch shares its rounding, so an answer would depend on what else was being read.
    seen = input_of(passage, tokenizer("encoder"))
    of_pieces, scores, meaning = session("encoder").run(
        None, {"pieces": [seen.pieces], "roles": [seen.roles]}
    )
    heads = np.split(scores[0], list(accumulate(map(len, _HEADS.values()))))
    own = of_pieces[0, len(seen.pieces) - 1 - len(seen.offsets) : -1]
    return _Output(own, dict(zip(_HEADS, heads, strict=False)), meaning[0], seen)


def _annotation(passage: Passage) -> Annotation:
    output = _run(passage)
    kinds, flags = _softmax(output.of_sentence["kinds"]), _sigmoid(output.of_sentence["flags"])
    words = _words(passage.text, output.seen.offsets)
    return Annotation(
        _values(passage.text, words, output.of_pieces[:, :-2]),
        KINDS[1 + kinds[1:].argmax()],
        round(1 - float(kinds[0]), 2),
        round(float(kinds[1:].max()), 2),
        {flag: round(odds, 3) for flag, odds in zip(FLAGS, flags.tolist(), strict=True) if odds >= 0.002},
        _claim(passage.text, words, output.of_pieces[:, -1] - output.of_pieces[:, -2]),
    )


def _claim(text: str, words: list[_Word], log_odds: Floats) -> tuple[int, int]:
    """The likeliest unbroken run of words. A cut inside a clause can turn its sense, so it has to be sure."""
    odds = [float(log_odds[word.pieces].mean()) for word in words]
    sums = [0, *accumulate(odds)]

    ends = [at for at, word in enumerate(words, 1) if _CLAUSE_END.match(text, word.end - 1)]
    rises = [at for at in range(1, len(words)) if odds[at] - odds[at - 1] > _SHARP]
    falls = [at for at in range(1, len(words)) if odds[at - 1] - odds[at] > _SHARPER]
    firsts, lasts = [0, *ends, *rises], [*ends, *falls, len(words)]
    runs = [(sums[last] - sums[first], first, last) for first in firsts for last in lasts if first < last]
    if not runs:
        return 0, 0
    _, first, last = max(runs)
    return words[first].start, words[last - 1].end


def _values(text: str, words: list[_Word], scores: Floats) -> list[Value]:
    labels, tenses, opens = map(_softmax, np.split(scores, [len(VALUES), -2], axis=1))
    if not len(labels) or labels[:, 0].min() >= 0.5:
        return []

    def goes_on(last: _Word, word: _Word) -> bool:
        """Two values of one label have a word or a comma between them, or in Chinese at least a space."""
        one, other = (labels[part.pieces].mean(0).argmax() for part in (last, word))
        gaps = (" ", "") if text[word.start].isascii() else () if VALUES[one] in _LISTED else ("",)
        return bool(one == other) and text[last.end : word.start] in gaps

    runs: list[list[_Word]] = []
    was_in = False
    for word in words:
        is_in = labels[word.pieces, 0].mean() < 0.5
        if is_in and was_in and (opens[word.pieces[0], 1] < 0.5 or goes_on(runs[-1][-1], word)):
            runs[-1].append(word)
        elif is_in:
            runs.append([word])
        was_in = is_in
    found = []
    for run in runs:
        pieces = [piece for word in run for piece in word.pieces]
        odds, tense = labels[pieces].mean(0), TENSES[tenses[pieces].mean(0).argmax()]
        label = 1 + int(odds[1:].argmax())
        chances = (round(float(chance), 2) for chance in (1 - odds[0], odds[label] / (1 - odds[0])))
        found.append(Value(VALUES[label], run[0].start, run[-1].end, tense, *chances))
    return found


def _words(text: str, offsets: list[tuple[int, int]]) -> list[_Word]:
    """Pieces put together so that no value starts or ends inside a word of a spaced script."""
    words: list[_Word] = []
    for piece, (start, end) in enumerate(offsets):
        start = end - len(text[start:end].lstrip())
        if start == end:
            continue
        if words and _INSIDE_A_WORD.match(text, start):
            words[-1] = _Word(words[-1].start, end, [*words[-1].pieces, piece])
        else:
            words.append(_Word(start, end, [piece]))
    return words


def _softmax(scores: Floats) -> Floats:
    odds: Floats = np.exp(scores - scores.max(-1, keepdims=True))
    return odds / odds.sum(-1, keepdims=True)  # type: ignore[no-any-return]


def _sigmoid(scores: Floats) -> Floats:
    return (0.5 + 0.5 * np.tanh(scores / 2)).astype(np.float32)
