"""Searching the messages in the store."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import date
from typing import Any

import numpy as np
from numpy.typing import NDArray

from soulkeep.errors import UsageError
from soulkeep.home import Home
from soulkeep.recall import index, reranker, scoring
from soulkeep.recall.corpus import ENTRY, MINE, Corpus, Layout, Mask, Places, speaker_key
from soulkeep.recall.query import clean, read_query
from soulkeep.recall.speakers import who_is_asked
from soulkeep.store import Store, corrections, messages, search_index, views
from soulkeep.store.messages import Message

_LOADED_AT_ONCE, _PAGES_WHILE_LOADING = 1500, 200
# The last layout that this process loaded, by the index's edition. Editions are random: stores never clash.
_layouts: dict[int, Layout] = {}


@dataclass(frozen=True)
class Filters:
    """Which messages may come back. The others still serve as context."""

    speaker: str | None = None  # a name, in any case, or a sender id
    mine: bool | None = None
    chats: Sequence[int] | None = None  # rows of `chats`
    source: str | None = None
    since: date | None = None
    until: date | None = None
    hide_withheld: bool = False  # always so when the home is open for an agent


@dataclass(frozen=True)
class Hit(scoring.Relevant):
    message: Message
    score: float  # orders the hits of one query
    relevance: float  # the chance that the message is about the query
    before: list[Message] = field(default_factory=list)
    after: list[Message] = field(default_factory=list)

    def to_json(self) -> dict[str, Any]:
        context = {"before": self.before, "after": self.after} if self.before or self.after else {}
        return {**self.message.to_json(), "relevance": self.relevance, "relevant": self.relevant, **context}


def search_messages(
    home: Home,
    query: str,
    count: int = 10,
    filters: Filters | None = None,
    *,
    context: int = 0,
    rerank: bool | None = None,
) -> list[Hit]:
    """The best `count` messages, best first, each with `context` turns to either side.

    If no hit is `relevant`, nothing that was said is about the query. `rerank` defaults to whether the
    config names a reranker.
    """
    db = home.db
    if rerank is None:
        rerank = bool(home.config["rerank_model"])
    with opened(home, filters or Filters()) as (corpus, allowed):
        found = shortlist(home, query, corpus, allowed, count)
        if found is None:
            return []
        scored = scoring.best(found, max(count, reranker.SHORTLIST) if rerank else count, "messages")
        if rerank:
            passages = [_passage(db, corpus, item.index) for item in scored[: reranker.SHORTLIST]]
            scored = reranker.rerank(home.config["rerank_model"], clean(query), scored, passages)[:count]
        chosen = _messages_at(db, corpus.layout, np.array([item.index for item in scored], np.intp))
        return [
            Hit(message, item.score, item.relevance, *_around(db, corpus, item.index, context))
            for message, item in zip(chosen, scored, strict=True)
        ]


def check_filters(home: Home, filters: Filters) -> None:
    """Refuse typed filters that nothing could pass, as an empty answer would look like "never said"."""
    db = home.db
    if filters.since and filters.until and filters.since > filters.until:
        raise UsageError("recall.backwards", since=filters.since, until=filters.until)
    sources = sorted(corrections.sources(db)) if filters.source else []
    if sources and filters.source not in sources:
        raise UsageError("recall.unknown_source", name=filters.source, known=", ".join(sources))
    if filters.speaker is not None:
        with opened(home, Filters()) as (corpus, _):
            spoken = _passing(db, corpus.layout, corpus.visible, Filters(speaker=filters.speaker))
            if corpus.layout.size and not spoken.any():
                known = messages.speaker_names(db)[:8]
                raise UsageError("recall.unknown_speaker", name=filters.speaker, known=", ".join(known))


def shortlist(home: Home, query: str, corpus: Corpus, allowed: Mask, count: int) -> scoring.Shortlist | None:
    """None when there is nothing to search, or nothing to search for."""
    if not allowed.any():
        return None
    text = clean(query)
    asked = who_is_asked(text, corpus, _speakers(home.db, corpus.layout, corpus.visible))
    read = read_query(text, home.now().date(), asked.names)
    return scoring.shortlist(read, corpus, allowed, asked.spoken, count) if read.terms else None


@contextmanager
def opened(home: Home, filters: Filters) -> Iterator[tuple[Corpus, Mask]]:
    """The store as a corpus, and the messages that pass the filters, in one consistent reading."""
    db = home.db
    index.update(home)
    with db.connection:
        layout = _layout(db)
        visible = np.ones(layout.size, np.bool_)
        if db.for_agent or filters.hide_withheld:  # the word index is one for both audiences
            visible = ~layout.mask(views.hidden_messages(db.connection, private_too=db.for_agent))

        def read(places: Places) -> list[str]:
            return [message.text for message in _messages_at(db, layout, places)]

        yield Corpus(layout, db.connection, read, visible), visible & _passing(db, layout, visible, filters)


def _layout(db: Store) -> Layout:
    edition = search_index.edition(db)
    if (layout := _layouts.get(edition)) is None:
        _layouts.clear()
        layout = _layouts[edition] = Layout(_entries(db))
    return layout


def _entries(db: Store) -> NDArray[Any]:
    """At a million messages, much of the time goes on touching new memory, so little is touched."""
    last = search_index.last_message(db)
    packed, size = np.empty(last * ENTRY.itemsize, np.uint8), 0
    with search_index.page_cache(db, _PAGES_WHILE_LOADING):
        for start in range(0, last, _LOADED_AT_ONCE):
            piece = search_index.packed_entries(db, start, start + _LOADED_AT_ONCE)
            packed[size : size + len(piece)] = np.frombuffer(piece, np.uint8)
            size += len(piece)
    return packed[:size].view(ENTRY)


def _passing(db: Store, layout: Layout, visible: Mask, filters: Filters) -> Mask:
    passing = np.ones(layout.size, np.bool_)
    if filters.mine is not None:
        passing &= (layout.flags & MINE > 0) == filters.mine
    if filters.since:
        passing &= layout.day >= filters.since.toordinal()
    if filters.until:
        passing &= (layout.day <= filters.until.toordinal()) & (layout.day > 0)
    if filters.speaker is not None:
        wanted = filters.speaker.casefold()
        named = [speaker_key(name) for name in _speakers(db, layout, visible) if name.casefold() == wanted]
        passing &= (
            np.isin(layout.speaker, named)
            if named
            else layout.mask(search_index.sent_by(db, filters.speaker))
        )
    if filters.chats is not None or filters.source is not None:
        passing &= layout.mask(search_index.in_chats(db, filters.chats, filters.source))
    return passing


def _speakers(db: Store, layout: Layout, visible: Mask) -> list[str]:
    places = layout.speakers
    if not visible[places].all():
        shown = np.flatnonzero(visible)
        places = shown[np.unique(layout.speaker[shown], return_index=True)[1]]
    return messages.speaker_names(db, layout.number[places].tolist())


def _messages_at(db: Store, layout: Layout, places: Places) -> list[Message]:
    return messages.by_numbers(db, layout.number[places].tolist())


def _around(db: Store, corpus: Corpus, place: int, turns: int) -> tuple[list[Message], list[Message]]:
    if not turns:
        return [], []
    layout = corpus.layout
    conversation = layout.conversation[place]
    first, end = int(layout.starts[conversation]), int(layout.ends[conversation])
    sides = np.arange(max(first, place - turns), place), np.arange(place + 1, min(end, place + turns + 1))
    before, after = (_messages_at(db, layout, side[corpus.visible[side]]) for side in sides)
    return before, after


def _passage(db: Store, corpus: Corpus, place: int) -> str:
    """A message, led by the end of the turn before it."""
    (message,) = _messages_at(db, corpus.layout, np.array([place]))
    lead = "".join(f"{turn.text[-120:]} " for turn in _around(db, corpus, place, 1)[0])
    return f"{lead}{message.speaker}: {message.text[:600]}"
