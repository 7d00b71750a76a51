"""Ranking texts that are not in the message index: claims, a Relic's memories, any list."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from typing import Any

from soulkeep.home import Home
from soulkeep.recall import scoring
from soulkeep.recall.corpus import Corpus, corpus_of
from soulkeep.recall.query import clean, read_query
from soulkeep.recall.scoring import Match
from soulkeep.store import claims
from soulkeep.store.claims import OWNER, Claim, Status


@dataclass(frozen=True)
class ClaimHit(scoring.Relevant):
    claim: Claim
    score: float
    relevance: float

    def to_json(self) -> dict[str, Any]:
        return {**self.claim.to_json(), "relevance": self.relevance, "relevant": self.relevant}


def rank_texts(
    query: str,
    texts: Sequence[str],
    count: int = 10,
    *,
    days: Sequence[date | None] | None = None,
    today: date | None = None,
) -> list[Match]:
    """The best `count` texts, best first. If no match is `relevant`, none of them is about the query.

    `days` dates each text, for queries such as "last spring", which count from `today`.
    """
    if days is not None and len(days) != len(texts):
        raise ValueError("`days` needs one entry for each text")
    corpus = corpus_of(texts, days or [None] * len(texts))
    found = shortlist(query, corpus, count, today or date.today())
    return scoring.best(found, count, "texts") if found else []


def shortlist(query: str, corpus: Corpus, count: int, today: date) -> scoring.Shortlist | None:
    read = read_query(clean(query), today)
    if not (read.terms and corpus.layout.size):
        return None
    return scoring.shortlist(read, corpus, corpus.visible, ~corpus.visible, count)


def search_claims(
    home: Home,
    query: str,
    count: int = 10,
    *,
    statuses: Sequence[Status] = ("active", "pending", "conflict", "past"),
    hide_withheld: bool = False,
) -> list[ClaimHit]:
    """The owner's claims that best fit the query. An agent never gets pending ones."""
    wanted = [status for status in statuses if not (hide_withheld and status == "pending")]
    with home.db.connection:
        rows = claims.search_texts(home.db, OWNER, wanted, hide_withheld=hide_withheld)
        texts, days = [text for _, _, text in rows], [_day(since) for _, since, _ in rows]
        matches = rank_texts(query, texts, count, days=days, today=home.now().date())
        found = [claims.by_id(home.db, rows[match.index][0]) for match in matches]
    return [ClaimHit(claim, m.score, m.relevance) for claim, m in zip(found, matches, strict=True) if claim]


def _day(stamp: str | None) -> date | None:
    try:
        return date.fromisoformat((stamp or "")[:10])
    except ValueError:
        return None
