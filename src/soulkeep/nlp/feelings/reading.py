"""From the network's scores to a `Feeling`."""

import re
from collections.abc import Callable, Mapping, Sequence
from functools import cache

from soulkeep import words
from soulkeep.nlp.feelings.feeling import (
    EMOTIONS,
    PAINFUL,
    PLEASANT,
    SENTIMENTS,
    Feeling,
    Intent,
    Sentiment,
)
from soulkeep.nlp.feelings.tokens import is_han, normalised
from soulkeep.nlp.patterns import pattern
from soulkeep.nlp.segment import has_chinese

# Lists under "positive", "negative", "neutral" and "task".
CustomWords = Mapping[str, Sequence[str]]

_TASK = Feeling("TASK", "neutral", 1, "task")
_NEUTRAL = Feeling("NEUTRAL", "neutral", 1, "task")

# A mixed message is a plain task when its feeling is this doubtful, and venting when its request is.
_DOUBTFUL_FEELING = 0.5
_DOUBTFUL_REQUEST = 0.6
# Below these, the sentiment stands but no emotion is named.
_CLEAR_FEELING = 0.6
_CLEAR_EMOTION = 0.4

_EMPHASIS = re.compile(r"[!！]|[?？]{2}|\b[A-Z]{4,}\b|([a-z])\1{2,}|[\U0001f300-\U0001faff\u2764]")


def feel(texts: Sequence[str], custom_words: CustomWords | None = None) -> list[Feeling]:
    """One feeling for each text, in order. Give many at once: a batch is far quicker than a loop."""
    if not texts:
        return []
    import numpy as np

    from soulkeep.nlp.feelings import network

    plain = [normalised(text) for text in texts]
    if replace := _replacer(custom_words or {}):
        plain = [replace(text) for text in plain]
    odds = np.exp(network.shipped_network().scores(plain))
    sentiments = odds[:, network.SENTIMENT] / odds[:, network.SENTIMENT].sum(1, keepdims=True)
    chosen = sentiments.argmax(1)
    emotions = odds[:, network.EMOTION].copy()
    emotions[chosen == SENTIMENTS.index("positive"), PLEASANT.stop :] = 0
    emotions[chosen == SENTIMENTS.index("negative"), : PAINFUL.start] = 0
    named = np.where(emotions.max(1) >= _CLEAR_EMOTION * emotions.sum(1), emotions.argmax(1), -1)
    return [
        _feeling(
            text,
            read,
            SENTIMENTS[sentiment],
            certainty,
            request,
            hostile,
            EMOTIONS[emotion] if emotion >= 0 else None,
        )
        for text, read, sentiment, certainty, request, hostile, emotion in zip(
            texts,
            plain,
            chosen.tolist(),
            sentiments.max(1).tolist(),
            (1 - 1 / (1 + odds[:, network.REQUEST])).tolist(),
            (odds[:, network.HOSTILE] > 1).tolist(),
            named.tolist(),
            strict=True,
        )
    ]


def _feeling(
    text: str,
    plain: str,
    sentiment: Sentiment,
    certainty: float,
    request: float,
    hostile: bool,
    emotion: str | None,
) -> Feeling:
    if not plain.strip():
        return _NEUTRAL
    asks = request > 0.5
    if sentiment == "neutral":
        return _TASK if asks else _NEUTRAL
    intent: Intent = "emotional"
    if asks and certainty < _DOUBTFUL_FEELING:
        intent = "task"
    elif request >= _DOUBTFUL_REQUEST:
        intent = "both"
    return Feeling(
        "MIXED" if asks else "EMOTION",
        sentiment,
        _intensity(text, plain, certainty),
        intent,
        hostile and sentiment == "negative" and not pattern("feeling_words.about_another").match(text[:400]),
        emotion if certainty >= _CLEAR_FEELING else None,
    )


def _intensity(text: str, plain: str, certainty: float) -> int:
    """Up to 5 for how plain the feeling is; the rest for strong words and emphatic typing."""
    strong, mild = _degree_words(has_chinese(plain))
    strength = 1.5 * min(len(strong.findall(plain)), 2) + min(len(_EMPHASIS.findall(text[:400])), 3)
    return max(2, min(10, round(5.3 * certainty + strength - 1.5 * bool(mild.search(plain)))))


@cache
def _degree_words(chinese: bool) -> tuple[re.Pattern[str], re.Pattern[str]]:
    def either(key: str) -> re.Pattern[str]:
        english = rf"\b(?:{'|'.join(words.entry('en', key))})\b"
        return re.compile("|".join([english, *(words.entry("zh", key) if chinese else ())]))

    return either("feeling_words.strong"), either("feeling_words.mild")


def _replacer(custom_words: CustomWords) -> Callable[[str], str] | None:
    """Swaps a person's own word for one that the network knows, so negation and context still apply."""
    stand_ins = {
        word: words.entry("zh" if has_chinese(word) else "en", f"feeling_words.stand_in.{kind}")
        for kind, listed in custom_words.items()
        for word in (normalised(word).strip() for word in listed)
        if word
    }
    if not stand_ins:
        return None
    found = re.compile("|".join(map(_whole_word, sorted(stand_ins, key=len, reverse=True))))
    return lambda text: found.sub(lambda match: f" {stand_ins[match[0]]} ", text)


def _whole_word(word: str) -> str:
    before = "(?<![a-z0-9])" if word[0].isalnum() and not is_han(word[0]) else ""
    after = "(?![a-z0-9])" if word[-1].isalnum() and not is_han(word[-1]) else ""
    return before + re.escape(word) + after
