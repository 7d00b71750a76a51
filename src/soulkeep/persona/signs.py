"""What the user's words show. A stock phrase says so, or else the model does."""

from typing import Literal

from soulkeep.nlp.encoder import chances
from soulkeep.nlp.segment import ends_in_question_mark
from soulkeep.persona.cues import has

Sign = Literal["crisis", "sincere", "conflict", "weary", "past", "festive", "clings"]

# The model's chance below which a stock phrase is taken for innocent, and that from which none is needed.
_LIMITS: dict[Sign, tuple[float, float]] = {
    "crisis": (0.01, 0.3),
    "sincere": (0, 0.5),
    "conflict": (0.25, 0.9),
    "weary": (0, 0.4),
    "past": (0.02, 0.7),
    "festive": (0, 0.85),
    "clings": (0, 0.75),
}
_SAY_OF_THE_FLAG, _SURE_OF_A_QUESTION = 0.5, 0.99


def shows(sign: Sign, said: str) -> bool:
    odds, (doubted, sure) = chances("messages", said), _LIMITS[sign]
    if sign == "crisis":  # this head has also learned from real messages, where trouble is the rule
        odds[sign] = max(odds[sign], _SAY_OF_THE_FLAG * chances("flags", said)[sign])
    elif sign == "conflict" and ends_in_question_mark(said.strip()):
        sure = _SURE_OF_A_QUESTION  # "What did you use to say?" is worded much like a reproach
    # Beside "plain" alone, as one message can be both weary and cross.
    is_credible = odds[sign] >= doubted * (odds[sign] + odds["plain"])
    return odds[sign] >= sure or (is_credible and has(f"cues.{sign}", said))
