"""Every cap and pause, on rolling windows. Nothing here reads the clock or the store."""

from dataclasses import dataclass, field

from soulkeep.clock import DAY, HOUR
from soulkeep.persona.proactive.occasions import Occasion
from soulkeep.persona.proactive.settings import Settings
from soulkeep.store.persona_turns import Sent

WEEK = 7 * DAY
MONTH = 31 * DAY  # so that neither a calendar month nor any thirty days holds a third
UNANSWERED, SILENCE_PAUSE = 3, 30 * DAY
CONFLICT_PAUSE = 72 * HOUR
LESS_OFTEN = 14 * DAY
# For each type, at most so many in so long.
_CAPS = {
    "holiday": [(2, MONTH)],
    "anniversary": [(2, MONTH)],
    "weather": [(1, 72 * HOUR), (2, WEEK)],
    "random": [(2, MONTH)],
}


@dataclass
class Past:
    sent: list[Sent] = field(default_factory=list)  # the oldest first
    last_heard: int = 0
    upset: int = 0  # when an unresolved conflict, or a crisis, last showed
    opted_in: int = 0
    less_often: bool = False


def allows(occasion: Occasion, now: int, past: Past, settings: Settings) -> bool:
    def fewer(count: int, seconds: float, kind: str | None = None) -> bool:
        # Messages dated ahead count too, so that setting the clock back frees nothing.
        return sum(abs(now - s.instant) < seconds and kind in (None, s.type) for s in past.sent) < count

    if any(sent.occasion == occasion.key for sent in past.sent):
        return False
    if not (fewer(1, LESS_OFTEN if past.less_often else DAY) and fewer(settings.most_a_week, WEEK)):
        return False
    if not all(fewer(count, seconds, occasion.type) for count, seconds in _CAPS[occasion.type]):
        return False
    if past.upset and now - past.upset < CONFLICT_PAUSE and occasion.mood != "bittersweet":
        return False
    if occasion.type != "random":
        return True
    unanswered = [sent for sent in past.sent if sent.instant > past.last_heard]
    if len(unanswered) >= UNANSWERED and now - unanswered[-1].instant < SILENCE_PAUSE:
        return False
    return fewer(1, settings.missing_you_days * DAY, "random")
