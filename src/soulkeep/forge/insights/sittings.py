"""How a conversation changes between its start and its end."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from soulkeep.forge.classifier import terms
from soulkeep.forge.insights.finding import UNLIKELY, Insight, chance_of_at_least, insight
from soulkeep.home import Home
from soulkeep.store.observations import Said

_LONG_SITTING = 8  # messages of theirs


def insights(home: Home, history: Sequence[Said]) -> Iterator[Insight]:
    """A sign test: by chance, a conversation is as likely to turn one way as the other."""
    ends = [(sitting[0], sitting[-1]) for sitting in _sittings(history) if len(sitting) > 1]
    turns = {
        "ends_asking": [last for first, last in ends if _is_task(first) and _is_question(last)],
        "ends_doing": [last for first, last in ends if _is_question(first) and _is_task(last)],
    }
    turned = sum(map(len, turns.values()))
    for key, found in turns.items():
        if 2 * len(found) > len(ends) and chance_of_at_least(len(found), turned, 0.5) < UNLIKELY:
            yield insight(home, "time_patterns", key, found, of=len(ends))


def late_messages(history: Sequence[Said]) -> list[Said]:
    return [said for sitting in _sittings(history) for said in sitting[_LONG_SITTING:]]


def is_request(said: Said) -> bool:
    return _is_question(said) or _is_task(said)


def _sittings(history: Sequence[Said]) -> list[list[Said]]:
    found = defaultdict(list)
    for said in history:
        found[said.conversation, said.day].append(said)
    return list(found.values())


def _is_question(said: Said) -> bool:
    return _bears("question", said) and not _is_task(said)


def _is_task(said: Said) -> bool:
    return _bears("command", said)


def _bears(cue: str, said: Said) -> bool:
    return terms.has_cue(cue, said.text[:300].strip())
