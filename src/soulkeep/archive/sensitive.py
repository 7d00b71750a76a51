"""Telling when a text discloses someone's health, money or intimate life."""

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

from soulkeep.archive.fields import Is, has_trait
from soulkeep.archive.sentences import TURNS, Sentence, annotate, sentences_in, sentences_of
from soulkeep.home import Home
from soulkeep.nlp.own_words import is_first_person
from soulkeep.nlp.passages import Passage, Turn
from soulkeep.nlp.patterns import macro
from soulkeep.nlp.segment import folded, has_chinese, language_of
from soulkeep.store import Store, annotations
from soulkeep.store.messages import ASSISTANT, Message

_FLAGS = {"health": "health", "crisis": "health", "money": "finance", "intimate": "intimate_relationships"}
_LIKELY, _PROMISING, _PROMISING_WITH_A_CUE = -1.8, -4.0, -6.0  # the cheap pass's log-odds
# A leak costs more than a question, so a slight chance is enough where there is a second sign.
_SLIGHT, _CARRIES_ON, CLEARLY = 0.03, 0.12, 0.35
_SUSPECT, _PROMISING_IN_CODE_TALK = -1.2, -2.2  # the cheap pass's log-odds
_FOLLOWED = 4  # sentences of each turn after a disclosure
_WORD = re.compile(r"[a-z]+|[$£€¥]")


class Disclosure(NamedTuple):
    topic: str
    text: str  # the sentence


def guarded_topics(home: Home) -> list[str]:
    """The topics that wait for the person's confirmation."""
    return list(home.config["require_confirmation_for"]) if home.config["sensitive_topics_filter"] else []


def topics_of(sentence: Sentence, least: float | None = None) -> list[str]:
    """What an annotated sentence discloses with at least that chance, the likeliest first."""
    if sentence.in_code_talk:  # payments and faults are the product's
        least = CLEARLY
    elif least is None:
        least = _SLIGHT if sentence.privacy >= _SLIGHT and _has_second_sign(sentence) else CLEARLY
    if sentence.privacy < least or _is_figurative(sentence.text):
        return []
    odds = {flag: sentence.found.flag(flag) for flag in _FLAGS}
    first, *rest = sorted(odds, key=lambda flag: -odds[flag])
    return list(dict.fromkeys(_FLAGS[flag] for flag in [first, *(f for f in rest if odds[f] >= 0.5)]))


def topics_in(text: str) -> list[str]:
    """What a text clearly discloses."""
    [found] = sentences_in([text])
    annotate(filter(_may_disclose, found))
    return list(dict.fromkeys(disclosure.topic for disclosure in _disclosures(found, CLEARLY)))


def disclosures_in(db: Store, batch: Sequence[Message]) -> dict[int, list[Disclosure]]:
    """By message: what people disclose, or go on to say about a disclosure just made."""
    before = annotations.turns_before(db, batch, TURNS)
    said = {message.number: message for message in batch if _is_human(message)}
    earlier = {m.number: m for n in said for m in before[n] if m.withheld and m.number not in said}
    leading = list(filter(_is_human, earlier.values()))
    split = sentences_of([*leading, *said.values()], annotations.turns_before(db, leading, TURNS) | before)
    annotate((sentence for found in split.values() for sentence in found if _may_disclose(sentence)), db)
    direct = {number: found for number in split if (found := _disclosures(split[number]))}
    # An unrelated turn before it can mislead the encoder, so what looks private is also read alone.
    alone = {
        number: [
            replace(one, passage=Passage(one.text)) for one in split[number] if one.guess.private > _LIKELY
        ]
        for number in split.keys() - direct.keys()
    }
    annotate((sentence for found in alone.values() for sentence in found), db)
    direct |= {number: found for number in alone if (found := _disclosures(alone[number], CLEARLY))}
    clear = {number for number in direct if _disclosures([*split[number], *alone.get(number, ())], CLEARLY)}
    following: dict[int, list[Sentence]] = {}
    for number in said.keys() - direct.keys():
        # Read again as if it came straight after the disclosure, whatever was said between.
        if lead := next((turn for turn in reversed(before[number]) if turn.number in clear), None):
            context = (Turn(lead.speaker == said[number].speaker, direct[lead.number][-1].text),)
            own = [sentence for sentence in split[number] if sentence.is_own][:_FOLLOWED]
            following[number] = [replace(one, passage=Passage(one.text, context)) for one in own]
    annotate((sentence for found in following.values() for sentence in found), db)
    carried = {number: _disclosures(found, _CARRIES_ON) for number, found in following.items()}
    return {number: found for number, found in (direct | carried).items() if found and number in said}


def topic_of_claim(key: str, value: str) -> str | None:
    """For a claim that comes without a sentence of the person's: entered, adopted or from a model."""
    if key == "health":
        return "health"
    if has_trait(key, Is.IMPERSONAL):
        return None
    if _names_illness(value):
        return "health"
    # The encoder was trained on sentences, and can be sure and wrong about a bare phrase.
    is_suspect = cue_words(value) or any(one.guess.private > _SUSPECT for one in sentences_in([value])[0])
    return next(iter(topics_in(value)), None) if is_suspect else None


def cue_words(text: str) -> set[str]:
    """The words of health, money or intimate life in a text, whoever it is about."""
    plain = folded(text)
    found = set(filter(_is_cue, _WORD.findall(plain)))
    for name in ("cue", "illness") if has_chinese(plain) else ():
        found.update(match[0] for match in macro("sensitive", name, "zh").finditer(plain))
    return found


def _is_human(message: Message) -> bool:
    return message.mine or message.speaker != ASSISTANT


def _may_disclose(sentence: Sentence) -> bool:
    guess = sentence.guess.private
    least = _PROMISING_IN_CODE_TALK if sentence.in_code_talk else _PROMISING
    return guess > least or (guess > _PROMISING_WITH_A_CUE and bool(cue_words(sentence.text)))


def _disclosures(sentences: list[Sentence], least: float | None = None) -> list[Disclosure]:
    return [
        Disclosure(topic, sentence.text) for sentence in sentences for topic in topics_of(sentence, least)
    ]


def _has_second_sign(sentence: Sentence) -> bool:
    text = sentence.text
    return bool(cue_words(text)) or (sentence.guess.private > _SUSPECT and is_first_person(text))


def _is_figurative(text: str) -> bool:
    """Whether its only cue is in a phrase such as "technical debt"."""
    rest, phrases = macro("sensitive", "figurative", language_of(text)).subn(" ", folded(text))
    return bool(phrases) and not cue_words(rest)


def _names_illness(text: str) -> bool:
    return macro("sensitive", "illness", "zh" if has_chinese(text) else "en").search(folded(text)) is not None


@lru_cache(maxsize=100_000)
def _is_cue(word: str) -> bool:
    return macro("sensitive", "cue", "en").match(word) is not None
