"""Who the owner is in each chat: in a staged bundle, in what is remembered, and in what is already stored."""

import unicodedata
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass, field

from soulkeep.intake.staging import Person, Stage, StagedChat
from soulkeep.nlp.names import name_words
from soulkeep.sources import Choice, Question
from soulkeep.sources.cleaning import clean
from soulkeep.store import Store, chats, findings, importing, progress, rates
from soulkeep.store.chats import Speaker
from soulkeep.store.claims import OWNER

NAMES_SETTING = "owner_names"  # offered for a new chat
HOSTS_SETTING = "owner_in_hosts"  # they mark the owner unasked, in an agent's own history
_SHORTEST_NICKNAME = 3


def folded(name: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", clean(name)).casefold().split())


def _has_id(sender_id: str | None, names: set[str]) -> bool:
    """An id may be given as its host writes it, like `telegram:1001`."""
    return bool(sender_id) and any(
        folded(sender_id or "") in (name, name.partition(":")[2]) for name in names
    )


def remembered(db: Store, setting: str = NAMES_SETTING) -> list[str]:
    return list(db.get(setting, []))


def remember(
    db: Store, names: Iterable[str], setting: str = NAMES_SETTING, *, without: Iterable[str] = ()
) -> None:
    before = remembered(db, setting)
    unwanted = {folded(name) for name in without}
    merged = {folded(name): name for name in (*before, *names)}
    after = [name for key, name in merged.items() if key and key not in unwanted]
    if after != before:
        db.set(setting, after)


def named(people: Iterable[Person], names: Iterable[str]) -> list[Person]:
    """The people with these ids or names. A name that two people share picks neither."""
    wanted = {folded(name) for name in names}
    humans = [person for person in people if not person.is_assistant]
    found = [person for person in humans if _has_id(person.id, wanted)]
    for name in wanted:
        bearers = [person for person in humans if name in map(folded, (person.name, *person.names))]
        if len({person.id for person in bearers if person.id}) <= 1:
            found += [person for person in bearers if person not in found]
    return found


@dataclass
class OwnerHints:
    """What is known of the owner's names as a bundle is read."""

    given: Sequence[str]
    known: Sequence[str]
    in_hosts: Sequence[str]
    overrules: bool = False  # `given` replaces the owner that a stored chat has
    answers: list[str] = field(default_factory=list)  # worth remembering
    taken: list[str] = field(default_factory=list)  # without asking


def settle(
    stage: Stage,
    path: str,
    owner_hints: OwnerHints,
    stored_owner: Callable[[StagedChat], list[str] | None],
    ask: Callable[[Question], str] | None,
) -> None:
    """Give each staged chat its `owners`, and the names to store as its `me`."""
    if any(person.id in stage.owner_ids for person in stage.people):
        for person in stage.people:
            if person.in_host:
                person.mine = person.mine or person.id in stage.owner_ids or None
            else:
                person.mine = person.id in stage.owner_ids
    is_marked = bool(stage.owner_ids) or any(person.mine or person.in_host for person in stage.people)
    owner_hints.answers += [name for name in owner_hints.given if named(stage.people, [name])]

    unsettled: dict[StagedChat, list[Person]] = {}
    is_doubted = False
    for chat in stage.chats.values():
        people = [stage.people[number] for number in sorted(chat.people)]
        chat.owners = {person.number for person in people if person.mine}
        unknown = [person for person in people if person.mine is None and not person.is_assistant]
        if not unknown:
            continue
        earlier = stored_owner(chat)
        given, before = named(people, owner_hints.given), named(people, earlier or ())
        if any(person.in_host for person in people):
            _give(chat, unknown, [*given, *before, *named(people, owner_hints.in_hosts)], None)
        elif given and (owner_hints.overrules or not earlier):
            renamed = [name for name in earlier or () if not named(people, [name])]
            _give(chat, unknown, given, renamed)
        elif before or earlier == [] or chat.owners:
            _give(chat, unknown, before, None)
        elif given:
            _give(chat, unknown, given, earlier)
        elif len(recalled := named(unknown, owner_hints.known)) == 1 and not _resembled(
            recalled[0], unknown, owner_hints
        ):
            _give(chat, unknown, recalled, earlier or [])
            owner_hints.taken.append(recalled[0].name)
        else:
            unsettled[chat] = unknown
            is_doubted |= bool(recalled)

    has_owner = is_marked or any(chat.owners for chat in stage.chats.values())
    if unsettled and ask and (is_doubted or not has_owner):
        everyone = list(dict.fromkeys(person for people in unsettled.values() for person in people))
        answer = ask(_question(path, everyone, owner_hints.known))
        owner_hints.answers += filter(None, [answer])
        for chat, unknown in unsettled.items():
            _give(chat, unknown, named(unknown, [answer]), stored_owner(chat) or [])


def _give(
    chat: StagedChat, unknown: list[Person], chosen: list[Person], other_names: list[str] | None
) -> None:
    """With `other_names`, the choice is stored."""
    chat.owners |= {person.number for person in unknown if person in chosen}
    if other_names is not None:  # the file may itself mark a chosen one as the owner
        chat.me = [*other_names, *(p.id or p.name for p in chosen if p.number in chat.owners)]


def _are_alike(first: str, second: str) -> bool:
    shorter, longer = sorted((first, second), key=len)
    return first == second or (len(shorter) >= _SHORTEST_NICKNAME and longer.startswith(shorter))


def _resembled(candidate: Person, people: list[Person], owner_hints: OwnerHints) -> bool:
    """Whether another speaker could as well be the owner: Alex beside "Alex R" or Alexandra."""
    if _has_id(candidate.id, set(map(folded, owner_hints.known))):
        return False
    own = [word for word in name_words(candidate.name) if len(word) > 1]
    others = [word for person in people if person is not candidate for word in name_words(person.name)]
    return any(_are_alike(word, other) for word in own for other in others)


def _question(path: str, people: list[Person], known: Sequence[str]) -> Question:
    names, offered = [folded(person.name) for person in people], named(people, known)
    choices = tuple(
        Choice(person.id, f"{person.name}, {person.messages}")
        if person.id and names.count(folded(person.name)) > 1
        else Choice(person.name, str(person.messages))
        for person in sorted(people, key=lambda person: (person not in offered, -person.messages))
    )
    return Question("owner", path, choices)


def bearers(speakers: Iterable[Speaker], names: Iterable[str]) -> list[Speaker]:
    wanted = {folded(name) for name in names}
    return [speaker for speaker in speakers if _has_id(speaker.id, wanted) or folded(speaker.name) in wanted]


def set_owner(db: Store, chat: int, names: Sequence[str]) -> int:
    """Make only these speakers the owner in one stored chat. Returns how many messages changed."""
    if chats.get(db, chat).me == list(names):
        return 0
    speakers = chats.speakers(db, chat)
    owners = bearers(speakers, names)
    chats.update(db, chat, me=list(names))
    return _relabel(db, owners, mine=True) + _relabel(
        db, [s for s in speakers if s not in owners], mine=False
    )


def claim_in_hosts(db: Store, names: Collection[str], hosts: Collection[str]) -> int:
    """Give the owner these senders' stored messages in the agents' own history."""
    if not names:
        return 0
    remember(db, names, HOSTS_SETTING)
    everyone = [speaker for speaker in chats.speakers(db) if speaker.format in hosts]
    wanted, chosen = {folded(name) for name in names}, bearers(everyone, names)

    def is_namesake(speaker: Speaker) -> bool:
        """Where a chat tells people apart by id, a name may be the owner's and a stranger's."""
        ids = {s.id for s in everyone if s.chat == speaker.chat and s.id and (s.mine or s in chosen)}
        return bool(speaker.id) and len(ids) > 1 and not _has_id(speaker.id, wanted)

    return _relabel(db, [s for s in chosen if not s.mine and not is_namesake(s)], mine=True)


def disclaim(db: Store, names: Collection[str]) -> int:
    """These senders are not the owner, in any chat."""
    for setting in (NAMES_SETTING, HOSTS_SETTING):
        remember(db, (), setting, without=names)
    wrong = [speaker for speaker in bearers(chats.speakers(db), names) if speaker.mine] if names else []
    for speaker in wrong:
        kept = [name for name in chats.get(db, speaker.chat).me or () if not bearers([speaker], [name])]
        chats.update(db, speaker.chat, me=kept or None)
    return _relabel(db, wrong, mine=False)


def _relabel(db: Store, speakers: Iterable[Speaker], *, mine: bool) -> int:
    changed = chats.set_mine(db, chats.spoken_by(db, speakers), mine)
    if changed:
        if not mine:
            findings.disown(db, OWNER, changed)
        rates.mark_stale(db, filter(None, changed.values()))
        progress.restart(db)
    return len(changed)


def count_scripted(db: Store, *, mine: bool) -> int:
    """Make stored print-mode prompts the owner's, or stop them being."""
    changed = importing.set_scripted_mine(db, mine)
    if changed:
        progress.restart(db)
    return changed
