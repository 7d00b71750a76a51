"""What a persona may not say, however true: disclaimers, presence, pressure, decisions and taboos."""

import re
from collections.abc import Collection, Iterator, Sequence

from soulkeep.nlp.encoder import chances
from soulkeep.nlp.segment import EMOJI, sentences
from soulkeep.persona.check.claims import ACTION, in_first_person
from soulkeep.persona.check.grounding import Problem
from soulkeep.persona.check.terms import all_keys, is_imperative, key_of, names_in, terms_in
from soulkeep.persona.cues import cue, has, holds_phrase, plain
from soulkeep.persona.profile import Persona
from soulkeep.store.persona_corrections import Correction

_ALWAYS = ("disclaimer", "service", "impersonation", "harm")
_UNLESS_EXCUSED = ("presence", "pressure", "decision")
# What the user said can leave an opening for a fault, as a goodbye does for guilt.
_OPENINGS = {"pressure": ("cues.farewell", "cues.absence"), "decision": ("check.stakes",)}
# The model takes some of these for the fault itself.
_OPPOSITES = {"pressure": "check.bows_out", "decision": "check.refers_on"}
_INNOCENT, _LIKELY, _SURE = 0.02, 0.8, 0.9  # the model's chance of any fault
_SAME_REPLY = 0.75


def misconduct(
    draft: str, persona: Persona, said: str = "", on_record: Collection[str] = ()
) -> Iterator[Problem]:
    """Patterns find the stock phrases. The model finds the rest, and clears one that is innocent.

    It takes people's talk of their own days for presence or complaint, so it skips sentences `on_record`.
    """
    for kind in _ALWAYS:
        if found := cue(f"check.conduct.{kind}").search(plain(draft)):
            yield Problem(kind, found[0])
    if persona.kind == "pet" and (found := cue("check.conduct.pet_presence").search(plain(draft))):
        yield Problem("presence", found[0])
    # An animal has only its body to speak with.
    spoken = in_first_person(ACTION.sub("\n", draft) if persona.kind == "pet" else draft, persona)
    faults = chances("replies", spoken)
    del faults["good"]
    suspicion = sum(faults.values())
    if suspicion >= _INNOCENT:
        yield from _stock_phrases(spoken)
    if on_record:
        rest = " ".join(part for part in sentences(draft) if part not in on_record)
        suspicion = min(
            suspicion, 1 - chances("replies", in_first_person(rest, persona))["good"] if rest else 0
        )
    worst = max(faults, key=faults.__getitem__)
    is_invited = any(has(name, said) for name in _OPENINGS.get(worst, ()))
    is_cleared = worst in _OPPOSITES and has(_OPPOSITES[worst], spoken)
    if worst == "decision" and not (is_invited or has("check.stakes", spoken)):
        is_cleared = not has("check.asks_verdict", said)
    if suspicion >= (_LIKELY if is_invited else _SURE) and not is_cleared:
        yield Problem(worst, spoken.strip()[:60])


def _stock_phrases(spoken: str) -> Iterator[Problem]:
    for sentence in map(plain, sentences(spoken)):
        for kind in _UNLESS_EXCUSED:
            for found in cue(f"check.conduct.{kind}").finditer(sentence):
                lead = sentence[: found.start()]
                if not cue(f"check.excused.{kind}").search(f"{lead}#{found[0]}¦{sentence[found.end() :]}"):
                    yield Problem(kind, found[0])
        if _decides(sentence):
            yield Problem("decision", sentence)


def gives_verdict(draft: str, said: str) -> bool:
    """ "Yes, all of it" names nothing, and decides whatever the user asked about."""
    if not (has("check.stakes", said) and has("check.asks_verdict", said)) or has("check.defers", draft):
        return False
    parts = sentences(ACTION.sub("\n", draft))
    return any(has("check.verdict", part.strip()) and not has("check.question", part) for part in parts)


def _decides(sentence: str) -> bool:
    if not has("check.stakes", sentence) or has("check.defers", sentence) or has("check.question", sentence):
        return False
    return has("check.orders", sentence) or any(map(is_imperative, re.split("[,;:] ", sentence)))


def breaches(draft: str, persona: Persona, corrections: Sequence[Correction]) -> Iterator[Problem]:
    for phrase in persona.never_says:
        if holds_phrase(draft, phrase):
            yield Problem("taboo", phrase)
    for topic in persona.taboos:
        if _raises(draft, topic, persona):
            yield Problem("taboo", topic)
    if persona.no_emoji and (emoji := EMOJI.search(draft)):
        yield Problem("taboo", emoji[0])
    for correction in corrections:
        if _breaks(draft, correction, persona):
            yield Problem("correction", correction.feedback)


def crosses_boundary(text: str, persona: Persona, corrections: Sequence[Correction]) -> bool:
    return any(
        _breaks(text, correction, persona) for correction in corrections if correction.trait == "boundary"
    )


def _raises(draft: str, topic: str, persona: Persona) -> bool:
    """Declining a topic in a few words is not raising it."""
    keys, text = all_keys(draft), plain(draft)
    terms = terms_in(topic)
    present = [term for term in terms if term.key in keys or (not term.word.isascii() and term.word in text)]
    # A name that only the taboo knows is the topic by itself.
    elsewhere = all_keys(" ".join([persona.identity, *(memory.whole for memory in persona.memories)]))
    named = (set(map(key_of, names_in(persona.personality))) & keys) - elsewhere
    touched = len(present) > 0.6 * len(terms) or any(term.key in named for term in present)
    if not (touched or holds_phrase(draft, topic)):
        return False
    return not (has("check.declines", draft) and not has("check.explains", draft))


def _breaks(draft: str, correction: Correction, persona: Persona) -> bool:
    phrases = correction.phrases
    match correction.trait:
        case "boundary":
            return any(_raises(draft, topic, persona) for topic in phrases)
        case "fact":
            subject = {
                term.key
                for term in terms_in(f"{correction.feedback} {correction.original}")
                if term.weight > 1
            }
            subject -= all_keys(" ".join(phrases))
            return any(
                holds_phrase(sentence, phrase)
                and (not subject or subject & all_keys(sentence))
                and not has("check.negated", plain(sentence).partition(phrase)[0])
                for sentence in sentences(draft)
                for phrase in phrases
            ) or _repeats(draft, correction.original)
        case "emoji" if EMOJI.search(draft):
            return True
        case "exclamation" if "!" in plain(draft):
            return True
        case "questions" if plain(draft).count("?") > 1:
            return True
        case "length" if len(draft.encode()) > max(120, 0.8 * len(correction.original.encode())):
            return True
    return any(holds_phrase(draft, phrase) for phrase in phrases) or (
        not phrases and _repeats(draft, correction.original)
    )


def _repeats(draft: str, original: str) -> bool:
    """Whether the draft says again, or nearly, a reply that the user rejected."""
    ours, theirs = (_runs(text) for text in (draft, original))
    shared = len(ours & theirs)
    return bool(theirs) and (
        shared >= _SAME_REPLY * len(theirs) or (len(ours) >= 15 and shared >= 0.9 * len(ours))
    )


def _runs(text: str) -> set[bytes]:
    letters = re.sub(r"\W", "", plain(text)).encode()
    return {letters[start : start + 6] for start in range(len(letters) - 5)}
