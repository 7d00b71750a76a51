"""What is worth keeping of a turn. Only the user's words are read: never the persona's."""

import os

from soulkeep.home import Home
from soulkeep.nlp.feelings import Feeling
from soulkeep.nlp.own_words import own_words
from soulkeep.nlp.segment import sentences
from soulkeep.persona.check.terms import keys_in, names_in, numbers_in, terms_in
from soulkeep.persona.check.verdict import heard_in
from soulkeep.persona.cues import each_cue, has, holds_phrase, plain
from soulkeep.persona.memory import records
from soulkeep.persona.profile import Persona
from soulkeep.persona.signs import shows
from soulkeep.persona.talk.requests import asks_if_real, request_in
from soulkeep.printable import one_line
from soulkeep.store import persona_memories
from soulkeep.store.persona_corrections import Correction
from soulkeep.store.persona_memories import Layer, Memory
from soulkeep.store.persona_turns import Turn

_LONGEST = 400
_MOST_A_TURN = 8
_STRONG_FEELING = 6
_SAME, _SIMILAR = 0.75, 0.5  # shared words: one fact again; one feeling again
_IN_A_ROW = 3
_AFTER_REPAIR = 0.8


def learn_from(
    home: Home,
    persona: Persona,
    turn: Turn,
    feeling: Feeling,
    correction: Correction | None,
    *,
    repaired: bool,
) -> None:
    learner = Learner(home, persona, turn)
    if correction:
        learner.corrected(correction)
    elif turn.mode != "conflict" and not (
        shows("crisis", turn.said) or asks_if_real(turn.said) or request_in(turn.said)
    ):
        learner.heard(own_words(turn.said), feeling)
    if repaired:
        learner.repaired()
    records.tidy(home.db, persona.id, turn.instant)


def entity_of(text: str) -> str:
    for pattern in each_cue("cues.settles", text):
        if match := pattern.search(plain(text)):
            return match.lastgroup or match[1]
    return ""


class Learner:
    def __init__(self, home: Home, persona: Persona, turn: Turn) -> None:
        self._home, self._persona, self._turn = home, persona, turn
        self._known = [memory for memory in records.held(home, persona.id) if memory.status != "contradicted"]

    def heard(self, said: str, feeling: Feeling) -> None:
        for part in heard_in(said):
            if part.standing == "told":
                if terms_in(part.text) and not self._on_record(part.text):
                    self._keep_it(part.text, "long_term", "told", 0.6, 0.6)
                continue
            for sentence in _statements(part.text)[:_MOST_A_TURN]:
                self._statement(sentence)
            kind = next((kind for kind in ("comfort", "anniversary") if has(f"cues.{kind}", part.text)), None)
            pained = (
                feeling.sentiment == "negative"
                and feeling.intensity >= _STRONG_FEELING
                and not feeling.hostile
            )
            if (kind or pained) and terms_in(part.text) and not has("check.question", part.text):
                self._keep_it(part.text, "emotional", kind or "pain", 0.8, max(feeling.intensity / 10, 0.6))

    def corrected(self, correction: Correction) -> None:
        if correction.trait == "fact":
            for memory in self._known:
                wrong = any(holds_phrase(memory.content, phrase) for phrase in correction.phrases)
                if wrong and len(keys_in(memory.content) & keys_in(correction.feedback)) > 1:
                    self._contradict(memory)
        if correction.phrases and correction.trait in ("fact", "boundary"):
            kind = "boundary" if correction.trait == "boundary" else "correction"
            self._keep_it(correction.feedback, "long_term", kind, 0.95, 0.9)

    def repaired(self) -> None:
        """Each mended quarrel takes some of the sting out of what hurt lately."""
        for memory in self._known:
            if memory.kind == "pain" and (
                memory.turns[-1][0] == self._turn.session
                or keys_in(memory.content) & keys_in(self._turn.said)
            ):
                memory.importance = round(memory.importance * _AFTER_REPAIR, 2)
                persona_memories.save(self._home.db, memory)
        self._keep_it(self._turn.said, "emotional", "repair", 0.8, 0.4)

    def _on_record(self, text: str) -> bool:
        keys = keys_in(text)
        return any(keys <= keys_in(memory.whole) for memory in self._persona.memories)

    def _statement(self, sentence: str) -> None:
        terms, entity = terms_in(sentence), entity_of(sentence)
        specific = bool(names_in(sentence) or numbers_in(sentence))
        weighty = bool(entity) or has("cues.weighty", sentence)
        if not (terms or specific or weighty):
            return
        personal = has("cues.about_self", sentence) and not has("cues.passing", sentence)
        if (weighty or specific or personal) and not has("cues.unsure", sentence):
            self._keep_it(
                sentence, "long_term", "fact", 0.8, 0.8 if weighty else 0.6 if specific else 0.4, entity
            )
        else:
            self._keep_it(sentence, "working", "remark", 0.4, 0.3)

    def _keep_it(
        self, text: str, layer: Layer, kind: str, confidence: float, importance: float, entity: str = ""
    ) -> None:
        now, text = self._turn.instant, one_line(text, _LONGEST)
        memory = self._same(text, layer, kind)
        if memory is None:
            private = records.is_private(self._home, text)
            item = (f"k{os.urandom(5).hex()}", self._persona.id, layer, kind, entity, text)
            memory = Memory(*item, [], confidence, importance, private, False, "active", now, now, now)
            for older in self._known:
                if kind == "fact" == older.kind and _is_overturned(older, memory):
                    self._contradict(older)
            self._known.append(memory)
        else:
            memory.confidence = round(min(0.98, max(memory.confidence + 0.1, confidence)), 2)
            memory.importance = max(memory.importance, importance)
            memory.status, memory.confirmed = "active", now
        memory.turns = [*memory.turns[-9:], [self._turn.session, self._turn.number]]
        if memory.layer == "working" and (layer == "long_term" or _recurs(memory)):
            memory.layer, memory.kind = "long_term", "fact"
            if layer == "long_term":
                memory.content, memory.entity = text, entity
        persona_memories.save(self._home.db, memory)

    def _same(self, text: str, layer: Layer, kind: str) -> Memory | None:
        def fits(memory: Memory) -> bool:
            if memory.status == "contradicted":
                return False
            if "emotional" in (layer, memory.layer):
                return memory.kind == kind and (kind == "repair" or _shared(text, memory.content) >= _SIMILAR)
            alike = (memory.kind == "told") == (kind == "told") and _shared(text, memory.content) >= _SAME
            return alike and _particulars(text) == _particulars(memory.content)

        return next(filter(fits, reversed(self._known)), None)

    def _contradict(self, memory: Memory) -> None:
        memory.status = "contradicted"
        persona_memories.save(self._home.db, memory)


def _statements(text: str) -> list[str]:
    """Sentences that ask nothing. One that leans on the last ("Her name is Pip") stays with it."""
    found: list[str] = []
    for sentence in sentences(text):
        if has("check.question", sentence):
            continue
        if found and has("cues.leans_back", sentence):
            found[-1] += f" {sentence}"
        else:
            found.append(sentence)
    return found


def _shared(one: str, other: str) -> float:
    ours, theirs = keys_in(one), keys_in(other)
    return len(ours & theirs) / len(ours | theirs) if ours or theirs else float(plain(one) == plain(other))


def _particulars(text: str) -> tuple[object, ...]:
    return set(names_in(text)), set(numbers_in(text)), has("cues.denies", text)


def _is_overturned(older: Memory, newer: Memory) -> bool:
    if newer.entity and older.entity == newer.entity:
        # "I live in Leeds, near the station" adds to "I live in Leeds".
        before, now = keys_in(older.content), keys_in(newer.content)
        adds = before <= now or now <= before
        return not adds or _particulars(older.content)[1:] != _particulars(newer.content)[1:]
    flipped = has("cues.denies", older.content) != has("cues.denies", newer.content)
    return flipped and _shared(older.content, newer.content) >= _SIMILAR


def _recurs(memory: Memory) -> bool:
    """In two sittings, or three turns running. A guess stays a guess, however often it is made."""
    numbers = [number for _, number in memory.turns[-_IN_A_ROW:]]
    running = len(numbers) == _IN_A_ROW and numbers[-1] - numbers[0] == _IN_A_ROW - 1
    return (running or len({session for session, _ in memory.turns}) > 1) and not has(
        "cues.unsure", memory.content
    )
