"""An even sample of one person's messages, prepared once for all the counts."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any

from soulkeep import words
from soulkeep.archive.ledger import Finding
from soulkeep.archive.sentences import sentences_in
from soulkeep.archive.statements import typed
from soulkeep.archive.subjects import Subject
from soulkeep.nlp.own_words import without_names_of_things
from soulkeep.nlp.patterns import macro, word_list
from soulkeep.nlp.segment import folded, language_of, tokens
from soulkeep.store import Store, messages
from soulkeep.store.messages import Message

if TYPE_CHECKING:
    from soulkeep.nlp.feelings import Feeling

SIZE = 8000
ENOUGH = 20  # messages, before anything is said about a person's manner
TOPIC = "manner"

_READ = 500  # characters of each message
_QUOTED = 8
_CODING_SHARE = 0.06
_MOST_REPEATS, _CANNED_BYTES = 2, 60  # a sentence so long, said more often, is a template or a broadcast
_CLAUSE_BREAK = re.compile(r"[^\w\s'’+#/&-]+|\n| - |(?<=[\u4e00-\u9fff]) +(?=[\u4e00-\u9fff])")
_PLACEHOLDER = re.compile(r"<[^<>\s]{1,12}>|\[[^\[\]]{1,20}\]|（某[^）]{0,6}）")


@dataclass(eq=False)
class Line:
    message: Message
    text: str
    plain: str = field(init=False)
    language: str = field(init=False)
    clauses: list[list[str]] = field(init=False)

    def __post_init__(self) -> None:
        self.plain = folded(self.text)
        self.language = language_of(self.plain)
        self.clauses = [found for clause in _CLAUSE_BREAK.split(self.plain) if (found := tokens(clause))]

    @cached_property
    def words(self) -> list[str]:
        return [word for clause in self.clauses for word in clause]


@dataclass
class Sample:
    lines: list[Line]  # in time order
    names: set[str]  # of everyone in the chats, in lower case

    @cached_property
    def word_count(self) -> int:
        return sum(len(line.words) for line in self.lines)

    @cached_property
    def feelings(self) -> dict[Line, "Feeling"]:
        from soulkeep.nlp.feelings import feel

        return dict(zip(self.lines, feel([line.text for line in self.lines]), strict=True))

    @cached_property
    def coding(self) -> set[Line]:
        """The lines of conversations about code, whose common nouns belong to the task and not the person."""
        cues = {word for language in words.LANGUAGES for word in coding_words(language)}
        sizes = Counter(line.message.conversation_id for line in self.lines)
        cued = Counter(line.message.conversation_id for line in self.lines if cues.intersection(line.words))
        about_code = {number for number, size in sizes.items() if cued[number] >= _CODING_SHARE * size}
        return {
            line for line in self.lines if line.message.project or line.message.conversation_id in about_code
        }

    def matching(self, name: str) -> list[Line]:
        """The lines that hold one of the cues under this name in `manner.toml`."""
        return [line for line, _ in self.matches(name)]

    def matches(self, name: str) -> list[tuple[Line, re.Match[str]]]:
        expressions = {language: macro(TOPIC, name, language) for language in words.LANGUAGES}
        return [
            (line, found) for line in self.lines if (found := expressions[line.language].search(line.plain))
        ]

    def finding(self, key: str, value: str, lines: Sequence[Line], **detail: Any) -> Finding:
        """A claim that rests on these lines, surer the more there are."""
        confidence = 0.62 + 0.12 * min(1, len(lines) / 30)
        detail = {"count": len(lines), "of": len(self.lines), **detail}
        return Finding(
            key, value, confidence, [line.message.number for line in spread(lines, _QUOTED)], detail=detail
        )

    def described(self, key: str, code: str, lines: Sequence[Line], **detail: Any) -> Finding:
        """A finding whose value is one of our own descriptions, which is shown in the reader's language."""
        return self.finding(key, words.say("en", f"fields.descriptions.{code}"), lines, code=code, **detail)


def coding_words(language: str) -> frozenset[str]:
    return word_list("themes.programming", language) | word_list("themes.servers", language)


def spread(lines: Sequence[Line], most: int) -> list[Line]:
    """At most so many, from first to last."""
    if len(lines) <= most:
        return list(lines)
    return [lines[round(index * (len(lines) - 1) / (most - 1))] for index in range(most)]


def as_written(plain: str, lines: Iterable[Line]) -> str:
    """Their commonest spelling of a folded phrase, not counting the capital that opens a sentence."""
    expression = re.compile(r"(?<![a-z])" + r"\s*".join(map(re.escape, plain.split())))
    spellings: Counter[str] = Counter()
    for line in lines:
        if match := expression.search(line.plain):
            opens = line.plain[: match.start()].rstrip()[-1:] in ".!?"
            spellings[" ".join(line.text[slice(*match.span())].split())] += 1 if opens else 100
    return spellings.most_common(1)[0][0] if spellings else plain


def draw(db: Store, subject: Subject, up_to: int) -> Sample:
    numbers = messages.select_numbers(db, own_words_of=subject.name, withheld=False, up_to=up_to)
    if len(numbers) > SIZE:
        numbers = [numbers[index * len(numbers) // SIZE] for index in range(SIZE)]
    lines = _lines(messages.by_numbers(db, numbers))
    speakers = set(messages.speaker_names(db)) - {"user", messages.ASSISTANT}
    return Sample(lines, {word for speaker in speakers for word in [*tokens(speaker), folded(speaker)]})


def _lines(drawn: list[Message]) -> list[Line]:
    """Only what they typed themselves: nothing pasted or canned, and no name of a file or a user."""
    split = sentences_in([message.own_text[: 2 * _READ] for message in drawn])
    repeats = Counter(text for found in split for text in {sentence.text for sentence in found})
    lines = []
    for message, found in zip(drawn, split, strict=True):
        text, own = message.own_text[: 2 * _READ], {sentence.text for sentence in typed(found)}
        for sentence in found:
            is_canned = repeats[sentence.text] > _MOST_REPEATS and len(sentence.text.encode()) > _CANNED_BYTES
            if is_canned or sentence.text not in own:
                text = text.replace(sentence.text, "", 1)
        if text := without_names_of_things(_PLACEHOLDER.sub(" ", text.strip()[:_READ])).strip():
            lines.append(Line(message, text))
    return lines
