"""The patterns and word lists in `words/*/persona_*.toml`, in every language at once."""

import re
import unicodedata
from collections.abc import Iterator
from functools import cache, lru_cache

from soulkeep import words
from soulkeep.nlp.patterns import expanded
from soulkeep.nlp.segment import has_chinese, simplified

QUOTED = re.compile(
    r"[“「『]([^”」』\n]{1,2000})[”」』]|\"([^\"\n]+)\"|`([^`\n]+)`"
    r"|(?<![A-Za-z])['‘](.{1,2000}?)['’](?![A-Za-z])"
)
_LATIN = re.compile("[A-Za-z]")
_EDGE = "(?:(?<![a-z])|(?![a-z]))"  # anywhere but inside a word


class Cue:
    """The expressions at `persona_<key>`, one a line, as one. They are written for `plain` text.

    Compiling takes far longer than matching, so a line is left out for text that lacks its script.
    """

    def __init__(self, key: str) -> None:
        self._key = key

    def search(self, text: str, start: int = 0) -> re.Match[str] | None:
        return self._for(text).search(text, start)

    def match(self, text: str) -> re.Match[str] | None:
        return self._for(text).match(text)

    def fullmatch(self, text: str) -> re.Match[str] | None:
        return self._for(text).fullmatch(text)

    def finditer(self, text: str) -> Iterator[re.Match[str]]:
        return self._for(text).finditer(text)

    def sub(self, replacement: str, text: str) -> str:
        return self._for(text).sub(replacement, text)

    def split(self, text: str) -> list[str]:
        return self._for(text).split(text)

    def _for(self, text: str) -> re.Pattern[str]:
        return _compiled(self._key, _scripts(text) or words.LANGUAGES)


cue = cache(Cue)


def each_cue(key: str, text: str) -> list[re.Pattern[str]]:
    """The lines at `persona_<key>` that could match this text, apart, so that each has its own groups."""
    return [re.compile(source) for source in _sources(key, _scripts(text))]


def _scripts(text: str) -> tuple[str, ...]:
    return ("en",) * bool(_LATIN.search(text)) + ("zh",) * has_chinese(text)


@cache
def _compiled(key: str, scripts: tuple[str, ...]) -> re.Pattern[str]:
    return re.compile("|".join(_sources(key, scripts)) or "(?!)")


@cache
def _sources(key: str, scripts: tuple[str, ...]) -> list[str]:
    topic = f"persona_{key.partition('.')[0]}"
    sources = []
    for language in words.LANGUAGES:
        lines = filter(None, words.entry(language, f"persona_{key}").splitlines())
        usable = [
            line
            for line in (expanded(line, topic, language) for line in lines)
            if language in scripts or language not in _scripts(re.sub(r"\\.", "", line))
        ]
        sources += [f"{_EDGE}(?:{line}){_EDGE}" if language == "en" else f"(?:{line})" for line in usable]
    return sources


def has(key: str, text: str) -> bool:
    return cue(key).search(plain(text)) is not None


def is_question(text: str) -> bool:
    return has("check.question", text) or has("cues.asks", text)


def listed(key: str) -> frozenset[str]:
    return words.word_set(f"persona_{key}")


@lru_cache(maxsize=4096)
def plain(text: str) -> str:
    """Lower case and Simplified, with plain punctuation and contractions written out."""
    text = visible(text).lower()
    for pattern, full in _contractions():
        text = pattern.sub(full, text)
    return text


def visible(text: str) -> str:
    """The text as it reads: full-width forms, invisible characters and odd spacing hide nothing."""
    if not text.isascii():
        text = unicodedata.normalize("NFKC", text.encode(errors="replace").decode())
        text = "".join(char for char in simplified(text) if unicodedata.category(char) != "Cf")
    return re.sub(r"[^\S\n]+", " ", text.replace("’", "'"))


@cache
def _contractions() -> list[tuple[re.Pattern[str], str]]:
    return [(re.compile(short), full) for short, full in words.in_all_languages("persona_cues.contractions")]


def quotations(text: str) -> list[str]:
    return [match[match.lastindex or 0].strip() for match in QUOTED.finditer(text)]


def holds_phrase(text: str, phrase: str) -> bool:
    """Whether the text has the phrase as whole words, whatever the punctuation between them."""
    parts = re.findall(r"\w+", plain(phrase))
    if not parts:
        return bool(phrase.strip()) and phrase.strip() in text
    return bool(re.search(rf"(?<![a-z]){r'[^a-z0-9]{0,3}'.join(parts)}s?(?![a-z])", plain(text)))
