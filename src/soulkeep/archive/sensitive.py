"""Telling when a text discloses someone's health, money or intimate life."""

import re
from collections.abc import Sequence
from functools import lru_cache

from soulkeep.config import SENSITIVE_TOPICS
from soulkeep.keep import Keep
from soulkeep.language.patterns import macro
from soulkeep.language.segment import folded, has_chinese

_TOPIC = "sensitive"
_READ = 6000
_WORD = re.compile(r"[a-z]+|[$£€¥]")

# A job, a school subject or a place may hold a medical or financial word and disclose nothing.
_NEVER_BY_WORD = ("occupation", "company", "education", "skills", "domains", "topics", "location", "name")


def guarded_topics(keep: Keep) -> list[str]:
    """The topics that wait for the person's confirmation."""
    return list(keep.config["require_confirmation_for"]) if keep.config["sensitive_topics_filter"] else []


def topics_in(text: str) -> list[str]:
    return topics_in_each([text], [text])[0]


def topics_in_each(texts: Sequence[str], own_words: Sequence[str]) -> list[list[str]]:
    """Rules read each whole text. Where they find nothing, the tagger reads the speaker's own words in it."""
    from soulkeep.archive.disclosures import disclosures_in

    by_rule = list(map(topics_by_rule, texts))
    tagged = disclosures_in(["" if found else text for found, text in zip(by_rule, own_words, strict=True)])
    return [found or sorted(loose) for found, loose in zip(by_rule, tagged, strict=True)]


def topics_by_rule(text: str) -> list[str]:
    plain = folded(text[:_READ])
    cued = {"en": set[str]().union(*map(_cued_by, _WORD.findall(plain)))}
    if has_chinese(plain) and macro(_TOPIC, "cue", "zh").search(plain):
        cued["zh"] = set(SENSITIVE_TOPICS)
    found: set[str] = set()
    for language, topics in cued.items():
        literal = macro(_TOPIC, "figurative", language).sub(" ", plain) if topics else ""
        found.update(topic for topic in topics if macro(_TOPIC, topic, language).search(literal))
    return [topic for topic in SENSITIVE_TOPICS if topic in found]


def cue_words(text: str) -> set[str]:
    """The words of health, money or intimate life in a text, whoever it is about."""
    plain = folded(text[:_READ])
    found = set(filter(_cued_by, _WORD.findall(plain)))
    for name in ("cue", "illness") if has_chinese(plain) else ():
        found.update(match[0] for match in macro(_TOPIC, name, "zh").finditer(plain))
    return found


def topic_of_claim(key: str, value: str) -> str | None:
    if key == "health":
        return "health"
    if key in _NEVER_BY_WORD:
        return None
    if found := topics_by_rule(value):
        return found[0]
    names_illness = macro(_TOPIC, "illness", "zh" if has_chinese(value) else "en").search(folded(value))
    return "health" if names_illness else None


@lru_cache(maxsize=100_000)
def _cued_by(word: str) -> tuple[str, ...]:
    """Most messages hold no such word, and looking words up is far quicker than the expressions."""
    return tuple(topic for topic in SENSITIVE_TOPICS if macro(_TOPIC, f"{topic}_cue", "en").match(word))
