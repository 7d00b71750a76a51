"""The memories that bear on a message."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import combinations

from soulkeep import words
from soulkeep.clock import DAY
from soulkeep.home import Home
from soulkeep.persona.check.terms import all_keys, key_of, names_in, terms_in
from soulkeep.persona.cues import cue, has, holds_phrase, is_question, listed, plain
from soulkeep.persona.memory import records
from soulkeep.persona.memory.answer_check import coverage
from soulkeep.persona.memory.chat import Chat
from soulkeep.persona.memory.records import LAYERS
from soulkeep.persona.profile import Persona, Recollection
from soulkeep.recall.scoring import RELEVANT
from soulkeep.recall.texts import rank_texts
from soulkeep.store.persona_memories import Memory
from soulkeep.store.persona_turns import Turn

MOST_RECORDS, MOST_HEARD, MOST_MESSAGES = 4, 5, 14
_HALF_LIFE = 30 * DAY
_COOLED = 0.5
_MOST_WORDS = 0.5
_SURE = 0.8  # a relevance that needs no word in common


def recall(
    home: Home,
    persona: Persona,
    said: str,
    thread: Sequence[Turn] = (),
    sitting: Sequence[Turn] = (),
    *,
    chat: Chat | None = None,
    alone: bool = False,
) -> tuple[list[Recollection], list[Recollection]]:
    """The relevant memories, best first, and the pinned ones that are not among them.

    `thread` holds the turns that the message follows up.
    """
    whole = " ".join([*(turn.said for turn in thread[:1]), said])
    query = subject_of(persona, whole)
    held = [] if alone else records.usable(home, persona.id)
    written = [memory for memory in persona.memories if not (chat and chat.holds(memory))]
    own = [(written[index], fit) for index, fit in _relevant(query, [m.whole for m in written])]
    if named := next((m for m in written if not persona.is_clone and _is_named(m, said)), None):
        own = [(_asked_for(named), 1.0), *(pair for pair in own if pair[0] != named)]
    if is_question(said) or has("cues.asks_about", said):
        own += _facts(persona, query, said, chat)
        own.sort(key=lambda pair: -round(pair[1], 1))
    asked = (
        found for subject, found in persona.answers.items() if has(f"retelling.asks_clone.{subject}", said)
    )
    if answers := next(asked, []):
        own = [(_asked_for(item), 1.0) for item in answers] + [pair for pair in own if pair[0] not in answers]
    own = own[:MOST_RECORDS]
    if persona.is_clone and persona.search and query.strip():
        quoted = {item.quote for item, _ in own}
        own += [(item, RELEVANT) for item in persona.search(query) if item.quote not in quoted][:MOST_RECORDS]
    heard = _heard(home, query, said, held)
    # Asked about themselves, the user wants what they told; otherwise the better match leads.
    theirs_first = bool(heard) and (has("cues.asks_about_self", said) or not own or heard[0][1] > own[0][1])
    found = [item for item, _ in (heard + own if theirs_first else own + heard)]
    if chat:
        found = list(dict.fromkeys(found + _from_chat(chat, query, whole)))
    if has("cues.any_story", said) and not terms_in(_less_story(persona, said)):
        found = _any(home, persona, held if has("cues.about_me", said) else [], sitting)
    elif thread:
        told = [item for turn in thread for item in turn.evidence]
        known = [*persona.memories, *persona.facts, *(records.recollection(home, memory) for memory in held)]
        in_hand = [item for item in known if item.id in told] + (chat.again(told) if chat else [])
        found = list(dict.fromkeys(in_hand + found))
    ids = {item.id for item in found}
    pinned = [
        *(records.recollection(home, m) for m in held if m.pinned),
        *records.pinned_own(home.db, persona),
    ]
    return found, [item for item in pinned if item.id not in ids][:MOST_HEARD]


def about_whom(said: str) -> str:
    """ "persona", "user", or nothing if it is both or neither."""
    text = cue("cues.framing").sub(" ", plain(said))
    you, me = has("cues.of_you", text), has("cues.of_me", text)
    return "" if you == me else "persona" if you else "user"


def _from_chat(chat: Chat, query: str, said: str) -> list[Recollection]:
    """A question is given the best that there is. A remark calls up only what is about it."""
    if not re.search(r"\w", query):
        return []
    if is_question(said) or has("cues.asks_about", said) or has("cues.told", said):
        return chat.search(query, MOST_MESSAGES, about=about_whom(said), question=said)
    found = chat.search(query, MOST_MESSAGES, about=about_whom(said))
    return [item for item in found if item.relevance >= RELEVANT][:MOST_RECORDS]


def _less_story(persona: Persona, said: str) -> str:
    return subject_of(persona, cue("cues.any_story").sub(" ", plain(said)))


def _is_named(memory: Recollection, said: str) -> bool:
    """ "Our last call" names "The last phone call", though each word is too slight to search for."""
    title = [word for word in re.findall("[a-z]+", plain(memory.title)) if word not in listed("words.small")]
    return len(title) > 1 and any(holds_phrase(said, " ".join(pair)) for pair in combinations(title, 2))


def _asked_for(item: Recollection) -> Recollection:
    return replace(item, asked_for=True)


def _facts(persona: Persona, query: str, said: str, chat: Chat | None) -> list[tuple[Recollection, float]]:
    """What its files say of the persona. "What was your job?" shares no word with its answer."""
    fits = dict(_relevant(query, [fact.text for fact in persona.facts]))
    subjects = [s for s in words.entry("en", "persona_retelling.asks") if has(f"retelling.asks.{s}", said)]
    found = []
    for place, fact in enumerate(persona.facts):
        is_asked = any(has(f"retelling.tells.{subject}", fact.text) for subject in subjects)
        if is_asked or place in fits:
            fit = max(_SURE, fits.get(place, 0) + _SURE / 2) if is_asked else fits[place]
            found.append((replace(_in_own_words(persona, fact, chat), asked_for=is_asked), fit))
    return found


def _in_own_words(persona: Persona, fact: Recollection, chat: Chat | None) -> Recollection:
    """The message behind a distilled field says it better, unless someone has changed the field since."""
    field = persona.fields.get(fact.id)
    said = chat.again([field.message]) if chat and field else []
    return next((item for item in said if field and plain(field.value) in plain(item.quote)), fact)


def _any(home: Home, persona: Persona, held: list[Memory], sitting: Sequence[Turn]) -> list[Recollection]:
    """For "tell me a story": a different one each time."""
    facts = sorted((memory for memory in held if memory.kind == "fact"), key=lambda m: -m.importance)
    light = [memory for memory in persona.memories if not has("check.mournful", memory.whole)]
    pool = [records.recollection(home, memory) for memory in facts] or light or persona.memories
    start = (sitting[-1].number if sitting else 0) % max(len(pool), 1)
    told = {item for turn in sitting for item in turn.evidence}
    return list(map(_asked_for, sorted(pool[start:] + pool[:start], key=lambda item: item.id in told)[:2]))


def rank(intent: float, entity: float, memory: Memory, now: int) -> float:
    recency = 0.5 ** (max(0, now - max(memory.accessed, memory.confirmed)) / _HALF_LIFE)
    score = (
        0.35 * intent + 0.25 * entity + 0.20 * recency + 0.10 * memory.confidence + 0.10 * memory.importance
    )
    return float(score * (_COOLED if memory.status == "cooling" else 1))


def subject_of(persona: Persona, said: str) -> str:
    """The message less its framing: "do you remember", and what the user calls the persona."""
    text = cue("cues.framing").sub(" ", plain(said))
    for name in sorted(
        {plain(p) for alias in persona.aliases for p in (alias, *alias.split())}, key=len, reverse=True
    ):
        if len(name) > 1 and terms_in(shorter := text.replace(name, " ")):
            text = shorter
    return text


def _relevant(query: str, texts: list[str]) -> list[tuple[int, float]]:
    """Recall's verdict, or a rare word shared, which counts however long the message is. Best first."""
    terms, matches = terms_in(query), rank_texts(query, texts, 12) if texts else []
    keys = {match.index: all_keys(texts[match.index]) for match in matches}
    rare = [term for term in terms if sum(term.key in held for held in keys.values()) <= 2]
    fits = []
    for match in matches:
        share, shared = coverage(query, texts[match.index]), [t for t in rare if t.key in keys[match.index]]
        named = 2 * sum(term.weight for term in shared) >= (sum(term.weight for term in terms) or 1)
        if named or share >= _MOST_WORDS or (match.relevant and (share or match.relevance > _SURE)):
            fits.append((match.index, (max(match.relevance, RELEVANT) + share) / 2))
    return sorted(fits, key=lambda fit: -round(fit[1], 1))


def _heard(home: Home, query: str, said: str, held: list[Memory]) -> list[tuple[Recollection, float]]:
    fits = dict(_relevant(query, [memory.content for memory in held]))
    asked = [
        n for n, m in enumerate(held) if m.entity in ("home", "work") and has(f"cues.asks_{m.entity}", said)
    ]
    fits |= dict.fromkeys(asked, 1)
    things = {term.key for term in terms_in(said) if term.weight > 1} | set(map(key_of, names_in(said)))
    now = home.instant()

    def score(index: int) -> float:
        return rank(
            fits[index], len(things & all_keys(held[index].content)) / max(len(things), 1), held[index], now
        )

    best = sorted(fits, key=score, reverse=True)[:MOST_HEARD]
    # Layers are read in order, but a passing remark must not bury a much better answer.
    near_top = 0.9 * max(map(score, best), default=0)
    best.sort(key=lambda index: (0, LAYERS.index(held[index].layer)) if score(index) >= near_top else (1, 0))
    unique = {held[index].content: index for index in reversed(best)}
    return [
        (replace(records.recollection(home, held[index]), asked_for=index in asked), fits[index])
        for index in best
        if index in unique.values()
    ]
