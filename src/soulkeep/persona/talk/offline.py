"""A reply with no model: a memory retold or quoted, or a set line in character."""

from collections.abc import Iterator

from soulkeep import words
from soulkeep.persona.check.conduct import breaches
from soulkeep.persona.cues import has
from soulkeep.persona.profile import Recollection
from soulkeep.persona.relics import writing
from soulkeep.persona.signs import shows
from soulkeep.persona.talk import situations, voices
from soulkeep.persona.talk.lines import Lines
from soulkeep.persona.talk.requests import asks_if_real
from soulkeep.persona.talk.setting import Setting

_LIGHT = (
    "daily",
    "greeting",
    "how_are_you",
    "glad",
    "milestone",
    "meal",
    "wondering",
)  # fit for a festive word
_FRESH_FOR = 8  # turns before a set line is used again, if there is another
_NAMELESS_EVERY = 3  # nobody says a name in every breath


def set_line(setting: Setting, done: str = "") -> str | None:
    """The reply to words that are too grave, or too practical, to leave to a model.

    `done` says what came of the request in them.
    """
    said, persona = setting.said, setting.persona
    applies = {
        "crisis": shows("crisis", said),
        done: bool(done),
        "truth_clone" if persona.is_clone else "truth": asks_if_real(said),
        "stop_messages": has("cues.stop_messages", said),
        "less_often": has("cues.less_often", said),
    }
    if not any(applies.values()):
        return None
    lines = Lines(persona, setting.language).of(next(filter(applies.__getitem__, applies)))
    return next((line for line in lines if not any(breaches(line, persona, setting.corrections))), lines[-1])


def letter_asked_for(setting: Setting) -> tuple[str, list[Recollection]] | None:
    """A bequest's letter is given word for word, whoever writes the other replies."""
    persona, titles = setting.persona, [writing.say(language, "letter") for language in words.LANGUAGES]
    letter = next((memory for memory in persona.memories if memory.title in titles), None)
    if letter and has("cues.asks_letter", setting.said):
        return Lines(persona, setting.language).letter(letter), [letter]
    return None


def safe_reply(setting: Setting) -> tuple[str, list[Recollection]]:
    """The first candidate that breaks no taboo or correction and is not stale, and what it tells of."""
    persona, stale = setting.persona, None
    lately = [turn.reply for turn in setting.sitting[-_FRESH_FOR:]]
    for parts, used in _candidates(setting):
        text = _spoken(setting, parts)
        if any(breaches(text, persona, setting.corrections)):
            continue
        if used or not any(parts[-1] in reply for reply in lately):
            return text, used
        stale = stale or text
    return stale or _last_resort(setting), []


def with_company(setting: Setting, reply: str) -> str:
    if not setting.needs_company or has("cues.company", reply):
        return reply
    lines = Lines(setting.persona, setting.language)
    allowed = (
        line for line in lines.of("company") if not any(breaches(line, setting.persona, setting.corrections))
    )
    return lines.joined(reply, next(allowed, ""))


def _candidates(setting: Setting) -> Iterator[tuple[list[str], list[Recollection]]]:
    """Set lines and records need no more checking. What a folder supplies goes through the whole check."""
    persona, mode = setting.persona, setting.mode
    lines, scene = Lines(persona, setting.language), persona.scene(mode)
    turn, situation = _turn(setting), situations.situation_of(setting)

    def fit(*own: str) -> list[str]:
        return [line for line in own if lines.speaks(line) and setting.checker.check(line).passed]

    if situation == setting.grave:  # nothing goes before the care, or after it
        yield from (([line], []) for line in lines.of(situation, turn))
        return
    if situation in ("silence", "late_night", "conflict"):
        yield from (([line], []) for line in fit(*scene.lines))
        if situation == "silence":
            yield from (([line], []) for line in scene.lines if setting.checker.check(line).passed)
    elif not setting.checker.unproven:
        yield from (([line], []) for line in fit(situations.sample_answer(setting)))
    is_first = not setting.sitting and mode not in ("silence", "late_night", "conflict")
    before = fit(scene.opening) or fit(lines.opening() * is_first)
    greeted = any(
        turn.instant >= setting.now.replace(hour=0, minute=0).timestamp() for turn in setting.recent
    )
    if is_first and setting.festivals and situation in _LIGHT and not (greeted or persona.is_clone):
        before.append(lines.greeting(setting.festivals[0]))
    after = fit(scene.closing) if mode != "silence" else []
    memories = situations.memories_for(setting, situation)
    for answers in persona.answers.values():
        if len(answers) > 1 and memories[:2] == answers[:2]:
            yield [*before, *dict.fromkeys(map(lines.quoted, answers[:3]))], answers[:3]
    for item in memories:
        for told in dict.fromkeys((lines.recounted(item, turn), lines.quoted(item))):
            yield [*before, told, *after], [item]
    if situation == "farewell":
        yield from (([lines.closed(line)], []) for line in fit(*persona.sign_offs))
    if situation == "festive" and setting.festivals:
        yield [lines.greeting(setting.festivals[0])], []
    named = bool(persona.address) and any(persona.address in part for part in (*before, *after))
    for line in lines.of(situation, turn, named=not named and turn % _NAMELESS_EVERY != 2):
        yield [*before, lines.joined(line, *after)], []


def _spoken(setting: Setting, parts: list[str]) -> str:
    persona = setting.persona
    if persona.kind != "team":
        return Lines(persona, setting.language).joined(*parts)
    if voices.speakers_in(parts[-1], persona):
        return parts[-1]
    return voices.shared_out(parts, persona, setting.language, _turn(setting))


def _last_resort(setting: Setting) -> str:
    lines = Lines(setting.persona, setting.language)
    plainest = (line for name in ("daily", "silence") for line in lines.of(name))
    return next((x for x in plainest if not any(breaches(x, setting.persona, setting.corrections))), "…")


def _turn(setting: Setting) -> int:
    return setting.recent[-1].number if setting.recent else 0
