"""Texts and people's names, with case, accents, spacing and Chinese script set aside."""

import hashlib
import re
import unicodedata

from soulkeep.nlp.segment import HAN, simplified

BLANK = "…"
_ACCENTS = re.compile("[\u0300-\u036f\u00ad\u200b-\u200f\u202a-\u202e\u2060-\u2069\ufe0f]")
_STROKED = str.maketrans("øØłŁđĐı’", "oOlLdDi'")
_NAME_WORD = re.compile(rf"[{HAN}]+|[^\W_{HAN}]+(?:'[^\W_]+)?")
_THREE_CHARACTERS = re.compile(f"[{HAN}]{{3}}")


def unaccented(text: str) -> str:
    """Its capitals stay."""
    if not text.isascii():
        bare = _ACCENTS.sub("", unicodedata.normalize("NFKD", text)).translate(_STROKED)
        text = simplified(unicodedata.normalize("NFC", bare))
    return " ".join(text.split())


def plain(text: str) -> str:
    return unaccented(text).casefold()


def name_words(name: str) -> tuple[str, ...]:
    """Without the emoji and punctuation of a contact's name. 王小明 is a family name and a given name."""
    words = _NAME_WORD.findall(plain(name)) or [plain(name)]
    return tuple(
        part
        for word in words
        for part in ((word[0], word[1:]) if _THREE_CHARACTERS.fullmatch(word) else (word,))
    )


def pseudonym(name: str) -> str:
    """What stands for a name that was forgotten. The name still finds it."""
    if re.fullmatch(f"{BLANK}[0-9a-f]{{6}}", name):
        return name
    return (
        BLANK
        + hashlib.blake2b(" ".join(name_words(name)).encode(errors="replace"), digest_size=3).hexdigest()
    )
