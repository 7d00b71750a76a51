"""Planning a study, and handing out its packets."""

import json
from dataclasses import dataclass
from math import ceil
from typing import Any

from soulkeep import words
from soulkeep.archive.fields import FIELDS
from soulkeep.archive.subjects import THE_OWNER
from soulkeep.errors import SoulError
from soulkeep.home import Home
from soulkeep.nlp.segment import estimated_tokens
from soulkeep.printable import one_line
from soulkeep.store import study
from soulkeep.study import rules
from soulkeep.study.excerpts import PACKET_TOKENS, excerpt_of, lines_of, packed

TOKENS_A_MESSAGE = 40
USUAL_COST = PACKET_TOKENS + 1500  # with instructions, schema, known rules and a usual answer

_USUAL_ANSWER = 450  # tokens
_FEWEST_PACKETS = 4  # so a short history is read whole
_WEIGHED_AT_ONCE = 5000  # messages
_PREFIX = "packet-"


@dataclass(frozen=True)
class Packet:
    id: str
    prompt: str
    schema: dict[str, Any]
    remaining: int  # packets, this one included

    @property
    def tokens(self) -> int:
        return estimated_tokens(self.prompt + json.dumps(self.schema))


def estimate(home: Home) -> tuple[int, int]:
    """The packets that it would take to finish, and their tokens with the answers."""
    planned, later = _planned(home), _packets_to_plan(home)
    tokens = sum(packet(home, number).tokens + _USUAL_ANSWER for number in planned)
    return len(planned) + later, tokens + later * USUAL_COST


def next_packet(home: Home, passed: frozenset[int] = frozenset()) -> Packet | None:
    """The same one until it is answered. `passed` are the numbers of packets to leave for another run."""
    planned = _planned(home, passed)
    return packet(home, planned[0], len(planned) + _packets_to_plan(home)) if planned else None


def packet(home: Home, number: int, remaining: int = 1) -> Packet:
    """Written afresh each time, so that it never holds what has been forgotten or withheld since."""
    excerpts = [excerpt_of(home.db, message) for message in study.messages_in(home.db, number)]
    known = rules.known(home)
    prompt = words.say(
        "any",
        "study_prompt.packet",
        known=words.say("any", "study_prompt.known", rules="\n".join(known)) if known else "",
        excerpts="\n".join(lines_of(excerpts)),
    )
    return Packet(f"{_PREFIX}{number}", prompt, _schema(home), remaining)


def number_of(home: Home, packet_id: str) -> int:
    """Of a packet that waits for its answer."""
    for number in study.open_packets(home.db):
        if packet_id.strip() == f"{_PREFIX}{number}":
            return number
    raise SoulError("study.unknown_packet", id=one_line(packet_id, 40))


def halve(home: Home, number: int) -> bool:
    """Put a packet's halves after all the others. False if it is a single message."""
    with home.db.transaction():
        numbers = [message.number for message in study.messages_in(home.db, number)]
        middle = len(numbers) // 2
        for half in (numbers[:middle], numbers[middle:]) if middle else ():
            study.place(home.db, half)
    return bool(middle)


def _planned(home: Home, passed: frozenset[int] = frozenset()) -> list[int]:
    """The packets that wait. When there are none, the next stretch of the history is weighed."""
    db = home.db
    while not (waiting := [number for number in study.open_packets(db) if number not in passed]):
        if not (found := study.unweighed(db, _WEIGHED_AT_ONCE)):
            break
        packets = packed([excerpt_of(db, message) for message in found], _allowed(len(found)))
        with db.transaction():
            if study.unweighed(db, 1) == found[:1]:  # else another process has planned meanwhile
                study.place(db, (message.number for message in found), in_a_packet=False)
                for excerpts in packets:
                    study.place(db, (excerpt.message.number for excerpt in excerpts))
    return waiting


def _allowed(messages: int) -> int:
    return max(_FEWEST_PACKETS, messages * TOKENS_A_MESSAGE // USUAL_COST)


def _packets_to_plan(home: Home) -> int:
    return ceil(study.count_unweighed(home.db) * TOKENS_A_MESSAGE / USUAL_COST)


def _schema(home: Home) -> dict[str, Any]:
    def listed(optional: dict[str, Any], **required: Any) -> dict[str, Any]:
        return {"type": "array", "items": record(optional, **required)}

    def record(optional: dict[str, Any], **required: Any) -> dict[str, Any]:
        properties = {**required, **optional}
        return {"type": "object", "properties": properties, "required": list(required)}

    wanted, text = THE_OWNER.dimensions(home), {"type": "string"}
    keys = [
        key
        for key in words.entry("any", "study_prompt.keys").split()
        if key in FIELDS and FIELDS[key].dimension in wanted
    ]
    evidence = listed({}, id={"type": "integer"}, quote=text)
    return record(
        {},
        claims=listed(
            {"tense": {"enum": ["now", "changed", "past"]}}, key={"enum": keys}, value=text, evidence=evidence
        ),
        rules=listed({"replaces": text}, text=text, evidence=evidence),
    )
