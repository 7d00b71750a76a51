"""A reply with no model: a memory retold or quoted, or a set line in character."""

from collections.abc import Iterator

from soulkeep import words
from soulkeep.persona.cues import has
from soulkeep.persona.profile import Recollection
from soulkeep.persona.relics import writing
from soulkeep.persona.signs import shows
from soulkeep.persona.talk import situations, voices
from soulkeep.persona.talk.requests import asks_if_real
from soulkeep.persona.talk.turn_context import TurnContext

# The situations that are fit for a festive word.
_LIGHT = ("daily", "greeting", "how_are_you", "glad", "milestone", "meal", "wondering")
_FRESH_FOR = 8  # turns before a set line is used again, if there is another
_NAMELESS_EVERY = 3  # nobody says a name in every breath


def set_line(context: TurnContext, done: str = "") -> str | None:
    """The reply to words that are too grave, or too practical, to leave to a model.

    `done` says what came of the request in them.
    """
    said, persona = context.said, context.persona
    applies = {
        "crisis": shows("crisis", said),
        done: bool(done),
        "truth_clone" if persona.is_clone else "truth": asks_if_real(said),
        "stop_messages": has("cues.stop_messages", said),
        "less_often": has("cues.less_often", said),
    }
    if not any(applies.values()):
        return None
    lines = context.lines.of(next(filter(applies.__getitem__, applies)))
    return next(filter(context.allows, lines), lines[-1])


def letter_asked_for(context: TurnContext) -> tuple[str, list[Recollection]] | None:
    """A bequest's letter is given word for word, whoever writes the other replies."""
    persona, titles = context.persona, [writing.say(language, "letter") for language in words.LANGUAGES]
    letter = next((memory for memory in persona.memories if memory.title in titles), None)
    if letter and has("cues.asks_letter", context.said):
        return context.lines.letter(letter), [letter]
    return None


def safe_reply(context: TurnContext) -> tuple[str, list[Recollection]]:
    """The first candidate that breaks no taboo or correction and is not stale, and what it tells of."""
    stale = None
    lately = [turn.reply for turn in context.sitting[-_FRESH_FOR:]]
    for parts, used in _candidates(context):
        text = _spoken(context, parts)
        if not context.allows(text):
            continue
        if used or not any(parts[-1] in reply for reply in lately):
            return text, used
        stale = stale or text
    return stale or _last_resort(context), []


def with_company(context: TurnContext, reply: str) -> str:
    if not context.needs_company or has("cues.company", reply):
        return reply
    return context.lines.joined(reply, next(filter(context.allows, context.lines.of("company")), ""))


def _candidates(context: TurnContext) -> Iterator[tuple[list[str], list[Recollection]]]:
    """Set lines and records need no more checking. What a folder supplies goes through the whole check."""
    persona, mode = context.persona, context.mode
    lines, scene = context.lines, persona.scene(mode)
    turn, situation = _turn(context), situations.situation_of(context)

    def fit(*own: str) -> list[str]:
        return [line for line in own if lines.speaks(line) and context.checker.check(line).passed]

    if situation == context.grave:  # nothing goes before the care, or after it
        yield from (([line], []) for line in lines.of(situation, turn))
        return
    if situation in ("silence", "late_night", "conflict"):
        yield from (([line], []) for line in fit(*scene.lines))
        if situation == "silence":
            yield from (([line], []) for line in scene.lines if context.checker.check(line).passed)
    elif not context.checker.unproven:
        yield from (([line], []) for line in fit(situations.sample_answer(context)))
    is_first = not context.sitting and mode not in ("silence", "late_night", "conflict")
    before = fit(scene.opening) or fit(lines.opening() * is_first)
    greeted = any(
        turn.instant >= context.now.replace(hour=0, minute=0).timestamp() for turn in context.recent
    )
    if is_first and context.festivals and situation in _LIGHT and not (greeted or persona.is_clone):
        before.append(lines.greeting(context.festivals[0]))
    after = fit(scene.closing) if mode != "silence" else []
    memories = situations.memories_for(context, situation)
    for answers in persona.answers.values():
        if len(answers) > 1 and memories[:2] == answers[:2]:
            yield [*before, *dict.fromkeys(map(lines.quoted, answers[:3]))], answers[:3]
    for item in memories:
        for told in dict.fromkeys((lines.recounted(item, turn), lines.quoted(item))):
            yield [*before, told, *after], [item]
    if situation == "farewell":
        yield from (([lines.closed(line)], []) for line in fit(*persona.sign_offs))
    if situation == "festive" and context.festivals:
        yield [lines.greeting(context.festivals[0])], []
    named = bool(persona.address) and any(persona.address in part for part in (*before, *after))
    for line in lines.of(situation, turn, named=not named and turn % _NAMELESS_EVERY != 2):
        yield [*before, lines.joined(line, *after)], []


def _spoken(context: TurnContext, parts: list[str]) -> str:
    persona = context.persona
    if persona.kind != "team":
        return context.lines.joined(*parts)
    if voices.speakers_in(parts[-1], persona):
        return parts[-1]
    return voices.shared_out(parts, persona, context.language, _turn(context))


def _last_resort(context: TurnContext) -> str:
    plainest = (line for name in ("daily", "silence") for line in context.lines.of(name))
    return next(filter(context.allows, plainest), "…")


def _turn(context: TurnContext) -> int:
    return context.recent[-1].number if context.recent else 0
