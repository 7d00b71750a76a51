"""A study of the history, by the person's agent or by the configured model.

Whoever calls, packets for an agent or a remote model hold only what an agent may see.
"""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from soulkeep.api.opening import Part, operation
from soulkeep.archive.submitted import Submission
from soulkeep.errors import SoulError
from soulkeep.keep import Keep
from soulkeep.language.segment import estimated_tokens
from soulkeep.model import Model, configured_model, restrict_if_remote
from soulkeep.store import spend
from soulkeep.store.progress import Report, no_report
from soulkeep.study import answers, packets, reading
from soulkeep.study.answers import LONGEST_ANSWER
from soulkeep.study.packets import Packet

__all__ = ["LONGEST_ANSWER", "Packet", "Submission"]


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
    """The packet to read, or None when all are read. For an agent, the cap on a run applies to the day."""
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


def estimate(keep: Keep, most_tokens: int | None = None) -> StudyStatus:
    """What `run` would take."""
    with _with_model(keep, most_tokens) as (_, cap):
        left = packets.estimate(keep)
    return StudyStatus(left.packets, left.tokens, _used_today(keep), cap)


def run(keep: Keep, most_tokens: int | None = None, report: Report = no_report) -> reading.Reading:
    """Have the configured model read the packets, until they or the tokens run out."""
    with _with_model(keep, most_tokens) as (model, _):
        return reading.read(keep, model, report)


@contextmanager
def _with_model(keep: Keep, most_tokens: int | None) -> Iterator[tuple[Model, int]]:
    cap = most_tokens or int(keep.config["model.runTokens"])
    if (model := configured_model(keep, cap=cap)) is None:
        raise SoulError("study.no_model")
    was_restricted = keep.db.for_agent
    restrict_if_remote(keep)
    try:
        yield model, cap
    finally:
        keep.restrict(was_restricted)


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


class Study(Part):
    status = operation(status)
    next_packet = operation(next_packet)
    submit = operation(submit)
    estimate = operation(estimate)
    run = operation(run)
