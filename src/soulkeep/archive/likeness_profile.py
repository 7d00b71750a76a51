"""The owner's likeness profile, from their stored messages."""

from soulkeep.errors import SoulError
from soulkeep.home import Home
from soulkeep.nlp.likeness import Profile
from soulkeep.store import messages

_ENOUGH = 20
_NEWEST = 3000


def likeness(home: Home, text: str) -> float:
    found = messages.select(
        home.db, own_words_of=messages.OWNER, withheld=False, order="number_reversed", limit=_NEWEST
    )
    texts = [message.own_text for message in found]
    if len(texts) < _ENOUGH:
        raise SoulError("archive.too_few_for_likeness", count=len(texts), needed=_ENOUGH)
    return round(Profile(texts).score(text), 3)
