"""What a message calls for, when the reply has to come from set lines and memories."""

from soulkeep import words
from soulkeep.nlp.segment import sentences
from soulkeep.persona.check.conduct import breaches
from soulkeep.persona.check.terms import keys_in
from soulkeep.persona.cues import has, holds_phrase, is_question, plain
from soulkeep.persona.profile import Recollection
from soulkeep.persona.signs import shows
from soulkeep.persona.talk.answers import answers_to, asks
from soulkeep.persona.talk.modes import grave_news
from soulkeep.persona.talk.turn_context import TurnContext

# A taboo is no reason to turn away from someone who is grieving over it.
_TENDER = ("sorry", "the_end", "whereabouts", "blessing", "left_me", "marks_the_day")
_LEAVE_ROOM_FOR_A_MEMORY = ("unknown", "wondering", "no_more", "daily", "told", "story", "festive")
_CLEAR_FEELING = {"negative": 3, "positive": 5}
_ASKED_AROUND = ("misses", "thanks", "apology", "wishes", "grief", "late_night", "loves")


def situation_of(context: TurnContext) -> str:
    said, mode = context.said, context.mode
    names = words.entry("en", "persona_cues.situations")
    named: str | None = next((name for name in names if has(f"cues.situations.{name}", said)), None)
    if named and named in _TENDER and not context.correction:
        return named
    if context.grave and not context.correction:
        return context.grave
    if mode in ("conflict", "silence"):
        return mode
    if context.correction:
        return "conflict"
    if any(problem.found in context.persona.taboos for problem in breaches(said, context.persona, [])):
        return "declined"
    if context.checker.unproven and not (named and not has("cues.told", said)):
        invited = (
            context.sitting and context.sitting[-1].mode == "memory" and not context.sitting[-1].evidence
        )
        return "story" if invited and not is_question(said) else "told"
    if has("cues.advice", said):
        return "advice"
    if mode == "late_night" and named not in ("goodnight", "farewell"):
        return mode
    if shows("festive", said):
        return "festive"
    if named:
        return named
    if context.thread:
        if any(turn.evidence for turn in context.thread):
            return "no_more"
        return "unknown" if is_question(context.thread[0].said) else "wondering"
    if any(map(is_question, sentences(said))) or has("cues.asks_about", said):
        return "wondering" if has("cues.asks_opinion", said) and mode != "memory" else "unknown"
    if context.sitting and grave_news(context.sitting[-1].said):
        return "sad"  # they are still telling it
    if mode == "memory" and context.feeling.sentiment != "negative":
        return "story"
    called = plain(said).strip(" .!,。")
    if called and any(
        holds_phrase(name, called) for name in (*context.persona.aliases, context.persona.relation)
    ):
        return "greeting"
    # "Good to hear" in answer to sad news is far worse than a plain "go on".
    feeling = context.feeling
    is_clear = feeling.intensity >= _CLEAR_FEELING.get(feeling.sentiment, 0)
    return {"negative": "sad", "positive": "glad"}.get(feeling.sentiment, "daily") if is_clear else "daily"


def memories_for(context: TurnContext, situation: str) -> list[Recollection]:
    said = context.said
    asked_around = situation in _ASKED_AROUND and (has("cues.asks_about", said) or has("cues.told", said))
    has_room = situation in _LEAVE_ROOM_FOR_A_MEMORY or (situation in ("sad", "glad") and asks(said))
    return answers_to(context) if has_room or asked_around else []


def sample_answer(context: TurnContext) -> str:
    """The Relic's own answer, if one of its sample dialogues opens with this very remark."""
    ours = keys_in(context.said)
    for asked, answer in context.persona.exchanges:
        if (theirs := keys_in(asked)) and theirs == ours and is_question(asked) == is_question(context.said):
            return answer if has("cues.denies", asked) == has("cues.denies", context.said) else ""
    return ""
