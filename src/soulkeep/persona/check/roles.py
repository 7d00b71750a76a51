"""Who did what. The right words can still make a false memory: "you taught me", when it was he who taught."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import Literal

from soulkeep.nlp.patterns import one_of
from soulkeep.nlp.segment import has_chinese, sentences
from soulkeep.persona.check.terms import is_past_verb, key_of, names_in, terms_in
from soulkeep.persona.cues import cue, has, listed, plain
from soulkeep.persona.profile import Persona, Recollection

Actor = Literal["persona", "user", "other"]
Deed = tuple[str, Actor | None, bool]  # what was done, by whom, and whether it is denied


def own_pronoun(persona: Persona) -> str:
    """What the memories call their subject: "he", "她"… Empty if they are in the first person."""
    pronouns = listed("check.roles.third")
    openers = Counter(
        pronoun
        for memory in persona.memories
        for clause in cue("check.clause_break").split(plain(memory.text).replace(". ", ", "))
        for pronoun in pronouns
        if re.match(rf"\s*{pronoun}(?![a-z])", clause)
    )
    ranked = [*openers.most_common(2), ("", 0), ("", 0)]
    return ranked[0][0] if ranked[0][1] >= max(1, 2 * ranked[1][1]) else ""


def cast(persona: Persona, *, in_record: bool) -> dict[str, Actor]:
    """The words that stand for each of the two."""
    actors: dict[str, Actor] = dict.fromkeys(listed("check.roles.first"), "persona")
    actors |= dict.fromkeys(listed("check.roles.second"), "user")
    if in_record:
        actors |= dict.fromkeys(map(plain, filter(None, persona.user_names)), "user")
        actors |= dict.fromkeys(filter(None, (own_pronoun(persona), *plain(persona.name).split())), "persona")
    return actors


def reversed_in(clause: str, memory: Recollection, persona: Persona) -> list[str]:
    """The deeds that the clause gives to the wrong one of the two, or that the memory says never happened."""
    recorded = defaultdict(list)
    # In a quotation or a first-person memory "I" may be either of them, so only its denials count.
    named = (name for part in sentences(memory.text) for name in names_in(part) if name.isascii())
    others: dict[str, Actor] = dict.fromkeys(named, "other")
    for text, actors in ((memory.text, others | _named_only(persona)), (memory.quote, {})):
        for deed, actor, denied in _deeds(text, actors):
            recorded[deed].append((actor, denied))
    quoted = {deed for deed, _, _ in _deeds(memory.quote, {})}
    wrong = []
    speakers = cast(persona, in_record=False)
    if not has_chinese(clause):  # where "she" is neither of the two
        speakers |= dict.fromkeys(listed("check.roles.third"), "other")
    for deed, actor, denied in _deeds(clause, speakers):
        doers = {doer for doer, _ in recorded[deed]}
        swapped = actor and doers and not doers & {actor, None} and deed not in quoted
        never = recorded[deed] and not denied and all(was_denied for _, was_denied in recorded[deed])
        if (swapped and not denied) or never:
            wrong.append(deed)
    return wrong


def _named_only(persona: Persona) -> dict[str, Actor]:
    spoken = cast(persona, in_record=False)
    return {word: actor for word, actor in cast(persona, in_record=True).items() if word not in spoken}


def _deeds(text: str, actors: dict[str, Actor]) -> Iterator[Deed]:
    for sentence in map(plain, sentences(text)):
        yield from (_chinese_deeds if has_chinese(sentence) else _english_deeds)(sentence, actors)


def _english_deeds(sentence: str, actors: dict[str, Actor]) -> Iterator[Deed]:
    """A past verb belongs to the word before it, or after "and" to whoever acted last."""
    found = [w for w in re.findall(r"[a-z']+|,", sentence) if w not in listed("check.roles.between")]
    last: Actor | None = None
    for before, word in zip(["", *found], found, strict=False):
        denied = before in listed("check.roles.denials")
        if not (is_past_verb(word) or denied):
            continue
        last = last if before in listed("check.roles.joiners") else actors.get(before)
        if word not in listed("check.roles.light"):
            yield key_of(word), last, denied


def _chinese_deeds(sentence: str, actors: dict[str, Actor]) -> Iterator[Deed]:
    """Words are cut differently from text to text, so a deed is a verb's telling character."""
    names = one_of({*actors, *listed("check.roles.third")})
    last: Actor | None = None
    for clause in cue("check.clause_break").split(sentence):
        subjects = [
            found
            for found in re.finditer(names, clause)
            if not has("check.roles.not_subject", f"{clause[: found.start()]}#{clause[found.end() :]}")
        ]
        passive = has("check.roles.passive", clause)
        for term in terms_in(clause):
            place = clause.find(term.word)
            before = [found[0] for found in subjects if found.start() < place]
            actor = None if passive else actors.get(before[-1]) if before else last
            denied = has("check.roles.denied", clause[:place])
            if term.weight == 1:
                yield from ((char, actor, denied) for char in term.word if char not in listed("words.slight"))
        last = actors.get(subjects[-1][0]) if subjects else last
