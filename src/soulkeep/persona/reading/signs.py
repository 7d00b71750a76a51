"""What the user's words show. A stock phrase says so, or else the model does."""

from typing import Literal

from soulkeep.persona.cues import has
from soulkeep.persona.reading.meaning import chances

Sign = Literal["crisis", "sincere", "conflict", "weary", "past", "festive", "clings"]

# The model's chance below which a stock phrase is taken for innocent, and that from which none is needed.
# A crisis line too many costs little, so no crisis phrase is ever overruled.
_LIMITS: dict[Sign, tuple[float, float]] = {
    "crisis": (0, 0.7),
    "sincere": (0, 0.7),
    "conflict": (0.02, 0.9),
    "weary": (0, 0.4),
    "past": (0.02, 0.7),
    "festive": (0, 0.85),
    "clings": (0, 0.75),
}


def shows(sign: Sign, said: str) -> bool:
    odds, (doubted, sure) = chances("messages", said), _LIMITS[sign]
    # Beside "plain" alone, as one message can be both weary and cross.
    is_credible = odds[sign] >= doubted * (odds[sign] + odds["plain"])
    return odds[sign] >= sure or (is_credible and has(f"cues.{sign}", said))
