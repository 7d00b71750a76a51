"""Words that the agent keeps using and the person never does."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence

from soulkeep.forge.classifier import terms
from soulkeep.forge.insights.finding import UNLIKELY, Insight, insight
from soulkeep.home import Home
from soulkeep.nlp.segment import estimated_tokens, folded, has_chinese, tokens
from soulkeep.store import observations
from soulkeep.store.observations import Said

_REPLIES, _READ = 2000, 600  # the latest replies, and the characters of each
_SHOWN, _ONE_PHRASE = 3, 0.8
_SHORTEST = 4  # letters


def insights(home: Home, history: Sequence[Said]) -> Iterator[Insight]:
    """Only words that the person would almost surely have used by now, if they spoke as the agent does."""
    conversations = {said.conversation for said in history[-_REPLIES:]}
    replies = observations.replies(home.db, conversations, _REPLIES, _READ)
    spoken, heard = (sum(estimated_tokens(said.text) for said in side) for side in (history, replies))
    by_word = defaultdict(list)
    for reply in replies:
        for word in dict.fromkeys(tokens(reply.text)):
            if word.isalpha() and len(word) >= (2 if has_chinese(word) else _SHORTEST):
                by_word[word].append(reply)
    # A word comes in bursts, so it counts once for each conversation.
    share = min(1, spoken / max(heard, 1))
    chances = {word: math.exp(-share * len({r.conversation for r in of})) for word, of in by_word.items()}
    tested = [word for word in chances if chances[word] < UNLIKELY and not terms.is_plain(word)]
    own = folded("\n".join(said.text for said in history))
    unused = [
        word for word in tested if chances[word] < UNLIKELY / len(tested) and terms.stem(word) not in own
    ]
    told: list[set[int]] = []
    for word in sorted(unused, key=lambda word: (chances[word], -len(word))):
        numbers = {reply.number for reply in by_word[word]}
        # The words of one stock phrase are one finding.
        if len(told) < _SHOWN and all(len(numbers & other) < _ONE_PHRASE * len(numbers) for other in told):
            told.append(numbers)
            yield insight(home, "vocabulary", "never_said", by_word[word], term=word, of=len(history))
