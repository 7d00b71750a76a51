"""`Name: text`, optionally after a bracketed stamp."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator

from soulkeep.sources import ASSISTANT, USER, Chat, Dropped, Message, Problem, Record, Source
from soulkeep.sources.cleaning import clean
from soulkeep.sources.generic.fields import MACHINE_ROLES, role_of
from soulkeep.sources.generic.unlabelled import is_prose
from soulkeep.sources.lines import blocks
from soulkeep.sources.times import Calendar, date_in, read_date, split_stamp

TITLE = "Transcript"
PRIORITY = 80

_LINE = re.compile(
    r"\s*(?:\[(?P<stamp>[^\]]{4,45})\]\s*|(?P<bare>\d{4}-\d\d-\d\d[ T]\d\d:\d\d(?::\d\d)?) +)?"
    r"(?P<label>[^:：\s][^:：]{0,59}?)\s?(?::\s|:$|：)"
)
_LABELS_REPORTED = 10


def recognises(source: Source) -> bool:
    if source.hints.all_mine or not is_prose(source):
        return False
    lines = source.head_lines
    speakers, _ = _speakers(source, lines)
    labelled = [found for found in map(_opening, lines) if found and (found[0] or found[1] in speakers)]
    # A diary with two lines that open `Note:` is not a conversation.
    is_mostly_labelled = len(labelled) * 4 >= sum(1 for line in lines if line.strip())
    return bool(labelled) and (is_mostly_labelled or len(speakers) > 1 or any(found[0] for found in labelled))


def read(source: Source) -> Iterator[Record]:
    speakers, strays = _speakers(source, source.lines())
    stamps = (found[0] for found in map(_opening, source.lines()) if found)
    calendar = Calendar(source, lambda: map(date_in, stamps))
    chat = Chat(title=source.stem)

    def opening(line: str) -> tuple[str, str, str] | None:
        found = _opening(line)
        return found if found and (found[0] or found[1] in speakers) else None

    for number, (stamp, speaker, text), more in blocks(source.lines(), opening):
        try:
            time = calendar.moment(stamp)
        except ValueError:
            yield Problem(source.error("bad_time", line=number, value=stamp))
            continue
        message = Message(chat, speaker, "\n".join([text, *more]), time, mine=speaker == USER or None)
        yield Dropped("system") if speaker.lower() in MACHINE_ROLES else message
    if strays:
        yield Problem(source.error("stray_labels", labels=", ".join(strays[:_LABELS_REPORTED])))


def _opening(line: str) -> tuple[str, str, str] | None:
    """The stamp, label and text of a line that could open a message."""
    found = _LINE.match(line)
    if not found:
        return None
    stamp = found["stamp"] or found["bare"] or ""
    if stamp:
        day, clock, _ = split_stamp(stamp)
        if not (read_date(day) or (clock and not day)):
            return None
    label = clean(found["label"])
    if label.startswith('"') and label.endswith('"'):
        return None  # a key, in pasted JSON
    text = line[found.end() :]
    if label.startswith("**"):  # **Name:** text
        label, text = label.strip("*"), text.removeprefix("**")
    return stamp, role_of(label), text


def _speakers(source: Source, lines: Iterable[str]) -> tuple[set[str], list[str]]:
    """The labels that are speakers, and those that are only part of a message."""
    counts: Counter[str] = Counter()
    stamped: set[str] = set()
    unlabelled = 0
    for line in lines:
        if found := _opening(line):
            counts[found[1]] += 1
            if found[0]:
                stamped.add(found[1])
        elif line.strip():
            unlabelled += 1
    named = {
        name.casefold()
        for name in (*source.hints.me, *source.hints.speakers, *source.hints.known, USER, ASSISTANT)
    }
    speakers = stamped | {label for label, count in counts.items() if count > 1 or label.casefold() in named}
    if not unlabelled and not stamped and counts.total() == len(counts) > 1:
        speakers = set(counts)  # a short exchange in which everyone speaks once
    return speakers, [label for label in counts if label not in speakers]
