"""Splitting text into sentences and words, in English, Chinese, or both at once."""

import re
import unicodedata
from collections.abc import Callable
from functools import cache

HAN = "\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff"

_HAN = re.compile(f"[{HAN}]")
_LATIN_WORD = re.compile("[A-Za-z]+")
_WORD = re.compile(rf"[{HAN}]+|[^\W_{HAN}]+(?:'[a-z]+)?")
_SENTENCE_END = re.compile(
    r"(?<=[.!?…])\s+|(?<=[.!?][\"”])\s+(?=[A-Z])|(?<=[。！？；])(?![。！？；”」』）])|\n+"
)
_ABBREVIATION = re.compile(r"(?:\b(?:mr|mrs|ms|dr|st|mt|prof|vs|etc)|\.[a-z])\.$", re.IGNORECASE)
EMOJI = re.compile(
    "[\U0001f1e6-\U0001f1ff]{2}|"
    "[\U0001f300-\U0001faff\u2600-\u27bf\u2b50\u2b55][\ufe0f\U0001f3fb-\U0001f3ff]?"
    "(?:\u200d[\U0001f300-\U0001faff\u2600-\u27bf]\ufe0f?)*"
)


def has_chinese(text: str) -> bool:
    return not text.isascii() and _HAN.search(text) is not None


def language_of(text: str) -> str:
    """`zh` if the text is mostly Chinese, else `en`. An English word weighs about one character."""
    if not has_chinese(text):
        return "en"
    sample = text[:2000]
    return "zh" if len(_HAN.findall(sample)) >= len(_LATIN_WORD.findall(sample)) else "en"


@cache
def _to_simplified() -> Callable[[str], str]:
    from opencc import OpenCC

    convert: Callable[[str], str] = OpenCC("t2s").convert
    return convert


def simplified(text: str) -> str:
    """Traditional characters as Simplified. The length is kept, so spans still fit the original."""
    if not has_chinese(text):
        return text
    try:
        converted = _to_simplified()(text)
    except (TypeError, UnicodeError):  # a lone surrogate
        return text
    return converted if len(converted) == len(text) else text


def normal_form(text: str) -> str:
    """Simplified, with full-width letters as plain ones. Unlike in `folded`, the length may change."""
    return simplified(unicodedata.normalize("NFKC", text))


def tokens(text: str) -> list[str]:
    """Lower-case words without punctuation. Chinese is segmented, and given as Simplified."""
    lowered = text.lower()
    if lowered.isascii():
        return _WORD.findall(lowered)
    found: list[str] = []
    for run in _WORD.findall(simplified(lowered).replace("’", "'")):
        if _HAN.match(run):
            import rjieba

            found.extend(rjieba.cut(run))
        else:
            found.append(run)
    return found


def sentences(text: str) -> list[str]:
    """Verbatim sentences, with their closing punctuation."""
    found: list[str] = []
    for piece in _SENTENCE_END.split(text):
        piece = piece.strip()
        if found and found[-1][-1] == "." and _ABBREVIATION.search(found[-1][-8:]) and len(found[-1]) < 500:
            found[-1] = f"{found[-1]} {piece}".strip()
        elif piece:
            found.append(piece)
    return found


def folded(text: str) -> str:
    """Lower case and Simplified, with plain apostrophes and every character left in its place."""
    lowered = text.lower()
    if len(lowered) != len(text):
        lowered = "".join(character.lower()[0] for character in text)
    return lowered if lowered.isascii() else simplified(lowered).replace("’", "'")


def ends_in_question_mark(text: str) -> bool:
    return text.endswith(("?", "？"))


def estimated_tokens(text: str) -> int:
    """Roughly what a model would count: a token for four Latin characters, or for one of any other script."""
    wide = (len(text.encode(errors="replace")) - len(text)) // 2
    return wide + (len(text) - wide + 3) // 4
