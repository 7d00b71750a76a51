"""The caps on tokens. Every request is checked against them before it is sent, and counted afterwards."""

from collections.abc import Sequence

from soulkeep.home import Home
from soulkeep.llm.protocol import CapReached, ChatMessage
from soulkeep.nlp.segment import estimated_tokens
from soulkeep.store import spend


def tokens_in(messages: Sequence[ChatMessage]) -> int:
    return sum(estimated_tokens(message["content"]) for message in messages)


class Budget:
    """A run is one command, tool call or web request. Background runs also share a cap for the day."""

    def __init__(self, home: Home, *, background: bool = False, cap: int | None = None) -> None:
        self._home = home
        self._background = background
        self._cap = cap or int(home.config["model.runTokens"])

    def room(self, needed: int) -> int:
        """The tokens that would be left after these. Raises `CapReached` if they do not fit."""
        left = self._cap - self._home.tokens_used
        if left < needed:
            raise CapReached("model.run_cap", cap=self._cap)
        if self._background:
            cap = int(self._home.config["model.backgroundTokens"])
            left = min(left, cap - spend.used(self._home.db, "background", day=self._home.today()))
            if left < needed:
                raise CapReached("model.background_cap", cap=cap)
        return left - needed

    def count(self, tokens: int) -> None:
        self._home.tokens_used += tokens
        spend.add(self._home.db, self._home.today(), "background" if self._background else "asked", tokens)
