"""Searching messages, facts and any list of texts."""

import re
from dataclasses import dataclass
from datetime import date
from os import PathLike

from soulkeep.api import excerpts
from soulkeep.api.opening import Part, operation
from soulkeep.files import real_folder
from soulkeep.home import Home
from soulkeep.hosts.brief import chats_of
from soulkeep.nlp.excerpts import keywords
from soulkeep.nlp.segment import has_chinese
from soulkeep.recall.messages import Filters, Hit, check_filters, search_messages
from soulkeep.recall.texts import ClaimHit, rank_texts, search_claims

__all__ = ["ClaimHit", "Hit", "Scope", "Search"]


@dataclass(frozen=True)
class Scope:
    """Which messages to search. Every condition that is given must hold."""

    speaker: str | None = None
    mine: bool = False
    source: str | None = None  # a format, such as "whatsapp"
    project: str | PathLike[str] | None = None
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


def _filters(home: Home, scope: Scope) -> Filters:
    chats = chats_of(home, folder) if (folder := real_folder(scope.project)) else None
    return Filters(scope.speaker, scope.mine or None, chats, scope.source, scope.since, scope.until)


class Search(Part):
    messages = operation(messages)
    facts = operation(search_claims)
    check = operation(check)
    texts = staticmethod(rank_texts)
    excerpts = staticmethod(excerpts.within_budget)
    highlight = staticmethod(highlight)
