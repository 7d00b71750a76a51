"""Search results cut down to the parts that answer, within a token budget."""

import json
from collections.abc import Sequence
from typing import Any

from soulkeep.jsonable import jsonable
from soulkeep.nlp.excerpts import best_stretch, stems
from soulkeep.nlp.segment import estimated_tokens
from soulkeep.recall.messages import Hit

_LEAST_TOKENS, _MOST_TOKENS = 40, 200  # of one excerpt


def within_budget(query: str, found: Sequence[Hit], budget: int) -> list[dict[str, Any]]:
    """The best hits that fit, as JSON. The fewer there are, the more of each is shown."""
    hits, sought = jsonable(found), stems(query)
    for count in range(len(hits), 0, -1):
        room = (budget - _cost([hit | {"text": ""} for hit in hits[:count]])) // count
        for each in range(min(room, _MOST_TOKENS), (_LEAST_TOKENS if count > 1 else 5) - 1, -5):
            cut = [hit | {"text": _excerpt(hit["text"], sought, each)} for hit in hits[:count]]
            if _cost(cut) <= budget:
                return cut
    return [{"id": hit["id"], "text": _excerpt(hit["text"], sought, budget // 2)} for hit in hits[:1]]


def _cost(hits: list[dict[str, Any]]) -> int:
    return estimated_tokens(json.dumps({"messages": hits}, ensure_ascii=False))


def _excerpt(text: str, sought: dict[str, float], most: int) -> str:
    size = estimated_tokens(text)
    return text if size <= most else best_stretch(text, sought, len(text) * most // size)
