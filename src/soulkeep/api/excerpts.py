"""Search results cut down to the parts that answer, within a token budget."""

import json
from typing import Any

from soulkeep.language.segment import estimated_tokens, folded, tokens
from soulkeep.language.usage import frequency

_LEAST_TOKENS, _MOST_TOKENS = 40, 200  # of one excerpt
_TOO_COMMON = 1e-3
_STEM = 5


def keywords(query: str) -> list[str]:
    """The query's words, less the very common ones."""
    return [word for word in tokens(query) if frequency(word) < _TOO_COMMON]


def within_budget(query: str, hits: list[dict[str, Any]], budget: int) -> list[dict[str, Any]]:
    """The best hits that fit. The fewer there are, the more of each is shown."""
    sought = {word[:_STEM]: frequency(word) for word in keywords(query)}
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
    """The stretch that holds the most of the query's words, the rarer ones counting first."""
    if (size := estimated_tokens(text)) <= most:
        return text
    width, plain = len(text) * most // size, folded(text)
    starts = range(0, len(text) - width + max(1, width // 4), max(1, width // 4))

    def fit(start: int) -> list[float]:
        inner = plain[start + width // 8 * bool(start) : start + width]
        return [
            sum(word in inner for word in sought),
            -min((sought[w] for w in sought if w in inner), default=1),
            start,
        ]

    start = max(starts, key=fit) if any(word in plain for word in sought) else 0
    return "…" * bool(start) + text[start : start + width].strip() + "…" * (start + width < len(text))
