"""Which of the six modes a turn is in, and who the two of them are to each other."""

import re
from collections.abc import Sequence
from datetime import datetime, time

from soulkeep import words
from soulkeep.nlp.feelings import Feeling
from soulkeep.nlp.segment import sentences
from soulkeep.persona.check.verdict import tells_of_shared_past
from soulkeep.persona.cues import cue, has, is_question, plain
from soulkeep.persona.profile import MODES, Mode, Persona
from soulkeep.persona.signs import shows
from soulkeep.store.persona_turns import Turn

NIGHT = (time(22), time(6))
MORNING = time(8)
IDLE_SECONDS = range(5 * 60, 30 * 60)  # any longer, and they have simply come back
_LACKS = {"pet": ("conflict",), "place": ("conflict", "silence"), "moment": ("conflict", "silence")}
_RELATION_OF_KIND = {"pet": "caregiver", "relationship": "counterpart"} | dict.fromkeys(
    ("place", "team", "moment"), "witness"
)


def relationship(persona: Persona) -> str:
    if persona.is_clone:
        return "self"
    relations = ("partner", "family", "colleague", "friend")
    named = (name for name in relations if has(f"folder.relations.{name}", persona.relation))
    return _RELATION_OF_KIND.get(persona.kind) or next(named, "acquaintance")


def within(moment: time, hours: tuple[time, time]) -> bool:
    start, end = hours
    return start <= moment < end if start <= end else moment >= start or moment < end


def is_minimal(said: str) -> bool:
    """One character, an ellipsis, emoji or a grunt."""
    letters = "".join(re.findall(r"[^\W_]", plain(said)))
    return len(letters) <= 1 or bool(cue("cues.minimal").fullmatch(letters))


def is_conflict(persona: Persona, said: str) -> bool:
    # "Alden would never say that" is "he would never say that".
    text = plain(said)
    for name in {part for alias in persona.aliases for part in re.findall(r"[^\W\d_]{2,}", plain(alias))}:
        text = re.sub(rf"(?<![a-z]){name}(?![a-z])", "he" if name.isascii() else "ta", text)
    if is_question(said) and not (has("cues.of_you", said) or has("cues.conflict", text)):
        return False  # the model hears doubt in "What was I allergic to, again?"
    return shows("conflict", said) or (
        text != plain(said) and has("cues.conflict", text) and shows("conflict", text)
    )


def grave_news(said: str) -> str:
    """ "death", "illness" or "blow", if the user tells of one. The death of the persona is no news."""
    told = [cue("cues.not_grave").sub(" ", plain(part)) for part in sentences(said) if not is_question(part)]
    kinds = words.entry("en", "persona_cues.grave")
    return next((kind for kind in kinds for part in told if has(f"cues.grave.{kind}", part)), "")


def choose_mode(
    persona: Persona,
    said: str,
    now: datetime,
    *,
    feeling: Feeling,
    session: Sequence[Turn] = (),
    festive_day: bool = False,
    touches_memory: bool = False,
) -> Mode:
    """The highest mode that applies. `session` is the sitting so far."""
    last = session[-1] if session else None
    was = last.mode if last else "daily"
    minimal, clock = is_minimal(said), now.time()
    low, lighter = feeling.sentiment == "negative", feeling.sentiment == "positive"
    moved_on = has("cues.present_day", said)
    night = persona.scene("late_night").hours or NIGHT
    weary = shows("weary", said) or (low and feeling.emotion in ("sadness", "anxiety"))
    paused = last is not None and (
        is_minimal(last.said) or int(now.timestamp()) - last.instant in IDLE_SECONDS
    )
    cross = feeling.hostile or feeling.emotion in ("anger", "frustration")
    still_cross = (cross or has("cues.correction.instead", said)) and not has("cues.repair", said)
    quiet = minimal and (paused or persona.scene("silence").at_once)
    still_night = within(clock, (night[0], MORNING)) or (weary and not lighter)
    looks_back = tells_of_shared_past(said) or (touches_memory and has("cues.asks_about", said))
    goes_on = was == "memory" and (touches_memory or has("cues.goes_on", said))
    applies = {
        "conflict": is_conflict(persona, said) or (was == "conflict" and still_cross and not moved_on),
        "silence": quiet or has("cues.wants_quiet", said),
        "late_night": (within(clock, night) and weary) or (was == "late_night" and still_night),
        "memory": shows("past", said) or ((looks_back or goes_on) and not moved_on),
        "festive": (festive_day or shows("festive", said)) and not grave_news(said),
        "daily": True,
    }
    lacks = [mode for mode in _LACKS.get(persona.kind, ()) if mode not in persona.scenes]
    return next(mode for mode in MODES if applies[mode] and mode not in lacks)
