"""A study by the person's agent. Whoever calls, it sees only what an agent may."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from soulkeep.archive.submitted import Submission
from soulkeep.errors import SoulError
from soulkeep.keep import Keep
from soulkeep.language.segment import estimated_tokens
from soulkeep.store import spend
from soulkeep.study import answers, packets
from soulkeep.study.packets import Packet


@dataclass(frozen=True)
class StudyStatus:
    packets: int
    tokens: int  # estimated, for all of those packets and their answers
    used_today: int
    cap: int


def status(keep: Keep) -> StudyStatus:
    with _as_agent(keep):
        left = packets.estimate(keep)
    return StudyStatus(left.packets, left.tokens, _used_today(keep), int(keep.config["model.runTokens"]))


def next_packet(keep: Keep) -> Packet | None:
    """An agent's conversation has no end that we can see, so its run is the day."""
    with _as_agent(keep):
        packet = packets.next_packet(keep)
    cap = int(keep.config["model.runTokens"])
    if packet and _used_today(keep) + packet.tokens > cap:
        raise SoulError("study.cap", cap=cap)
    return packet


def submit(keep: Keep, packet_id: str, answer: object) -> Submission:
    with _as_agent(keep):
        number = packets.number_of(keep, packet_id)
        tokens = packets.packet(keep, number).tokens
        outcome = answers.take(keep, number, answer)
    written = answer if isinstance(answer, str) else json.dumps(answer, ensure_ascii=False, default=str)
    spend.add(keep.db, keep.now().date().isoformat(), "study", tokens + estimated_tokens(written))
    return outcome


def _used_today(keep: Keep) -> int:
    return spend.used(keep.db, "study", day=keep.now().date().isoformat())


@contextmanager
def _as_agent(keep: Keep) -> Iterator[None]:
    was_restricted = keep.db.for_agent
    keep.restrict()
    try:
        yield
    finally:
        keep.restrict(was_restricted)
