"""From what the person asks to forget, to the messages, claims and Relics that are meant."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from datetime import date
from pathlib import Path, PurePath

from soulkeep.errors import SoulError, UsageError
from soulkeep.nlp.names import plain
from soulkeep.nlp.segment import tokens
from soulkeep.nlp.usage import frequency
from soulkeep.printable import one_line
from soulkeep.privacy import people
from soulkeep.privacy.matching import Match, containing
from soulkeep.store import (
    Store,
    chats,
    claims,
    evidence,
    messages,
    persona_memories,
    personas,
    rules,
    voice_samples,
)
from soulkeep.store.markers import DISTINCTIVE_BYTES
from soulkeep.store.messages import ASSISTANT, Message, replies_to
from soulkeep.store.pruning import Holds

_MOST_SEARCHED = 300
_RARE = 1e-4  # a reply that shares a word this rare is repeating the message
_QUOTATION_BYTES = 40  # in another chat, a shorter text may be there by chance


@dataclass(frozen=True)
class Selection:
    """Ids, or conditions that must all hold."""

    ids: tuple[str, ...] = ()
    matching: str | None = None
    person: str | None = None  # their messages, and those that name them
    source: str | None = None  # a source's id, a file or folder that was learned, a format, or a title
    since: date | None = None
    until: date | None = None
    speakers: tuple[str, ...] | None = None  # which speakers `person` is, where the name fits several
    doubtful: bool = False  # take the doubtful mentions too
    also: tuple[Path, ...] = ()  # the Relics and the person's own files that they agreed to have changed
    keep_originals: bool = False
    relic: str | None = None  # a Relic's id
    said_to: str | None = None  # a persona's id: `ids` are its memories, and `texts` what it was told
    texts: tuple[str, ...] = ()


@dataclass
class ErasureTarget:
    """What is to be erased from one store."""

    messages: set[int] = field(default_factory=set)
    claims: set[str] = field(default_factory=set)  # beyond those that lose their evidence
    recordings: set[str] = field(default_factory=set)
    holds: Holds = lambda text: False  # true of any other text that holds what is being forgotten
    relics: set[str] = field(default_factory=set)
    memories: set[str] = field(default_factory=set)  # a persona's
    persona: str | None = None  # nothing outside this persona's records is searched
    spared: set[str] = field(default_factory=set)  # what a person wrote in a Relic's files, and keeps
    doubtful: set[int] = field(default_factory=set)
    speakers: tuple[str, ...] = ()


def select(db: Store, selection: Selection) -> ErasureTarget:
    if selection.said_to:
        return ErasureTarget(
            memories=set(selection.ids), persona=selection.said_to, holds=selection.texts.__contains__
        )
    conditions = (selection.matching, selection.person, selection.source, selection.since, selection.until)
    if any(isinstance(given, str) and not plain(given) for given in conditions):
        raise UsageError("safety.empty_condition")
    if not selection.ids and not any(conditions) and (selection.relic or selection.also):
        return ErasureTarget(relics={selection.relic} if selection.relic else set())
    if bool(selection.ids) == any(conditions) or (selection.speakers and not selection.person):
        raise UsageError("safety.what_to_forget")
    if selection.ids:
        return _by_ids(db, selection.ids)

    has_text = containing(selection.matching) if selection.matching else None
    person = (
        people.resolve(selection.person, chats.speakers(db), selection.speakers) if selection.person else None
    )
    mentions = people.Mentions(person) if person else None
    fits = _is_about(db, person, mentions) if person and mentions else lambda message: Match.SURE
    least = Match.DOUBTFUL if selection.doubtful else Match.SURE
    found, doubtful = [], set()
    for message in _within(db, selection):
        match = has_text(message.text) if has_text else Match.SURE
        match = min(match, fits(message)) if match else match
        if match >= least:
            found.append(message)
        elif match:
            doubtful.add(message.number)

    target = _with_repeats(db, found)
    target.doubtful = doubtful - target.messages
    if person:
        target.speakers = tuple(dict.fromkeys(speaker.name for speaker in person.speakers))
    if sum(map(bool, conditions)) == 1 and (subject := mentions or has_text):
        repeats = target.holds
        others = {speaker.name for speaker in person.others} if person else set()
        target.holds = lambda text: text not in others and (subject(text) >= least or repeats(text))
        for relic in personas.relics(db) if person else ():
            if person and any(people.bears_name(person, name) for name in relic.names):
                target.relics.add(relic.id)
    return target


def _is_about(db: Store, person: people.Person, mentions: people.Mentions) -> Callable[[Message], Match]:
    theirs, perhaps = (chats.spoken_by(db, speakers) for speakers in (person.speakers, person.perhaps))
    chat_of = chats.of_conversations(db)
    mentions.learn_surnames(message.text for message in messages.select(db, order="number"))

    def fits(message: Message) -> Match:
        if message.number in theirs:
            return Match.SURE
        is_owners = message.mine or message.speaker == ASSISTANT
        named = mentions(message.text, chat_of[message.conversation_id], is_owners)
        return max(named, Match.DOUBTFUL) if message.number in perhaps else named

    return fits


def _with_repeats(db: Store, found: list[Message], values: tuple[str, ...] = ()) -> ErasureTarget:
    """The messages, and what the assistant repeated of them."""
    numbers = {message.number for message in found}
    said = {text for message in found for text in (message.text, message.own_text)}
    said -= messages.said_elsewhere(db, said, numbers)  # those words are another message's too
    wordings = {text for text in map(plain, (*said, *values)) if len(text.encode()) >= DISTINCTIVE_BYTES}
    searched = wordings if len(wordings) <= _MOST_SEARCHED else set()

    def holds(text: str) -> bool:
        return (form := plain(text)) in wordings or any(wording in form for wording in searched)

    has_value = [containing(value) for value in values]
    for message in found:
        unread = [n for n in replies_to(db, message.number) if n not in numbers] if message.mine else []
        for reply in messages.by_numbers(db, unread) if unread else ():
            shared = set(tokens(message.text[:4000])).intersection(tokens(reply.text[:20_000]))
            if any(frequency(word) < _RARE for word in shared) or any(
                has(reply.text) is Match.SURE for has in has_value
            ):
                numbers.add(reply.number)
    conversations = {message.conversation_id for message in found}
    quotations = {wording for wording in searched if len(wording.encode()) >= _QUOTATION_BYTES}
    for reply in messages.select(db, speaker=ASSISTANT, order="number") if searched else ():
        sought = searched if reply.conversation_id in conversations else quotations
        if sought and any(map(plain(reply.text).__contains__, sought)):
            numbers.add(reply.number)
    return ErasureTarget(numbers, holds=holds)


def _by_ids(db: Store, ids: tuple[str, ...]) -> ErasureTarget:
    numbers: list[int] = []
    chosen, recordings, relics, memories, wordings = [], set(), set(), [], []
    for item in ids:
        number = messages.message_number(item)
        if number is not None and messages.by_numbers(db, [number]):
            numbers.append(number)
        elif claim := claims.by_id(db, item):
            chosen.append(claim)
            # A habit is counted over messages that say other things too, so only the claim goes.
            numbers += claim.evidence if claim.origin != "inferred" or claim.key == "examples" else []
        elif item in voice_samples.ids(db):
            recordings.add(item)
        elif any(relic.id == item for relic in personas.relics(db)):
            relics.add(item)
        elif told_to_a_persona := persona_memories.select(db, item=item):
            memories += told_to_a_persona
        elif rule := rules.by_id(db, item):
            numbers += rule.evidence
            wordings.append(rule.text)
        elif source := chats.by_id(db, item):
            numbers += chats.message_numbers(db, source.number)
        elif cited := evidence.numbers_of(db, item):
            numbers += cited
        else:
            raise SoulError("core.unknown_id", id=one_line(item))
    values = tuple(claim.value for claim in chosen)
    target = _with_repeats(db, messages.by_numbers(db, dict.fromkeys(numbers)), values)
    target.claims, target.recordings, target.relics = {claim.id for claim in chosen}, recordings, relics
    repeats = target.holds
    target.holds = lambda text: text in wordings or repeats(text)
    target.memories = {memory.id for memory in memories}
    if memories and len(memories) == len(ids) and len({memory.persona for memory in memories}) == 1:
        told = [containing(memory.content) for memory in memories]
        target.persona = memories[0].persona
        target.holds = lambda text: any(has(text) is Match.SURE for has in told)
    return target


def _within(db: Store, selection: Selection) -> Iterator[Message]:
    since, until = (day.isoformat() if day else None for day in (selection.since, selection.until))
    numbers = _from_source(db, selection.source) if selection.source else None
    return messages.select(db, since=since, until=until, numbers=numbers, order="number")


def _from_source(db: Store, given: str) -> list[int]:
    """A path means that path. A name must pick out one format, one file or one chat."""
    path, files, sources = Path(given).expanduser().resolve(), chats.files(db), chats.sources(db)
    if at_path := [
        f for f in files if Path(f.path).is_absolute() and Path(f.path).resolve().is_relative_to(path)
    ]:
        return [number for f in at_path for number in chats.message_numbers(db, f.chat, f.started, f.ended)]
    name = plain(given)
    if not (chosen := [source for source in sources if name in (source.id, plain(source.format))]):
        # Format 8 kept a relative path as it was typed, so only its name can be compared.
        named = [
            file
            for file in files
            if name in (plain(PurePath(file.path).name), plain(file.path))
            and not (path.exists() and Path(file.path).is_absolute())
        ]
        conversations = chats.of_conversations(db, given)
        rows = {*(file.chat for file in named), *conversations.values()}
        chosen = [source for source in sources if source.number in rows or plain(source.title) == name]
        is_one_file = len({file.path for file in named}) == 1 and Path(named[0].path).is_absolute()
        if len(chosen) > 1 and not is_one_file:
            choices = "; ".join(f"{source.id} ({source.origin or source.title})" for source in chosen[:12])
            raise SoulError("safety.two_sources", name=one_line(given), choices=choices)
        if named:
            return [number for f in named for number in chats.message_numbers(db, f.chat, f.started, f.ended)]
        if conversations:
            return messages.select_numbers(db, conversations=conversations)
    return [number for source in chosen for number in chats.message_numbers(db, source.number)]
