"""Finding words in a text, whatever their case, accents or Chinese script."""

import re
from collections.abc import Callable, Iterator
from enum import IntEnum
from itertools import accumulate

from soulkeep.nlp.names import plain
from soulkeep.nlp.secrets import MASK, mask_secrets
from soulkeep.nlp.segment import HAN, has_chinese

_UNSPACED = re.compile(f"[{HAN}\u0e00-\u0eff\u3040-\u30ff\uac00-\ud7af]")
_LONG_ENOUGH_TO_DOUBT = 5  # "Quillfeathers" may be meant by "Quillfeather"; "annual" is not by "Ann"
_SURE_CHARACTERS = 3  # so many Chinese characters in a row are not there by chance
_AROUND = 12


class Match(IntEnum):
    NONE = 0
    DOUBTFUL = 1
    SURE = 2


def containing(needle: str) -> Callable[[str], Match]:
    # A pasted message is stored with its key masked. A bare key must not match every mask.
    masked = mask_secrets(needle)
    forms = {plain(needle), plain(masked if masked.replace(MASK, "").strip() else needle)} - {""}

    def match(text: str) -> Match:
        text = plain(text)
        found = (fit(text, *span) for form in forms for span in spans(text, form))
        return max(found, default=Match.NONE)

    return match


def spans(text: str, form: str) -> Iterator[tuple[int, int]]:
    start = text.find(form)
    while start >= 0:
        yield start, start + len(form)
        start = text.find(form, start + 1)


def fit(text: str, start: int, end: int, *, within_a_word: Match = Match.SURE) -> Match:
    """Whether the span is whole words. `within_a_word` is the answer for 北京 in 北京大学."""
    if _runs_on(text, start) or _runs_on(text, end):
        return Match.DOUBTFUL if end - start >= _LONG_ENOUGH_TO_DOUBT else Match.NONE
    if end - start >= _SURE_CHARACTERS or not has_chinese(text[start:end]):
        return Match.SURE
    import rjieba

    offset = max(0, start - _AROUND)
    # Without its guesses at unknown words, so that only a word of the dictionary can cut through the span.
    words = rjieba.cut(text[offset : end + _AROUND].encode(errors="replace").decode(), False)
    edges = set(accumulate(map(len, words), initial=offset))
    if start in edges and end in edges:
        return Match.SURE
    return within_a_word if end - start > 1 and start + 1 not in edges else Match.DOUBTFUL


def _runs_on(text: str, edge: int) -> bool:
    pair = text[edge - 1 : edge + 1] if edge else ""
    return len(pair) == 2 and (pair.isalpha() or pair.isdigit()) and not _UNSPACED.search(pair)
