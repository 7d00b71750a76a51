"""What a message calls for, when the reply has to come from set lines and memories."""

from soulkeep import words
from soulkeep.persona.check.conduct import breaches
from soulkeep.persona.check.knowledge import Source
from soulkeep.persona.check.terms import keys_in
from soulkeep.persona.cues import has, holds_phrase, is_question, plain
from soulkeep.persona.profile import Recollection
from soulkeep.persona.reading.signs import shows
from soulkeep.persona.talk.setting import Setting

# A taboo is no reason to turn away from someone who is grieving over it.
_TENDER = ("sorry", "the_end", "whereabouts", "blessing", "left_me", "marks_the_day")
_LEAVE_ROOM_FOR_A_MEMORY = ("unknown", "wondering", "no_more", "daily", "glad", "sad", "told", "festive")
_CLEAR_FEELING = {"negative": 3, "positive": 5}
_ASKED_AROUND = ("misses", "thanks", "apology", "wishes", "grief", "late_night", "loves")


def situation_of(setting: Setting) -> str:
    said, mode = setting.said, setting.mode
    named = next(
        (
            name
            for name in words.entry("en", "persona_cues.situations")
            if has(f"cues.situations.{name}", said)
        ),
        None,
    )
    if named in _TENDER and not setting.correction:
        return str(named)
    if mode in ("conflict", "silence"):
        return mode
    if setting.correction:
        return "conflict"
    if any(problem.found in setting.persona.taboos for problem in breaches(said, setting.persona, [])):
        return "declined"
    if setting.checker.unproven and not (named and not has("cues.told", said)):
        invited = (
            setting.sitting and setting.sitting[-1].mode == "memory" and not setting.sitting[-1].evidence
        )
        return "story" if invited and not is_question(said) else "told"
    if has("cues.advice", said):
        return "advice"
    if mode == "late_night" and named not in ("goodnight", "farewell"):
        return mode
    if shows("festive", said):
        return "festive"
    if named:
        return str(named)
    if is_question(said) or has("cues.asks_about", said):
        return "unknown" if mode == "memory" else "wondering"
    if mode == "memory" and setting.feeling.sentiment != "negative":
        return "story"
    called = plain(said).strip(" .!,。")
    if called and any(
        holds_phrase(name, called) for name in (*setting.persona.aliases, setting.persona.relation)
    ):
        return "greeting"
    # "Good to hear" in answer to sad news is far worse than a plain "go on".
    feeling = setting.feeling
    is_clear = feeling.intensity >= _CLEAR_FEELING.get(feeling.sentiment, 0)
    return {"negative": "sad", "positive": "glad"}.get(feeling.sentiment, "daily") if is_clear else "daily"


def memories_for(setting: Setting, situation: str) -> list[Recollection]:
    """Those that answer the message. A remark calls one up only by naming it, and only once."""
    said, knowledge = setting.said, setting.checker.knowledge
    asked = is_question(said) or any(
        has(f"cues.{cue}", said) for cue in ("asks_about", "goes_on", "any_story")
    )
    if situation not in (*_LEAVE_ROOM_FOR_A_MEMORY, "story") and not (
        situation in _ASKED_AROUND and has("cues.asks_about", said) | has("cues.told", said)
    ):
        return []
    found = setting.recalled[: len(setting.recalled) - setting.pinned]
    found = [item for item in found if plain(item.text) != plain(said)]
    terms = knowledge.telling_terms(said)
    if setting.checker.unproven:
        found = [item for item in found if item.standing == "told" and asked]
    elif not asked:
        found = [
            item
            for item in found[:1]
            if item.standing == "record"
            and (setting.mode == "memory" or situation != "sad")
            and (
                sum(map(Source(item).has, terms)) >= (1 if setting.mode == "memory" else 2)
                or (not setting.persona.is_clone and set() < keys_in(item.title) <= keys_in(said))
            )
        ]
    elif setting.persona.is_clone:
        # Among thousands of messages something is always near in meaning. An answer shares a word.
        answers = [item for items in setting.persona.answers.values() for item in items]
        found = [
            item for item in found if item in answers or not terms or any(map(Source(item).implies, terms))
        ]
    elif not has("cues.asks_about_self", said):
        found.sort(key=lambda item: item.standing != "record")
    told = {item for turn in setting.sitting for item in turn.evidence}
    wants_another = not terms and any(has(f"cues.{cue}", said) for cue in ("goes_on", "any_story"))
    return found if asked and not wants_another else [item for item in found if item.id not in told]


def sample_answer(setting: Setting) -> str:
    """The Relic's own answer, if one of its sample dialogues opens with this very remark."""
    ours = keys_in(setting.said)
    for asked, answer in setting.persona.exchanges:
        if (theirs := keys_in(asked)) and theirs == ours and is_question(asked) == is_question(setting.said):
            return answer if has("cues.denies", asked) == has("cues.denies", setting.said) else ""
    return ""
