"""What a message expresses: a request, a feeling, both or neither."""

from soulkeep.nlp.feelings.feeling import EMOTIONS, Feeling, Intent, Kind, Sentiment
from soulkeep.nlp.feelings.reading import CustomWords, feel

__all__ = ["EMOTIONS", "CustomWords", "Feeling", "Intent", "Kind", "Sentiment", "feel"]
