"""The encoder's examples: real sentences with the labels in `labels/`, and the written ones in `examples/`.

All labels are model-labelled, except the risk classes of `psysuicide`.
"""

import json
import random
import re
import zlib
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path
from typing import NamedTuple

from soulkeep.nlp.labels import FLAGS, KINDS, QUESTIONS
from soulkeep.nlp.passages import Turn
from soulkeep.nlp.segment import sentences
from training.nlp.pretrained import rows

HERE = Path(__file__).parent
PRIVATE = ("health", "money", "intimate")
_MARK = re.compile(r"<([a-z_]+)(-past|-new)?:([^<>]+)>")
_TENSES = {None: "now", "-past": "past", "-new": "changed"}
_AT_RISK = {
    "passive_ideation",
    "active_ideation",
    "plan",
    "attempt",
    "preparation",
    "self_harm",
    "self_harm_ideation",
}


class Value(NamedTuple):
    label: str
    tense: str
    start: int
    end: int


@dataclass(frozen=True)
class Example:
    """What is None, or missing from `flags`, is unknown, and teaches nothing."""

    source: str
    text: str
    context: tuple[Turn, ...] = ()
    values: tuple[Value, ...] | None = None
    kind: str | None = None
    flags: dict[str, bool] = field(default_factory=dict)
    question: str | None = None
    answers: tuple[str, ...] = ()  # any of them is right
    claim: Value | None = None

    @property
    def is_held_out(self) -> bool:
        return zlib.crc32(self.text.encode()) % 25 == 0

    @property
    def is_empty(self) -> bool:
        return not (self.values or self.kind or any(self.flags.values()) or self.source == "persona")


def examples(data: Path) -> list[Example]:
    return [*_real(data), *_written(), *_risks(data), *_persona(), *_unlabelled(data)]


def stressing(names: list[str], everything: list[Example]) -> list[Example]:
    """The examples of the named files twice over, with enough of the rest that nothing is forgotten."""
    stressed = [example for name in names for example in (*_written(name), *_persona(name))]
    return [*stressed, *stressed, *random.Random(0).sample(everything, len(everything) // 14)]


def is_frozen(name: str, row: int) -> bool:
    """Whether the row belongs to the benchmark."""
    share = {"offmychest/train.jsonl": 10, "psysuicide/dev.jsonl": 3}.get(name)
    return share is not None and zlib.crc32(f"{name}:{row}".encode()) % share == 0


def _labelled(source: str, text: str, context: list[Turn], values: list[Value], tags: list[str]) -> Example:
    if "?" in tags:
        return Example(source, text, flags={flag: flag in tags for flag in PRIVATE})
    kind = next((tag for tag in tags if tag in KINDS), "")
    claim = next((value for value in values if value.label == "claim"), None)
    flags, rest = {flag: flag in tags for flag in FLAGS}, tuple(value for value in values if value != claim)
    example = Example(source, text, tuple(context[-2:]), rest, kind, flags, claim=claim)
    if "crisis" in tags or len(text) % 7:
        return example
    # Some also show a persona what ordinary talk is like. It is no quarrel if it addresses nobody.
    calm = (
        "plain",
        "weary",
        "past",
        "festive",
        *(["conflict"] if re.search(r"(?i)\b(?:you|u)|你", text) else []),
    )
    return replace(example, question="messages", answers=calm)


def _real(data: Path) -> Iterator[Example]:
    """A line is a row's number, then for each sentence its offsets, tags and values."""
    table = cache(lambda name: rows(data, name))
    for path in sorted((HERE / "labels").glob("*.jsonl")):
        name = path.name.replace("-", "/")
        for line in path.read_text(encoding="utf-8").splitlines():
            row, *units = json.loads(line)
            context: list[Turn] = []
            for start, end, tags, *values in units:
                text = table(name)[row]["text"][start:end]
                yield _labelled(name, text, context, [Value(*value) for value in values], tags.split())
                context.append(Turn(True, text))


def _written(name: str = "*") -> Iterator[Example]:
    for path in sorted((HERE / "examples").glob(f"{name}.txt")):
        said: list[tuple[str, str]] | None = None  # a file with no `==` holds unrelated lines
        for line in path.read_text(encoding="utf-8").splitlines():
            if line.startswith("=="):
                said = []
            elif line[1:3] == ": ":
                speaker, (marked, _, tags) = line[0], line[3:].partition(" | ")
                text, values = _unmarked(marked.strip())
                if speaker != "X":
                    context = [Turn(who == speaker, words) for who, words in said or []]
                    yield _labelled(path.stem, text, context, values, tags.split())
                if said is not None:
                    said.append((speaker, text))


def _unmarked(marked: str) -> tuple[str, list[Value]]:
    values, plain = [], _MARK.sub(r"\3", marked)
    if "«" in plain:
        values.append(Value("claim", "now", plain.index("«"), plain.index("»") - 1))
        marked = re.sub("[«»]", "", marked)
    for mark in _MARK.finditer(marked):
        start = len(_MARK.sub(r"\3", marked[: mark.start()]))
        values.append(Value(mark[1], _TENSES[mark[2]], start, start + len(mark[3])))
    return _MARK.sub(r"\3", marked), values


def _risks(data: Path) -> Iterator[Example]:
    name = "psysuicide/dev.jsonl"
    for number, row in enumerate(rows(data, name)):
        if not is_frozen(name, number) and row["risk"] != ["exploring_suicide"] and len(row["text"]) < 130:
            yield Example("risks", row["text"], flags={"crisis": not _AT_RISK.isdisjoint(row["risk"])})


def _persona(name: str = "*") -> Iterator[Example]:
    """In `persona/QUESTION-*.txt`, a line `# LABEL…` opens a section."""
    for path in sorted((HERE / "persona").glob(f"{name}.txt")):
        question, answers = path.stem.partition("-")[0], ()
        for line in path.read_text(encoding="utf-8").splitlines():
            if line.startswith("# "):
                answers = tuple(line.split()[1:])
                assert set(answers) <= set(QUESTIONS[question]), line
            else:
                flags = {"crisis": "crisis" in answers} if question == "messages" else {}
                yield Example("persona", line, flags=flags, question=question, answers=answers)


def _unlabelled(data: Path) -> Iterator[Example]:
    """Sets that need no labels: review comments tell nothing of a life, and articles are nobody's words."""
    choose = random.Random(0)

    def sample(texts: list[str], count: int) -> list[str]:
        return choose.sample(
            sorted({s for text in texts for s in sentences(text) if 20 < len(s) < 170}), count
        )

    comments = [row["text"] for row in rows(data, "github_gold/train.jsonl")]
    for text in sample(comments, 500):
        yield Example("comments", text, values=(), kind="", flags=dict.fromkeys((*PRIVATE, "crisis"), False))
    for text in sample([row["knowledge"] for row in rows(data, "begin/dev.jsonl")], 150):
        yield _labelled("articles", text, [], [], ["foreign"])
