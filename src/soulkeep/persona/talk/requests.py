"""What the user asks of a persona in so many words: to forget, to keep off a subject, to use a name."""

import re
from typing import Literal, NamedTuple, get_args

from soulkeep.nlp.segment import sentences
from soulkeep.persona.cues import each_cue, has, plain, visible
from soulkeep.persona.signs import shows

Kind = Literal["forget", "undo", "boundary", "call_me", "pause"]


class Request(NamedTuple):
    kind: Kind
    about: str  # the subject or the name; empty for "that"


def request_in(said: str) -> Request | None:
    """Only a clause that opens with the request is one: "I can't forget what I said" asks nothing."""
    clauses = [
        text[start.end() :]
        for text in map(plain, sentences(said))
        for start in re.finditer(r"^|[,;] ?", text)
    ]
    for kind in get_args(Kind):
        for clause in clauses:
            for pattern in each_cue(f"cues.requests.{kind}", clause):
                if found := pattern.match(clause):
                    return Request(kind, _as_written(found[found.lastindex] if found.lastindex else "", said))
    return None


def asks_if_real(said: str) -> bool:
    """The model hears it in "Do I play an instrument?", which is not even about the persona."""
    return has("cues.of_this_speaker", said) and shows("sincere", said)


def says_minor(said: str) -> bool:
    """ "I'm seven" may open an adult's memory."""
    return has("cues.minor", said) and not has("cues.looks_back", said)


def _as_written(phrase: str, said: str) -> str:
    phrase = phrase.strip(" \"'“”‘’")
    found = re.search(re.escape(phrase), visible(said), re.IGNORECASE)
    return found[0] if found else phrase
