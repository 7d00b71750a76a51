"""A study by the configured model. Each packet is saved as it is answered, so a stopped run can go on."""

import json
from dataclasses import dataclass

from soulkeep import words
from soulkeep.home import Home
from soulkeep.llm.protocol import CapReached, CutOff, Model, ModelError, Rejected
from soulkeep.store.progress import Report, no_report
from soulkeep.study import answers, packets

_ANSWER_TOKENS = 1500  # with a packet, this fits the 4,096 that Ollama allows by default
_FAILURES_IN_A_ROW = 5


@dataclass
class Reading:
    tokens: int = 0
    accepted: int = 0
    doubted: int = 0
    refused: int = 0
    unread: int = 0  # messages for which the model gave no usable answer; the next run tries again
    finished: bool = True


def read(home: Home, model: Model, report: Report = no_report) -> Reading:
    run, passed = Reading(), frozenset[int]()
    answered = failures = 0
    while packet := packets.next_packet(home, passed):
        report("study", answered, answered + packet.remaining)
        number = packets.number_of(home, packet.id)
        prompt = [
            {
                "role": "system",
                "content": words.say("any", "study_prompt.system", schema=json.dumps(packet.schema)),
            },
            {"role": "user", "content": packet.prompt},
        ]
        try:
            reply = model.complete(prompt, max_tokens=_ANSWER_TOKENS, temperature=0.2, schema=packet.schema)
            outcome = answers.take(home, number, reply)
        except CapReached:
            run.finished = False
            break
        except (ModelError, answers.Unreadable) as error:
            if (
                not isinstance(error, CutOff | Rejected | answers.Unreadable)
                and error.key != "model.empty_reply"
            ):
                raise
            # Halves need shorter answers, and in the end leave a message that a server refuses by itself.
            if not packets.halve(home, number):
                passed, run.unread = passed | {number}, run.unread + 1
            elif (failures := failures + 1) == _FAILURES_IN_A_ROW:
                raise error if isinstance(error, ModelError) else ModelError("study.unusable") from None
        else:
            answered, failures = answered + 1, 0
            run.accepted += len(outcome.accepted)
            run.doubted += len(outcome.doubted)
            run.refused += len(outcome.refused)
    run.tokens = home.tokens_used
    return run
