"""Turns a message into rows of the classifier's vocabulary. Training reads text the same way."""

import re
from collections.abc import Sequence

from soulkeep.nlp.segment import normal_form

MARKS = ("<start>", "<unknown>", "<code>", "<number>", "<name>")
START, UNKNOWN, CODE, NUMBER, NAME = range(len(MARKS))

# Feeling shows at the ends of a long message, and the cut keeps the cost of one bounded.
MOST_TOKENS = 120
MOST_CHARACTERS = 1200
LONGEST_HAN_WORD = 4

_HAN = "\u4e00-\u9fff"
_TOKEN = re.compile(
    rf"""[a-z]+(?:'[a-z]+)?(?=[ ,!?]|$)  # most tokens; tried first for speed
    |[{_HAN}]+
    |```.*?```|`[^`\n]+`|https?://[!-~]+|@[\w-]+|\[name\]
    |(?<![a-z0-9])(?:[:;=]['-]?[()dp/|]|<3|\^_*\^|t_t|-_-|\+1)(?![a-z0-9/])
    |[a-z][a-z0-9]*(?:_+[a-z0-9]+)+|[a-z]+\.[a-z]{{1,4}}\b(?<!\.i)
    |[a-z]+(?:'[a-z]+)?|\d+|\.{{2,}}|[^\W\d_{_HAN}a-z]+
    |[^\s\ufe0f\u200d\U0001f3fb-\U0001f3ff]""",
    re.VERBOSE | re.DOTALL,
)
_STRETCHED = re.compile(r"(.)\1{2,}")
_PLAIN_PUNCTUATION = str.maketrans("’‘“”「」。、", '\'\'"""".,')
_ENDINGS = ("'s", "s", "es", "ed", "d", "ing", "ly")


def normalised(text: str) -> str:
    if len(text) > MOST_CHARACTERS:
        text = f"{text[: MOST_CHARACTERS // 2]} {text[-MOST_CHARACTERS // 2 :]}"
    if not text.isascii():
        text = normal_form(text).translate(_PLAIN_PUNCTUATION)
    return text.lower()


def split(text: str) -> list[str]:
    """Words, symbols and unbroken runs of Chinese, from normalised text."""
    return _TOKEN.findall(text)


def is_han(token: str) -> bool:
    return "\u4e00" <= token[0] <= "\u9fff"


class Vocabulary:
    def __init__(self, words: Sequence[str]) -> None:
        self.words = words
        self._rows = {word: row for row, word in enumerate(words)}

    def rows(self, text: str) -> list[int]:
        """The rows for normalised text; never empty."""
        rows = [START]
        find = self._rows.get
        for token in split(text):
            if row := find(token):
                rows.append(row)
            elif is_han(token):
                self._add_longest_matches(token, rows)
            else:
                rows.append(self._nearest(token))
        if len(rows) > MOST_TOKENS:
            del rows[MOST_TOKENS // 2 : -MOST_TOKENS // 2]
        return rows

    def _add_longest_matches(self, run: str, rows: list[int]) -> None:
        find = self._rows.get
        start = 0
        while start < len(run):
            end = min(start + LONGEST_HAN_WORD, len(run))
            while not (row := find(run[start:end])) and end > start + 1:
                end -= 1
            rows.append(row or UNKNOWN)
            start = end

    def _nearest(self, token: str) -> int:
        if token.isdigit():
            return NUMBER
        if token[0] in "@[":
            return NAME
        if token.startswith(".."):
            return self._rows.get("...", UNKNOWN)
        if not token.replace("'", "").isalpha():
            return CODE if len(token) > 3 else UNKNOWN
        forms = [_STRETCHED.sub(r"\1\1", token), _STRETCHED.sub(r"\1", token)]
        forms += [token.removesuffix(ending) for ending in _ENDINGS if len(token) > len(ending) + 2]
        return next((self._rows[form] for form in forms if form in self._rows), UNKNOWN)
