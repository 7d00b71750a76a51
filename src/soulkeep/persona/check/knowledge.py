"""Everything that a draft may rest on, as short passages in the persona's own voice."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property

from soulkeep.nlp.segment import sentences
from soulkeep.persona.check.terms import all_keys, key_of
from soulkeep.persona.cues import has, is_question, plain
from soulkeep.persona.memory.chat import CHAT
from soulkeep.persona.profile import Persona, Recollection
from soulkeep.persona.relics import markdown
from soulkeep.persona.talk.retelling import as_heard, roughly_retold, turned_round
from soulkeep.recall.texts import rank_texts

_MOST_LINES = 60  # of their real ones; the rest are looked up
_SHORT = 40  # bytes of an answer that means little without its question


@dataclass(frozen=True)
class Passage:
    text: str  # a sentence, with the one before if it leans on it
    whole: str  # the memory or message that it is part of
    of: Recollection

    @property
    def standing(self) -> str:
        """What the user wrote in the real chat is as much on record as what the persona wrote."""
        return "record" if self.of.source == CHAT else self.of.standing


class Knowledge:
    """The persona's files and memories and the user's words. Its own earlier replies are never among them."""

    def __init__(self, persona: Persona, given: Iterable[Recollection] = ()) -> None:
        self.persona = persona
        self.given = list(dict.fromkeys(given))  # what the writer had before it, and what was looked up since
        self._of = cache(lambda item: list(_passages(item, persona)))
        called = [*persona.aliases, *persona.user_names, persona.address, persona.calls_itself]
        self.called = " ".join(called)

    def add(self, found: Iterable[Recollection]) -> None:
        self.given = list(dict.fromkeys([*self.given, *found]))

    @property
    def recollections(self) -> list[Recollection]:
        return list(
            dict.fromkeys([*self.given, *self.persona.memories, *self.persona.facts, *self._described])
        )

    def passages(self, standings: Collection[str]) -> list[Passage]:
        return [p for item in self.recollections for p in self._of(item) if p.standing in standings]

    def says(self, sentence: str) -> Passage | None:
        """Where the persona's record has these very words, which need no verifying."""
        wanted = plain(sentence)
        holding = (p for p in self.passages(["record"]) if not p.of.speaker and wanted in plain(p.text))
        return next((p for p in holding if wanted in map(plain, sentences(p.text))), None)

    def knows_name(self, name: str) -> bool:
        texts = [self.called, *(item.whole + item.speaker for item in self.recollections)]
        holding = (text for text in texts if name[:3] in plain(text))
        return any(
            key_of(name) in all_keys(text) if name.isascii() else name in plain(text) for text in holding
        )

    @cached_property
    def _described(self) -> list[Recollection]:
        persona = self.persona
        described = [persona.identity, persona.personality, persona.rules, persona.summary]
        described += [scene.text for scene in persona.scenes.values()]
        # A sample user's lines in a scene did not happen.
        lines = [
            item for text in described for item in markdown.items(text)
            if markdown.labelled(item)[0] not in persona.user_names
        ]  # fmt: skip
        lines += (
            persona.voices
            + _values(persona.manifest.get("identity"))
            + _values(persona.manifest.get("subject"))
        )
        spoken = [*(line for scene in persona.scenes.values() for line in scene.lines), *persona.openings]
        spoken += [answer for _, answer in persona.exchanges] + persona.sign_offs
        spoken += [] if persona.is_clone else persona.examples[:_MOST_LINES]
        return [Recollection("", line, source="SKILL.md") for line in lines] + [
            Recollection("", "", quote=line) for line in spoken
        ]


def nearest(text: str, passages: Sequence[Passage], count: int) -> list[Passage]:
    """A message is often in the files as well, and counts once."""
    found: list[Passage] = []
    for match in rank_texts(text, [passage.text for passage in passages], 3 * count):
        words = plain(passages[match.index].text).strip(" .”")
        if not any(words in plain(other.text) or plain(other.text).strip(" .”") in words for other in found):
            found.append(passages[match.index])
    return found[:count]


def _passages(item: Recollection, persona: Persona) -> Iterator[Passage]:
    told = item
    if item.source == CHAT or item.standing == "said":
        told = replace(item, text=_statements(item.text), quote=_statements(item.quote))
    parts = sentences(_voiced(told, persona))
    asked = [_voiced(turn, persona) for turn in item.before[-1:] if turn.standing != item.standing]
    lead = [part for text in asked for part in sentences(text)[-1:] if is_question(part)]
    heading = ", ".join(filter(None, (item.title, item.when))) if item.text and item.source != CHAT else ""
    whole = " ".join([*lead, *parts, heading]).strip()
    for earlier, part in zip([" ".join(lead), *parts], parts, strict=False):
        leans = len(part.encode()) < _SHORT or has("cues.leans_back", part)
        yield Passage(f"{earlier} {part}".strip() if leans else part, whole, item)
    if heading and parts:
        yield Passage(f"{heading}: {parts[0]}", whole, item)


def _statements(text: str) -> str:
    """To ask is not to tell."""
    return " ".join(
        part for part in sentences(text) if not (is_question(part) or has("cues.asks_about", part))
    )


def _voiced(item: Recollection, persona: Persona) -> str:
    if item.speaker:
        return f"{item.speaker}: {item.text}"
    if item.standing != "record" or item.level == "correction":
        return as_heard(item.text)
    if item.source == "SKILL.md":
        return item.text if item.id or persona.is_clone else turned_round(item.text)
    if persona.is_clone:
        return item.quote or f"{item.title}: {item.text}"
    return " ".join(filter(None, (item.text and roughly_retold(item.text, persona), item.quote)))


def _values(data: object) -> list[str]:
    if isinstance(data, dict):
        return [text for value in data.values() for text in _values(value)]
    if isinstance(data, list):
        return [text for value in data for text in _values(value)]
    return [str(data)] if isinstance(data, str | int) else []
