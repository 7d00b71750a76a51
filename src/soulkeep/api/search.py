"""Searching messages, facts and any list of texts."""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from typing import Any

from soulkeep.api.opening import Part, operation
from soulkeep.files import StrPath, real_folder
from soulkeep.home import Home
from soulkeep.hosts.brief import chats_of
from soulkeep.jsonable import jsonable
from soulkeep.nlp.excerpts import best_stretch, keywords, stems
from soulkeep.nlp.segment import estimated_tokens, has_chinese
from soulkeep.recall.messages import Filters, Hit, check_filters, search_messages
from soulkeep.recall.texts import ClaimHit, rank_texts, search_claims

__all__ = ["ClaimHit", "Hit", "Scope", "Search"]

_LEAST_TOKENS, _MOST_TOKENS = 40, 200  # of one excerpt


@dataclass(frozen=True)
class Scope:
    """Which messages to search. Every condition that is given must hold."""

    speaker: str | None = None
    mine: bool = False
    source: str | None = None  # a format, such as "whatsapp"
    project: StrPath | None = None
    since: date | None = None
    until: date | None = None


def check(home: Home, scope: Scope) -> None:
    """Raise if the scope names a speaker or a source that does not exist."""
    check_filters(home, _filters(home, scope))


def messages(
    home: Home,
    query: str,
    count: int = 10,
    scope: Scope | None = None,
    *,
    context: int = 0,
    rerank: bool | None = None,
) -> list[Hit]:
    """Best first, each with `context` turns on either side."""
    filters = _filters(home, scope or Scope())
    return search_messages(home, query, count, filters, context=context, rerank=rerank)


def highlight(query: str, text: str) -> list[tuple[str, bool]]:
    """The text in pieces, each with whether it is one of the query's keywords."""
    words = sorted(set(keywords(query)), key=len, reverse=True)
    pattern = "|".join(re.escape(word) if has_chinese(word) else rf"\b{re.escape(word)}" for word in words)
    parts = re.split(f"({pattern})", text, flags=re.IGNORECASE) if words else [text]
    return [(part, place % 2 == 1) for place, part in enumerate(parts)]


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


def _filters(home: Home, scope: Scope) -> Filters:
    chats = chats_of(home, folder) if (folder := real_folder(scope.project)) else None
    return Filters(scope.speaker, scope.mine or None, chats, scope.source, scope.since, scope.until)


class Search(Part):
    messages = operation(messages)
    facts = operation(search_claims)
    check = operation(check)
    texts = staticmethod(rank_texts)
    excerpts = staticmethod(within_budget)
    highlight = staticmethod(highlight)
