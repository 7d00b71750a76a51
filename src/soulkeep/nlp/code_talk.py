"""Whether people are talking about code. There, "I", "my" and "we" mostly speak of the task in hand."""

from collections.abc import Sequence

from soulkeep import words

# On real chats 95% of five-turn windows score below this, and on real coding histories 95% score above it.
_LEAST = 0.16


def is_code_talk(texts: Sequence[str]) -> list[bool]:
    from soulkeep.nlp.embeddings import embed

    code, life = embed([words.entry("any", f"code_talk.{side}") for side in ("code", "life")])
    return [bool(score > _LEAST) for score in embed(texts) @ (code - life)]
