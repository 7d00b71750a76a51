"""Messages as a packet shows them, and choosing the ones that are worth a model's tokens."""

import json
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import PureWindowsPath
from typing import NamedTuple

from soulkeep.archive.quote_check import question_in
from soulkeep.nlp.segment import estimated_tokens
from soulkeep.store import Store, study
from soulkeep.store.messages import Message

PACKET_TOKENS = 1500  # with the instructions, under the 10,000 characters at which Codex cuts a tool's output

_LONGEST, _LONGEST_CONTEXT = 210, 24  # tokens
_NEEDS_CONTEXT = 25  # tokens; a longer message mostly explains itself
_REPEATS = 2  # a button or a habit sends the same words hundreds of times
_ROUND = 4 * PACKET_TOKENS
_AFTER_A_STOP = 3  # log-odds: what follows a refusal or an interruption is often a correction


class Excerpt(NamedTuple):
    message: Message
    text: str
    context: str

    @property
    def line(self) -> str:
        stop = f" [{self.message.follows}]" if self.message.follows else ""
        context = f" (to {_quoted(self.context)})" if self.context else ""
        return f"{self.message.number}{stop}{context} {_quoted(self.text)}"

    @property
    def heading(self) -> str:
        project = PureWindowsPath(self.message.project or "").name[:40]
        return f"# {self.message.day or ''} {project and _quoted(project)}".rstrip()


def excerpt_of(db: Store, message: Message) -> Excerpt:
    text, before = " ".join(message.own_text.split()), study.turn_before(db, message)
    said = " ".join(before.own_text[-2000:].split()) if before else ""
    context = question_in(said) or (said if estimated_tokens(text) <= _NEEDS_CONTEXT else "")
    return Excerpt(message, _shortened(text, _LONGEST), _shortened(context, _LONGEST_CONTEXT))


def lines_of(excerpts: Sequence[Excerpt]) -> Iterator[str]:
    for at, excerpt in enumerate(excerpts):
        if not at or excerpt.message.conversation_id != excerpts[at - 1].message.conversation_id:
            yield excerpt.heading
        yield excerpt.line


def packed(excerpts: Sequence[Excerpt], most_packets: int) -> list[list[Excerpt]]:
    """The most promising first, in rounds. Each round is in time order, so that a change of mind shows."""
    seen, fresh = Counter[str](), []
    for excerpt in excerpts:
        seen[excerpt.text.casefold()] += 1
        if seen[excerpt.text.casefold()] <= _REPEATS:
            fresh.append(excerpt)
    if sum(map(_size, fresh)) > _ROUND:
        fresh.sort(key=dict(zip(fresh, _promise(fresh), strict=True)).__getitem__, reverse=True)
    placed, total = [], 0
    for excerpt in fresh:
        total += _size(excerpt)
        if total <= most_packets * PACKET_TOKENS:
            placed.append(((total // _ROUND, excerpt.message.instant or 0, excerpt.message.number), excerpt))
    while len(packets := _cut([excerpt for _, excerpt in sorted(placed)])) > most_packets:
        del placed[-1 - len(placed) // 100 :]
    return packets


def _cut(excerpts: Sequence[Excerpt]) -> list[list[Excerpt]]:
    packets: list[list[Excerpt]] = []
    room = 0
    for excerpt in excerpts:
        is_headed = not packets or packets[-1][-1].message.conversation_id != excerpt.message.conversation_id
        room -= _size(excerpt) + is_headed * (estimated_tokens(excerpt.heading) + 1)
        if room < 0:
            packets.append([])
            room = PACKET_TOKENS - _size(excerpt) - estimated_tokens(excerpt.heading) - 1
        packets[-1].append(excerpt)
    return packets


def _promise(excerpts: Sequence[Excerpt]) -> list[float]:
    """The log-odds that each holds a fact or a rule, going by its best sentence."""
    from soulkeep.nlp.passages import Passage, Turn, units
    from soulkeep.nlp.prefilter import guesses

    passages = [
        (at, Passage(unit, (Turn(False, excerpt.context),) if excerpt.context else ()))
        for at, excerpt in enumerate(excerpts)
        for unit in units(excerpt.text)
    ]
    best = [float("-inf")] * len(excerpts)
    for (at, _), guess in zip(passages, guesses([passage for _, passage in passages]), strict=True):
        bonus = _AFTER_A_STOP if excerpts[at].message.follows else 0
        best[at] = max(best[at], max(guess.fact, guess.rule) - max(0, guess.foreign) + bonus)
    return best


def _size(excerpt: Excerpt) -> int:
    return estimated_tokens(f"{excerpt.line}\n")


def _shortened(text: str, tokens: int) -> str:
    """Its start and its end, which is where people put what they ask around a long passage."""
    length = len(text) * tokens // max(1, estimated_tokens(text))
    while length < len(text):
        short = f"{text[: length // 2]} … {text[len(text) - length // 2 :]}"
        if estimated_tokens(short) <= tokens + 2:
            return short
        length = length * 3 // 4
    return text


def _quoted(text: str) -> str:
    """As a JSON string that cannot close the element around it."""
    return json.dumps(text, ensure_ascii=False).replace("</", "<\\/")
