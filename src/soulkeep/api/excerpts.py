"""Search results cut down to the parts that answer, within a token budget."""

import json
from typing import Any

from soulkeep.nlp.excerpts import best_stretch, stems
from soulkeep.nlp.segment import estimated_tokens

_LEAST_TOKENS, _MOST_TOKENS = 40, 200  # of one excerpt


def within_budget(query: str, hits: list[dict[str, Any]], budget: int) -> list[dict[str, Any]]:
    """The best hits that fit. The fewer there are, the more of each is shown."""
    sought = stems(query)
    for count in range(len(hits), 0, -1):
        room = (budget - _cost([hit | {"text": ""} for hit in hits[:count]])) // count
        for each in range(min(room, _MOST_TOKENS), (_LEAST_TOKENS if count > 1 else 5) - 1, -5):
            found = [hit | {"text": _excerpt(hit["text"], sought, each)} for hit in hits[:count]]
            if _cost(found) <= budget:
                return found
    return [{"id": hit["id"], "text": _excerpt(hit["text"], sought, budget // 2)} for hit in hits[:1]]


def _cost(hits: list[dict[str, Any]]) -> int:
    return estimated_tokens(json.dumps({"messages": hits}, ensure_ascii=False))


def _excerpt(text: str, sought: dict[str, float], most: int) -> str:
    size = estimated_tokens(text)
    return text if size <= most else best_stretch(text, sought, len(text) * most // size)
