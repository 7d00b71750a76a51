"""Everything that a draft may rest on, indexed for the check."""

import re
from collections.abc import Iterable, Sequence
from functools import cache, cached_property

from soulkeep import words
from soulkeep.language.embeddings import Vectors, embed
from soulkeep.language.segment import HAN, sentences
from soulkeep.persona.check.numbers import numbers_in
from soulkeep.persona.check.terms import Term, all_keys, broader, key_of, names_in, terms_in
from soulkeep.persona.cues import has, listed, plain
from soulkeep.persona.profile import Persona, Recollection
from soulkeep.persona.relics import markdown

_SYNONYM = 0.62  # the cosine from which two words may be one thing
_MOST_TOPICS = 3
_CHINESE = re.compile(f"[{HAN}]+")


@cache
def _calendar() -> list[list[str]]:
    """Lists of twelve: what each month, and its season, is called."""
    keys = ("persona_words.months", "persona_words.seasons")
    return [
        names for key in keys for language in words.LANGUAGES if (names := words.entry(language, key).split())
    ]


class Source:
    """One memory, one line of a Relic's files, or one thing that the user said."""

    def __init__(self, recollection: Recollection) -> None:
        self.recollection = recollection
        self.standing = recollection.standing
        self.text = plain(recollection.whole)

    @cached_property
    def _keys(self) -> set[str]:
        return self._keys_of(self.recollection.whole)

    @cached_property
    def _latin_keys(self) -> set[str]:
        """Apart, as the Chinese segmenter is slow to load."""
        return self._keys_of(_CHINESE.sub(" ", self.recollection.whole))

    def _keys_of(self, text: str) -> set[str]:
        keys = all_keys(text)
        keys |= broader(keys)
        for month in re.findall(r"\d{4}-(0[1-9]|1[0-2])", self.text):
            keys.update(key_of(names[int(month) - 1]) for names in _calendar())
        return keys

    @cached_property
    def numbers(self) -> set[float]:
        found = {number.value for number in numbers_in(self.text)}
        return found | {value % 100 for value in found if 1900 < value < 2100}

    @cached_property
    def _vectors(self) -> Vectors:
        return embed([term.word for term in terms_in(self.text)])

    def has_name(self, name: str) -> bool:
        return key_of(name) in self._latin_keys if name.isascii() else name in self.text

    def has(self, term: Term) -> bool:
        return self.has_key(term.key) or (not term.word.isascii() and term.word in self.text)

    def has_key(self, key: str) -> bool:
        return key in (self._latin_keys if key.isascii() else self._keys)

    def implies(self, term: Term) -> bool:
        """Whether it has the term, or for anything but a fixed detail, another word for it."""
        if self.has(term):
            return True
        if term.weight == 3 or not terms_in(self.text):
            return False
        if not term.word.isascii():
            # Segmenters cut a paraphrase differently: 捡回来 and 捡到 share their one telling character.
            telling = [char for char in term.word if char not in listed("words.slight")]
            if telling and 2 * sum(char in self.text for char in telling) >= len(telling) + (
                term.weight > 1 < len(telling) - 1
            ):
                return True
        return bool((self._vectors @ embed([term.word])[0]).max() >= _SYNONYM)


class Knowledge:
    """The persona's files and memories and the user's words. Its own earlier replies are never among them."""

    def __init__(self, persona: Persona, heard: Iterable[Recollection] = ()) -> None:
        self.persona = persona
        described = [persona.identity, persona.personality, persona.rules, persona.summary]
        described += [scene.text for scene in persona.scenes.values()]
        lines = [
            line for text in described for item in markdown.items(text) for line in _facts(persona, item)
        ]
        lines += persona.voices
        lines += _values(persona.manifest.get("identity")) + _values(persona.manifest.get("subject"))
        self.sources = [
            Source(recollection)
            for recollection in (*persona.memories, *(Recollection("", line) for line in lines), *heard)
        ]
        # What the two of them are called fits any memory.
        called = [*persona.aliases, *persona.user_names, persona.address, persona.calls_itself]
        self.called = Source(Recollection("", " ".join(called)))
        self.names = sorted({plain(name) for name in called if name}, key=len, reverse=True)

    def add(self, found: Sequence[Recollection]) -> None:
        known = {source.recollection.id for source in self.sources}
        for item in found:
            if not item.id or item.id not in known:
                self.sources.append(Source(item))
                known.add(item.id)

    @cached_property
    def proper_names(self) -> set[str]:
        texts = [memory.text for memory in self.persona.memories] + [self.persona.identity]
        return {name for text in texts for sentence in sentences(text) for name in names_in(sentence)}

    def topic_of(self, said: str) -> list[Source]:
        """The few memories that the user's words name. None if they could mean many."""
        terms = [term for term in self.telling_terms(said) if term.weight > 1]
        memories = [s for s in self.sources if s.standing == "record" and s.recollection.id]
        named = [source for source in memories if any(map(source.has, terms))]
        return named if len(named) <= _MOST_TOPICS else []

    def knows_name(self, name: str) -> bool:
        return self.called.has_name(name) or any(source.has_name(name) for source in self.sources)

    def telling_terms(self, text: str) -> list[Term]:
        text = plain(text)
        for name in self.names:
            if not name.isascii():
                text = text.replace(name, " ")
        return [term for term in terms_in(text) if not self.called.has_key(term.key)]


def _facts(persona: Persona, item: str) -> list[str]:
    """A sample user's lines in a scene did not happen."""
    if markdown.labelled(item)[0] in persona.user_names:
        return []
    return [item] if len(item) < 400 or has("folder.uncertain", item) else sentences(item)


def _values(data: object) -> list[str]:
    if isinstance(data, dict):
        return [text for value in data.values() for text in _values(value)]
    if isinstance(data, list):
        return [text for value in data for text in _values(value)]
    return [str(data)] if isinstance(data, str | int) else []
