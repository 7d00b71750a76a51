"""The words of a proactive message: an occasion and a real memory, through the check."""

import re
import zlib
from collections.abc import Sequence
from contextlib import suppress

from soulkeep import words
from soulkeep.home import Home
from soulkeep.llm.protocol import ModelError
from soulkeep.llm.setup import configured_model
from soulkeep.nlp.feelings import feel
from soulkeep.persona.check.verdict import Checker
from soulkeep.persona.cues import cue, has, holds_phrase, plain
from soulkeep.persona.evolution import corrections
from soulkeep.persona.proactive.occasions import Occasion
from soulkeep.persona.profile import Persona, Recollection
from soulkeep.persona.talk import drafting
from soulkeep.persona.talk.lines import Lines
from soulkeep.persona.talk.turn import prompt_for
from soulkeep.persona.talk.turn_context import read_turn_context
from soulkeep.recall.texts import rank_texts
from soulkeep.store import persona_corrections

_TRIED = 8  # memories
_RESTED = 3  # of the latest, which are not told again unless the day is theirs


def compose(
    home: Home, persona: Persona, occasion: Occasion, lately: Sequence[str] = ()
) -> tuple[str, list[Recollection]] | None:
    """None if nothing can be said within the persona's taboos. `lately` are memories to leave for later."""
    persona = corrections.applied(persona, persona_corrections.in_force(home.db, persona.id))
    lines, checker = Lines(persona), _checker(home, persona, occasion)
    if occasion.festival:
        heads = [lines.greeting(occasion.festival)]
    else:
        situation = {"weather": occasion.origin, "random": "random"}.get(occasion.type, occasion.mood)
        heads = lines.of(situation, label=f"“{occasion.label}”")
    opening = lines.opening() if persona.kind == "pet" and occasion.mood != "bittersweet" else ""
    for memory in [*_memories(persona, occasion, lately)[:_TRIED], None]:
        for head in heads:
            thought = lines.thought_of(memory) if memory else ""
            text = lines.joined(opening, head, thought)
            if (thought or not memory) and checker.check(text).passed and _suits(text, occasion):
                return text, [memory] if memory else []
    return None


def in_own_words(
    home: Home, persona: Persona, occasion: Occasion, text: str, used: list[Recollection]
) -> str:
    """The configured model's wording of the message, if there is a model and its draft passes."""
    with suppress(ModelError):
        if model := configured_model(home, background=True):
            context = read_turn_context(home, persona, "", alone=True)
            context.said = words.say(persona.language, "persona_lines.prompt.first_task", text=text)
            context.mode, context.recalled, context.festivals = "daily", used, []
            context.checker = _checker(home, persona, occasion)
            drafted = drafting.draft_with(model, context, prompt_for(home, context))
            if drafted.text and _suits(drafted.text, occasion) and (drafted.used or not used):
                return drafted.text
    return text


def _checker(home: Home, persona: Persona, occasion: Occasion) -> Checker:
    label = Recollection(occasion.key, occasion.label, when=occasion.origin)
    return Checker(
        persona, (), [label] if occasion.label else [], persona_corrections.in_force(home.db, persona.id)
    )


def _suits(text: str, occasion: Occasion) -> bool:
    return occasion.mood != "bittersweet" or not has("check.cheerful", text)


def _memories(persona: Persona, occasion: Occasion, lately: Sequence[str]) -> list[Recollection]:
    """Those of that very day first, then those on the subject, then any that has not come up lately."""
    usable = [m for m in persona.memories if not m.uncertain and len(m.quote or m.text) <= 240]
    if occasion.mood != "bittersweet":
        feelings = feel([memory.whole for memory in usable])
        usable = [
            memory
            for memory, feeling in zip(usable, feelings, strict=True)
            if not has("check.mournful", memory.whole) and feeling.emotion != "sadness"
        ]
    subject = occasion.label or _name_of(occasion.festival, persona.language)
    matches = rank_texts(subject, [memory.whole for memory in usable], 2) if subject else []
    near = {usable[match.index].id for match in matches if match.relevant}
    month = re.match(r"\d{4}-\d\d", occasion.origin)

    def order(memory: Recollection) -> tuple[int, ...]:
        return (
            not (month and memory.when.startswith(month[0])),
            not (memory.id in near or (subject and holds_phrase(memory.whole, subject))),
            memory.id in lately,
            not memory.quote,
            zlib.crc32(f"{occasion.key}{memory.text}{memory.quote}".encode()),
        )

    # With few memories on record, a plain message is better than the same story every time.
    fresh = [m for m in usable if m.id not in lately[-_RESTED:] or not all(order(m)[:2])]
    # A greeting takes only a memory of that festival.
    return sorted((m for m in fresh if not (occasion.festival and order(m)[1])), key=order)


def _name_of(festival: str, language: str) -> str:
    """A festival's name, which is its greeting less the good wishes."""
    greeting = words.entry(language, "persona_lines.festivals").get(festival, "").partition("{")[0]
    return cue("check.cheerful").sub("", plain(greeting)).strip()
