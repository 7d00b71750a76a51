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
from soulkeep.home import Home
from soulkeep.llm.protocol import Model
from soulkeep.llm.setup import configured_model, restrict_if_remote
from soulkeep.nlp.segment import estimated_tokens
from soulkeep.store import spend
from soulkeep.store.progress import Report, no_report
from soulkeep.study import answers, model_run, packets
from soulkeep.study.answers import LONGEST_ANSWER
from soulkeep.study.packets import Packet

__all__ = ["LONGEST_ANSWER", "Packet", "Submission"]


@dataclass(frozen=True)
class StudyStatus:
    packets: int
    tokens: int  # estimated, for all of those packets and their answers
    used_today: int
    cap: int


def status(home: Home) -> StudyStatus:
    with home.restricted():
        return StudyStatus(*packets.estimate(home), _used_today(home), int(home.config["model.runTokens"]))


def next_packet(home: Home) -> Packet | None:
    """The packet to read, or None when all are read. For an agent, the cap on a run applies to the day."""
    with home.restricted():
        packet = packets.next_packet(home)
    cap = int(home.config["model.runTokens"])
    if packet and _used_today(home) + packet.tokens > cap:
        raise SoulError("study.cap", cap=cap)
    return packet


def submit(home: Home, packet_id: str, answer: object) -> Submission:
    with home.restricted():
        number = packets.number_of(home, packet_id)
        tokens = packets.packet(home, number).tokens
        outcome = answers.take(home, number, answer)
    written = answer if isinstance(answer, str) else json.dumps(answer, ensure_ascii=False, default=str)
    spend.add(home.db, home.today(), "study", tokens + estimated_tokens(written))
    return outcome


def estimate(home: Home, most_tokens: int | None = None) -> StudyStatus:
    """What `run` would take."""
    with _with_model(home, most_tokens) as (_, cap):
        return StudyStatus(*packets.estimate(home), _used_today(home), cap)


def run(home: Home, most_tokens: int | None = None, report: Report = no_report) -> model_run.Reading:
    """Have the configured model read the packets, until they or the tokens run out."""
    with _with_model(home, most_tokens) as (model, _):
        return model_run.read(home, model, report)


@contextmanager
def _with_model(home: Home, most_tokens: int | None) -> Iterator[tuple[Model, int]]:
    cap = most_tokens or int(home.config["model.runTokens"])
    if (model := configured_model(home, cap=cap)) is None:
        raise SoulError("study.no_model")
    with home.restricted(home.db.for_agent):  # puts the view back afterwards
        restrict_if_remote(home)
        yield model, cap


def _used_today(home: Home) -> int:
    return spend.used(home.db, "study", day=home.today())


class Study(Part):
    status = operation(status)
    next_packet = operation(next_packet)
    submit = operation(submit)
    estimate = operation(estimate)
    run = operation(run)
