"""What the classifier says about one message."""

from dataclasses import dataclass
from typing import Literal

Kind = Literal["TASK", "MIXED", "EMOTION", "NEUTRAL"]
Sentiment = Literal["positive", "negative", "neutral"]
Intent = Literal["task", "emotional", "both"]

# In the order of the network's outputs.
SENTIMENTS: tuple[Sentiment, ...] = ("positive", "negative", "neutral")
EMOTIONS = (
    *("joy", "excitement", "pride", "gratitude", "curiosity", "peace"),
    "nostalgia",
    *("anger", "sadness", "anxiety", "frustration", "guilt"),
)
# Nostalgia can be either.
PLEASANT = slice(0, 7)
PAINFUL = slice(6, None)


@dataclass(frozen=True, slots=True)
class Feeling:
    kind: Kind
    sentiment: Sentiment
    intensity: int
    intent: Intent
    hostile: bool = False  # aimed at the listener, as opposed to confided
    emotion: str | None = None

    def to_json(self) -> dict[str, object]:
        return {
            "class": self.kind,
            "sentiment": self.sentiment,
            "intensity": self.intensity,
            "intent": self.intent,
            "hostile": self.hostile,
            "emotion": self.emotion,
        }
