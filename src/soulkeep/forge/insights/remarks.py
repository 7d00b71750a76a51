"""The messages that may be corrections, cut down to the part that corrects."""

from collections.abc import Sequence
from typing import NamedTuple

from soulkeep.forge.history import Said
from soulkeep.forge.reading import stances, terms
from soulkeep.forge.reading.messages import correction_chances, remarks
from soulkeep.language.segment import folded

_POSSIBLE, _VERY_PLAIN = 0.06, 0.9
_MOST_REMARKS = 1500
_MOST_WORDS = 8
_ORDERING = ("against", "against_after", "lasting", "insisting", "omission")
_ORDERING_SHARE, _MOST_CHECKED = 0.33, 30
_LONG = 120  # characters; a longer message must be a very plain correction to count at all


class Remark(NamedTuple):
    said: Said
    text: str
    chance: float
    leanings: dict[str, int]


def remarks_in(history: Sequence[Said]) -> list[Remark]:
    possible = [
        said
        for said in history
        if said.correction >= (_VERY_PLAIN if len(said.text) > _LONG else _POSSIBLE)
        and said.stances.isdisjoint(("reversing", "decisive", "once"))
        and not _is_a_chore(said.text)
    ][-_MOST_REMARKS:]
    parts = [remarks(said.text) for said in possible]
    several = sorted({part for found in parts if len(found) > 1 for part in found})
    chances = dict(zip(several, correction_chances(several), strict=True))
    found = []
    for said, of_message in zip(possible, parts, strict=True):
        # "Not npm. Use pnpm." is one remark.
        text = " ".join(part for part in of_message if chances.get(part, 1) >= said.correction / 2)
        if not terms.subject_words(text) or len(said.text) < _LONG / 2:
            text = " ".join(of_message)
        leanings = terms.leanings(text)
        if _bears("omission", text):
            leanings = dict.fromkeys(leanings, 1)
        if 0 < len(leanings) <= _MOST_WORDS and not _bears("steering", text):
            found.append(Remark(said, text, said.correction, leanings))
    return found


def sound_like_orders(texts: Sequence[str]) -> bool:
    """Whether enough of them object or insist in so many words. The network misjudges unfamiliar dialects."""
    plain = sum(
        any(_bears(cue, text) for cue in _ORDERING) or bool(stances.find(text, is_line=False))
        for text in texts[-_MOST_CHECKED:]
    )
    return plain >= _ORDERING_SHARE * len(texts[-_MOST_CHECKED:])


def _is_a_chore(text: str) -> bool:
    return _bears("chore", text) and not _bears("for_good", text)


def _bears(cue: str, text: str) -> bool:
    return bool(terms.cue(cue, terms.language_of_cues(text)).search(folded(text)))
