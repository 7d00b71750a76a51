"""How text is spelt for the word index, and the word lists that recall reads."""

import re
from functools import cache

from soulkeep.nlp.segment import HAN, normal_form
from soulkeep.words import LANGUAGES, table, word_set

# The same as `recall_words` in the migration.
TOKENIZER = "porter unicode61 remove_diacritics 2 categories 'L* N* M* So'"

# Scripts without spaces (Chinese, kana, Thai) and emoji are indexed a character at a time and searched as
# phrases. That finds a word wherever it stands, however a segmenter would have cut its sentence.
UNSPACED = f"{HAN}\u3040-\u30ff\u0e00-\u0e7f"
_SYMBOLS = "\u00a9\u00ae\u00b0\u2190-\u2bff\ufffd\U0001f000-\U0001faff"
_LONE = re.compile(f"[{UNSPACED}{_SYMBOLS}]+")


def normal(text: str) -> str:
    """Simplified, with full-width letters as plain ones."""
    if text.isascii():
        return text
    return normal_form(text.encode(errors="replace").decode()).replace("\ufe0f", "")


def spaced(text: str) -> str:
    return text if text.isascii() else _LONE.sub(lambda run: f" {' '.join(run[0])} ", normal(text))


def phrase(words: str) -> str:
    """An FTS5 string, in which nothing is syntax."""
    return '"' + spaced(words).replace('"', " ").replace("\0", " ") + '"'


def wording(name: str) -> str:
    return "|".join(table(language, "recall_words")[name] for language in LANGUAGES)


@cache
def pattern(name: str) -> re.Pattern[str]:
    """A pattern of `recall_words`, in every language, for lower-case text."""
    return re.compile(wording(name))


def stop_words() -> frozenset[str]:
    return word_set("recall_words.stop")


@cache
def answering_words() -> dict[str, list[str]]:
    """For a word that names a kind of thing ("pets"), the words that people use for such things."""
    found: dict[str, list[str]] = {}
    for language in LANGUAGES:
        for line in table(language, "recall_topics")["topics"]:
            asking, answering = line.split(":")
            for word in asking.split():
                found.setdefault(word, []).extend(answering.split())
    return found


@cache
def irregular_forms() -> dict[str, list[str]]:
    groups = [line.split() for language in LANGUAGES for line in table(language, "recall_words")["forms"]]
    return {word: group for group in groups for word in group}
