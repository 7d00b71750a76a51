"""Hybrid scoring: a cheap pass over every text, then a weighted sum of signals on the shortlist.

`training/recall.py` fits the weights in `weights.json`.
"""

import json
from dataclasses import dataclass
from datetime import date
from functools import cache
from pathlib import Path
from typing import Literal

import numpy as np

from soulkeep.nlp.dates import DateRange, find_dates
from soulkeep.nlp.embeddings import Vectors, embed
from soulkeep.recall import lexicon
from soulkeep.recall.corpus import ASKS, FIRST_PERSON, TELLS_WHEN, Corpus, Layout, Mask, Places
from soulkeep.recall.query import Query

WEIGHTS_PATH = Path(__file__).with_name("weights.json")
SHORTLIST = 200
# A text is relevant when it is at least this likely to be about the query.
RELEVANT = 0.5
# The weights are fitted on questions. Someone who types a keyword expects the texts that hold it first.
_COMPLETE_BONUS = 2.5
_COMPLETE_RELEVANCE = 0.9
# Relevance is fitted on stretches of talk. A turn that merely stands in one keeps only this share of it.
_BYSTANDER_SHARE = 0.45
_EMBEDDED_CHARACTERS = 600
_REACH = 6  # turns to either side that count as the same stretch of talk
_QUESTION_SHARES = np.array([0, 0, 0.3, 0.6, 0.8, 1])
_TOLD_WITHIN = 10  # days after an event in which people still bring it up

Signals = dict[str, Vectors]


@cache
def weights(model: str) -> dict[str, float]:
    found: dict[str, float] = json.loads(WEIGHTS_PATH.read_text(encoding="utf-8"))[model]
    return found


@dataclass(frozen=True)
class Shortlist:
    places: Places
    ranking: Signals  # which of them is best
    relevance: Signals  # whether each is about the query at all
    complete: Mask  # those that hold every word of the query
    involved: Mask  # those that hold a word of it, or answer a question that does


class Relevant:
    relevance: float

    @property
    def relevant(self) -> bool:
        return self.relevance >= RELEVANT


@dataclass(frozen=True)
class Match(Relevant):
    index: int  # the text's place in the corpus, or in the list that was given
    score: float  # orders the matches of one query
    relevance: float  # the chance that the text is about the query


def scores_of(found: Shortlist) -> Vectors:
    scores: Vectors = _weighted(found.ranking, "ranking") + _COMPLETE_BONUS * found.complete
    return scores


def best(found: Shortlist, count: int, kind: Literal["messages", "texts"]) -> list[Match]:
    scores = scores_of(found)
    chances = 1 / (1 + np.exp(-_weighted(found.relevance, f"relevance_of_{kind}")))
    if kind == "messages":
        chances = np.where(found.involved, chances, _BYSTANDER_SHARE * chances)
    chances = np.maximum(chances, _COMPLETE_RELEVANCE * found.complete)
    # Of equals, the later one first.
    order = np.lexsort((-found.places, -scores))[:count]
    return [
        Match(int(found.places[n]), round(float(scores[n]), 3), round(float(chances[n]), 3)) for n in order
    ]


def _weighted(signals: Signals, model: str) -> Vectors:
    parts = [weight * signals[name] for name, weight in weights(model).items()]
    total: Vectors = np.sum(parts, axis=0, dtype=np.float32)
    return total


class _Matches:
    """For each term and text: whether it holds the word, and the best share that a relative earns."""

    def __init__(self, query: Query, corpus: Corpus) -> None:
        size = corpus.layout.size
        self.exact = np.zeros((len(query.terms), size), np.bool_)
        self.loose = np.zeros((len(query.terms), size), np.float32)
        rarity = np.zeros(len(query.terms), np.float32)
        for row, term in enumerate(query.terms):
            places = corpus.matching(" OR ".join(map(lexicon.phrase, term.forms)))
            rarity[row] = _rarity(len(places), size)
            for word, share in term.relatives:
                others = corpus.matching(lexicon.phrase(word))
                # A common relative must not borrow a rare word's weight.
                share *= min(1.0, _rarity(len(others), size) / rarity[row])
                self.loose[row, others] = np.maximum(self.loose[row, others], share)
            self.exact[row, places] = True
            self.loose[row, places] = 1
        self.importance = np.array([term.importance for term in query.terms], np.float32)
        self.weight = rarity * np.sqrt(self.importance)
        self.weight /= self.weight.sum()


def _rarity(found: int, size: int) -> float:
    return float(np.log(1 + (size + 1) / (found + 1.5)))


def shortlist(query: Query, corpus: Corpus, allowed: Mask, asked: Mask, count: int) -> Shortlist:
    """The signals of the most promising allowed texts. `asked` marks the speakers that the query names."""
    layout, matches = corpus.layout, _Matches(query, corpus)
    brevity = 1 / (0.75 + 0.25 * np.maximum(layout.length, 0.5))
    words = matches.weight @ matches.loose * brevity
    likeness = layout.likeness(query.vector) * corpus.visible if query.vector.any() else np.zeros_like(words)
    on_date, soon_after = _dated(query.dates, layout)

    own = words + 0.5 * likeness
    rough = own + 0.15 * asked + 0.4 * on_date + 0.2 * soon_after
    for step, share in ((1, 0.4), (2, 0.25)):
        rough[step:] += share * own[:-step]
        rough[:-step] += 0.6 * share * own[step:]
    places = np.flatnonzero(allowed)
    size = max(SHORTLIST, count)
    if len(places) > size:
        # Texts that match by themselves keep their seats, however lively the talk around others is.
        seats = [places[np.argpartition(-by[places], n)[:n]] for by, n in ((rough, size), (words, size // 5))]
        places = np.union1d(*seats)

    texts = [text[:_EMBEDDED_CHARACTERS] for text in corpus.read(places)]
    meaning = embed(texts) @ query.vector
    conversation = layout.conversation[places]
    around = places[:, None] + np.arange(-_REACH, _REACH + 1)
    inside = (around >= layout.starts[conversation, None]) & (around < layout.ends[conversation, None])
    around = np.where(inside, around, places[:, None])
    near_words, near_likeness = words[around] * inside, likeness[around] * inside
    near_terms = matches.loose[:, around]
    before, after = _REACH - 1, _REACH + 1
    same_speaker = layout.speaker[around] == layout.speaker[places, None]
    # People answer in bursts, so the question may be a few messages back.
    questions = ((layout.flags[around] & ASKS > 0) & ~same_speaker)[:, :_REACH] * _QUESTION_SHARES
    flags, exact = layout.flags[places], matches.exact[:, places]
    tells_of_date = _tells_of(query.dates, texts, layout.day[places] * (flags & TELLS_WHEN > 0))
    nearby = near_terms[:, :, before - 1 : after + 2].max(axis=2)
    topical = np.array([not term.aside for term in query.terms])
    by_same_speaker = (near_terms * same_speaker)[:, :, before - 2 : after + 3].max(axis=2)
    tells_when = flags & TELLS_WHEN > 0
    # Signals of one kind are averaged, so that only a few weights have to be fitted.
    ranking = {
        "words": _mean(
            matches.weight @ exact * brevity[places],
            words[places],
            _pairs(query, corpus, places),
            np.maximum(words[places] - near_words[:, :_REACH].max(axis=1), 0),  # first to bring it up
        ),
        "meaning": _mean(
            meaning,
            (near_likeness[:, :_REACH] * questions).max(axis=1),
            near_likeness.sum(axis=1) / np.maximum(inside.sum(axis=1), 3),
        ),
        "neighbours": _mean(
            (near_words[:, :_REACH] * questions).max(axis=1),
            matches.weight @ nearby,
            matches.weight @ by_same_speaker,
        ),
        "conversation": _mean(
            matches.weight @ near_terms.max(axis=2), _in_conversation(matches, layout, conversation)
        ),
        "speaker": asked[places],
        "date": on_date[places] + _mean(soon_after[places], tells_of_date, tells_when & query.asks_when),
        "statement": _mean(
            tells_when,
            flags & FIRST_PERSON > 0,
            flags & ASKS == 0,
            np.log(np.clip(layout.length[places], 0.3, 1.5)),
        ),
    }

    # Rarity says nothing in a list of ten memories, so relevance goes by the words' own importance.
    importance = matches.importance * topical
    share = importance / max(float(importance.sum()), 1e-6)
    relevance = {
        "base": np.ones(len(places)),
        "words": share @ exact,
        "related_words": share @ matches.loose[:, places],
        "words_nearby": share @ nearby,
        "best_word": (np.minimum(importance, 1)[:, None] * matches.loose[:, places]).max(axis=0),
        "meaning": meaning,
    }
    complete = exact[topical].all(axis=0) if topical.any() else on_date[places] | exact.all(axis=0)
    if all(term.word in lexicon.stop_words() for term in query.terms):
        # "How are you" is about nothing, though texts may hold it.
        relevance = {name: values * (name == "base") for name, values in relevance.items()}
        complete[:] = False
    answers = (share @ near_terms[:, :, before] > 0) & (questions[:, before] > 0)
    involved = (relevance["related_words"] > 0) | answers
    return Shortlist(places, _as_floats(ranking), _as_floats(relevance), complete, involved)


def _mean(*signals: np.ndarray) -> np.ndarray:
    mean: np.ndarray = np.mean(signals, axis=0)
    return mean


def _as_floats(signals: dict[str, np.ndarray]) -> Signals:
    return {name: values.astype(np.float32) for name, values in signals.items()}


def _pairs(query: Query, corpus: Corpus, places: Places) -> Vectors:
    found = np.zeros(len(places), np.float32)
    for pair in query.pairs:
        found += np.isin(places, corpus.matching(lexicon.phrase(pair))) / len(query.pairs)
    return found


def _in_conversation(matches: _Matches, layout: Layout, conversation: Places) -> Vectors:
    """BM25 with whole conversations as the documents."""
    sizes = layout.ends - layout.starts
    damping = 1.2 * (0.4 + 0.6 * sizes[conversation] / sizes.mean())
    total, most = np.zeros(len(conversation), np.float32), 0.0
    for exact, importance in zip(matches.exact, matches.importance, strict=True):
        counts = np.bincount(layout.conversation[exact], minlength=len(sizes))
        weight = _rarity(int(np.count_nonzero(counts)), len(sizes)) * importance**0.5
        total += weight * counts[conversation] / (counts[conversation] + damping)
        most += weight
    return total / np.float32(most)


def _ranges(found: DateRange, days: np.ndarray) -> list[tuple[int, int]]:
    """As ordinals. A month with no year means that month of any year that has messages."""
    start, end = found.start.toordinal(), found.end.toordinal()
    if found.side:
        reach = max(end - start, 30)
        start, end = (start - reach, end) if found.side == "before" else (start, end + reach)
    if found.sure_of_year or not days.any():
        return [(start, end)]
    years = min(max(0, (end - int(days[days > 0].min())) // 365 + 1), 50)
    return [(start - round(365.25 * back), end - round(365.25 * back)) for back in range(years + 1)]


def _dated(dates: list[DateRange], layout: Layout) -> tuple[Mask, Mask]:
    on_date, soon_after = np.zeros(layout.size, np.bool_), np.zeros(layout.size, np.bool_)
    for found in dates[:4]:
        for start, end in _ranges(found, layout.day):
            on_date |= (layout.day >= start) & (layout.day <= end)
            soon_after |= (layout.day > end) & (layout.day <= end + _TOLD_WITHIN)
    return on_date, soon_after & ~on_date


def _tells_of(dates: list[DateRange], texts: list[str], days: np.ndarray) -> Mask:
    """Which texts speak of the days asked about, as "last week" does when it is said a week later."""
    tells = np.zeros(len(texts), np.bool_)
    wanted = [days_asked for found in dates[:4] for days_asked in _ranges(found, days)]
    for row in np.flatnonzero(days) if wanted else ():
        for told in find_dates(texts[row], date.fromordinal(int(days[row]))):
            first, last = told.start.toordinal(), told.end.toordinal()
            # "Last year" says little about one day in it.
            tells[row] |= any(
                first <= end + 1 and last >= start - 1 and last - first <= 3 * (end - start) + 7
                for start, end in wanted
            )
    return tells
