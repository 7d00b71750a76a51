"""Whose messages a query asks for."""

import re
from dataclasses import dataclass

import numpy as np

from soulkeep.nlp.segment import has_chinese
from soulkeep.recall import lexicon
from soulkeep.recall.corpus import MINE, Corpus, Mask, speaker_key
from soulkeep.store.messages import ASSISTANT

_CAPITALISED = re.compile(r"\b[A-Z][a-z]+")
_SAMPLE = 24


@dataclass(frozen=True)
class Asked:
    names: frozenset[str]
    spoken: Mask  # the messages of those people


def who_is_asked(text: str, corpus: Corpus, speakers: list[str]) -> Asked:
    """Speakers named in `text`, else the owner for "I" and the agent for "you said"."""
    layout, lowered = corpus.layout, text.lower().replace("’", "'")
    names, keys = set(), []
    for speaker in speakers:
        if name := _named(lexicon.normal(speaker), text, lowered):
            names.add(name)
            keys.append(speaker_key(speaker))
    spoken = np.isin(layout.speaker, keys)
    for word in list(dict.fromkeys(_CAPITALISED.findall(text)))[:6]:
        name = word.lower()
        if name in lexicon.stop_words() or any(name in known.split() for known in names):
            continue
        if (addressed := _addressed_as(name, corpus)) is not None:
            names.add(name)
            spoken |= addressed
    if not names:
        if lexicon.pattern("asks_about_you").search(lowered):
            spoken = layout.speaker == speaker_key(ASSISTANT)
        elif lexicon.pattern("asks_about_me").search(lowered):
            spoken = layout.flags & MINE > 0
    return Asked(frozenset(names), spoken)


def _named(speaker: str, text: str, lowered: str) -> str | None:
    """The speaker's whole or first name, if the query holds it."""
    whole = speaker.lower().strip()
    if whole in ("user", ASSISTANT, ""):  # roles, and in a query mostly plain words
        return None
    for name in (whole, whole.split()[0]):
        if len(name) < 2 or name not in lowered:
            continue
        if has_chinese(name):
            return name
        # Someone called Will is named only with the capital, and not by the question's first word.
        common = name in lexicon.stop_words()
        if re.search(rf"(?<![a-z0-9]){re.escape(name)}(?![a-z0-9])", lowered) and not (
            common and name.title() not in text[1:]
        ):
            return name
    return None


def _addressed_as(name: str, corpus: Corpus) -> Mask | None:
    """The messages of whoever is greeted by `name`, for chats that label people by role or number."""
    layout = corpus.layout
    places = corpus.matching(lexicon.phrase(name))
    if len(places) < 2:
        return None
    sample = places[:: -(-len(places) // _SAMPLE)]
    addressing = re.compile(lexicon.wording("addressing").replace("{name}", name))
    calls = sample[[bool(addressing.search(text[:500].lower())) for text in corpus.read(sample)]]
    if len(calls) < max(2, len(sample) / 3):
        return None
    # The one addressed is whoever speaks next.
    replies = np.minimum(calls + 1, layout.size - 1)
    answered = (layout.conversation[replies] == layout.conversation[calls]) & (
        layout.speaker[replies] != layout.speaker[calls]
    )
    keys, counts = np.unique(layout.speaker[replies[answered]], return_counts=True)
    if not len(keys) or counts.max() < 0.7 * counts.sum():
        return None
    spoken: Mask = layout.speaker == keys[counts.argmax()]
    return spoken
