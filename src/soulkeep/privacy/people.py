"""From a name to a person: the names that they speak under, and the places where they are mentioned."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache

from soulkeep import words
from soulkeep.errors import SoulError
from soulkeep.nlp.names import name_words, plain, pseudonym, unaccented
from soulkeep.nlp.segment import folded, has_chinese
from soulkeep.nlp.usage import frequency
from soulkeep.nlp.word_kinds import Kind, kinds_of
from soulkeep.privacy.matching import Match, fit, spans
from soulkeep.store.chats import Speaker

Words = tuple[str, ...]

_FUNCTION_WORD = 5e-4  # as common as "will" and "may"
_EVERYDAY_WORD = 1e-4
_CHINESE_WORD = 1e-5
_PARTS_OF_SPEECH = Kind.NOUN | Kind.VERB | Kind.ADJECTIVE | Kind.ADVERB
_WORD_BEFORE = re.compile(r"([\w']+) $")
_WORD_AFTER = re.compile(r"'s\b| [\w']+")


class TwoPeople(SoulError):
    def __init__(self, name: str, choices: list[str]) -> None:
        super().__init__("safety.two_people", name=name, choices=", ".join(choices))
        self.choices = choices


@dataclass(frozen=True)
class Person:
    given: Words
    speakers: list[Speaker]
    perhaps: list[Speaker]  # they go by a part of the name, in other chats
    others: list[Speaker]


def resolve(name: str, everyone: Sequence[Speaker], chosen: Sequence[str] | None = None) -> Person:
    """`chosen` are the speakers' names or ids, when the person has said which are meant."""
    given = name_words(name)
    if chosen is None:
        bearers = [s for s in everyone if _is_called(s, name) or set(given) <= set(name_words(s.name))]
        people = _told_apart(bearers)
        if len(people) > 1:
            labels = [group[0].name for group in people]
            raise TwoPeople(name, [(labels.count(g[0].name) > 1 and g[0].id) or g[0].name for g in people])
    else:
        bearers = [s for s in everyone if any(_is_called(s, each) for each in chosen)]
    ids = {(speaker.format, speaker.id) for speaker in bearers if speaker.id}
    speakers = [s for s in everyone if s in bearers or (s.format, s.id) in ids]
    others = [speaker for speaker in everyone if speaker not in speakers]
    chats = {speaker.chat for speaker in speakers}
    shorter = [
        s for s in others if set(name_words(s.name)) < set(given) and s.chat not in chats and not s.mine
    ]
    return Person(given, speakers, shorter, others)


def _is_called(speaker: Speaker, name: str) -> bool:
    return pseudonym(name) in (pseudonym(speaker.name), speaker.id and pseudonym(speaker.id))


def _told_apart(speakers: list[Speaker]) -> list[list[Speaker]]:
    def are_one(first: Speaker, second: Speaker) -> bool:
        if first.id and second.id and first.format == second.format:
            return first.id == second.id
        return first.mine == second.mine and pseudonym(first.name) == pseudonym(second.name)

    people: list[list[Speaker]] = []
    for speaker in speakers:
        if group := next((group for group in people if any(are_one(speaker, s) for s in group)), None):
            group.append(speaker)
        else:
            people.append([speaker])
    return people


class Mentions:
    """Tells how surely a text names the person."""

    def __init__(self, person: Person) -> None:
        self._chats = {speaker.chat for speaker in person.speakers}
        self._names = {person.given, *(name_words(speaker.name) for speaker in person.speakers)}
        self._own_words = {word for name in self._names for word in name}
        self._parts = {
            word
            for name in self._names
            for place, word in enumerate(name)
            if name == (word,) or _can_stand_alone(word, place)
        }
        self._namesakes = {
            word: [other for other in person.others if word in name_words(other.name)] for word in self._parts
        }
        self._is_known = bool(person.speakers) or len(person.given) > 1
        self._surnames: set[str] = set()

    def learn_surnames(self, texts: Iterable[str]) -> None:
        """Someone who never speaks has the surname that follows their name, if only one ever does."""
        for text in map(unaccented, () if self._is_known else texts):
            for part in self._parts:
                for _, end in spans(folded(text), part):
                    if _is_a_surname(after := _neighbours(text, end, end)[1]):
                        self._surnames.add(after.lower())
        if len(self._surnames) == 1:
            self._own_words |= self._surnames

    def __call__(self, text: str, chat: int | None = None, mine: bool = True) -> Match:
        text = unaccented(text)
        lowered = folded(text)
        for name in self._names:
            if len(name) > 1 and name[-1] in lowered:
                for found in re.finditer(r"[\W_]{0,3}".join(map(re.escape, name)), lowered):
                    if fit(lowered, *found.span()) is Match.SURE:
                        return Match.SURE
        found_alone = (
            self._alone(text, lowered, *span, chat, mine)
            for part in self._parts
            for span in spans(lowered, part)
        )
        return max(found_alone, default=Match.NONE)

    def _alone(self, text: str, lowered: str, start: int, end: int, chat: int | None, mine: bool) -> Match:
        word = lowered[start:end]
        match = fit(lowered, start, end, within_a_word=Match.DOUBTFUL)
        if match is not Match.SURE:
            return match if has_chinese(word) else Match.NONE
        before, after = _neighbours(text, start, end)
        namesakes = self._namesakes[word]
        for other in map(name_words, (namesake.name for namesake in namesakes)):
            around = lowered[max(0, start - 30) : end + 30]
            if len(other) > 1 and other not in self._names and "".join(other) in around.replace(" ", ""):
                return Match.NONE
        if word in _cues("relatives"):
            is_theirs = before.lower() in _cues("possessives") or before.endswith("'s")
            match = Match.SURE if (mine or chat in self._chats) and not is_theirs else Match.DOUBTFUL
        elif _is_ordinary(word):
            match = _ordinary_word(text[start:end], before, after)
        is_anothers = (_is_a_surname(after) and after.lower() not in self._own_words) or (
            _is_a_surname(before)
            and not any(name[0] == word for name in self._names)
            and before.lower() not in _cues("titles") | _cues("before_a_name")
        )
        is_here_alone = chat in self._chats and all(namesake.chat != chat for namesake in namesakes)
        return min(match, Match.DOUBTFUL) if is_anothers or (namesakes and not is_here_alone) else match


def bears_name(person: Person, name: str) -> bool:
    return name_words(name) in (person.given, *(name_words(speaker.name) for speaker in person.speakers))


def _ordinary_word(written: str, before: str, after: str) -> Match:
    """Will, May and Rose are names or not by the words on either side."""
    word, before, after = written.lower(), before.lower(), after.lower()
    if word in _cues("calendar") and (before in _cues("before_a_date") or (before + after)[-1:].isdigit()):
        return Match.NONE
    if before in _cues("determiners"):
        return Match.NONE if written.islower() else Match.DOUBTFUL
    if before and written.istitle():
        return Match.DOUBTFUL if word in _cues("calendar") and before == "on" else Match.SURE
    if before in _cues("pronouns") or (not before and after in _cues("pronouns") | _cues("determiners")):
        return Match.NONE
    is_described = kinds_of(before) & Kind.ADJECTIVE
    is_subject = (
        after in _cues("after_a_name") or (not before and after.endswith("ed"))
    ) and not is_described
    is_part_of_a_thing = (
        kinds_of(after) & Kind.THING and frequency(after) < _FUNCTION_WORD
    )  # "with rose petals"
    if is_subject or (before in _cues("before_a_name") and not is_part_of_a_thing):
        return Match.SURE
    if written.istitle() and not after:  # it stands alone, as a title does or a person who is called
        return Match.SURE
    return Match.NONE if written.islower() and frequency(word) > _FUNCTION_WORD else Match.DOUBTFUL


def _neighbours(text: str, start: int, end: int) -> tuple[str, str]:
    """The words on either side, unless punctuation comes between."""
    before, after = _WORD_BEFORE.search(text[max(0, start - 30) : start]), _WORD_AFTER.match(text, end)
    return before[1] if before else "", after[0].strip() if after else ""


def _is_ordinary(word: str) -> bool:
    return not has_chinese(word) and (
        bool(kinds_of(word) & _PARTS_OF_SPEECH)
        or frequency(word) > _EVERYDAY_WORD
        or word in _cues("calendar")
    )


def _can_stand_alone(word: str, place: int) -> bool:
    """Whether one word of a longer name names the person: not "Aunt", "Mobile", 王 or 老师."""
    if has_chinese(word):
        return len(word) > 1 and frequency(word) < _CHINESE_WORD
    if len(word) < 2 or not word.isalpha() or word in _cues("titles"):
        return False
    return place == 0 or not _is_ordinary(word)


def _is_a_surname(word: str) -> bool:
    lowered = plain(word)
    is_capitalised = word.istitle() and "'" not in word
    return is_capitalised and frequency(lowered) < _FUNCTION_WORD and lowered not in _cues("calendar")


@cache
def _cues(name: str) -> frozenset[str]:
    return frozenset(words.entry("any", f"names.{name}").split())
