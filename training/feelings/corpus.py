"""Labelled rows for the feelings classifier: public sets, and model-labelled examples."""

import json
import random
import re
import tomllib
import zlib
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from soulkeep.nlp.feelings.feeling import EMOTIONS

EXAMPLES = Path(__file__).with_name("examples")
OPINIONS = "opinions.jsonl"  # in the cache, written by tutor.py

OUR_EMOTION = {
    "joy": "joy", "amusement": "joy", "love": "joy", "admiration": "joy", "excitement": "excitement",
    "pride": "pride", "gratitude": "gratitude", "relief": "peace", "curiosity": "curiosity",
    "anger": "anger", "disgust": "anger", "annoyance": "frustration", "disapproval": "frustration",
    "sadness": "sadness", "grief": "sadness", "disappointment": "sadness", "fear": "anxiety",
    "nervousness": "anxiety", "remorse": "guilt", "embarrassment": "guilt",
}  # fmt: skip
FINE_LABELS = (
    *OUR_EMOTION, "approval", "caring", "confusion", "desire", "neutral", "optimism", "realization",
    "surprise",
)  # fmt: skip
SMALL_TALK = {
    "greeting", "yes", "no", "maybe", "are_you_a_bot", "how_old_are_you", "what_is_your_name",
    "where_are_you_from", "do_you_have_pets", "what_are_your_hobbies", "who_made_you",
}  # fmt: skip
SECOND_PERSON = re.compile(r"\b(you|your|u)\b|你", re.IGNORECASE)


@dataclass(frozen=True)
class Row:
    """None means that the source does not say, and the row teaches nothing about it."""

    source: str
    text: str
    sentiment: str | None
    request: bool | None = None
    hostile: bool | None = None
    emotion: str | None = None
    fine_label: str | None = None  # the source's own label, learned on the side and not shipped
    odds: tuple[float, ...] = (0.0, 0.0, 0.0)  # the tutor's, for each sentiment

    @property
    def for_tuning(self) -> bool:
        return zlib.crc32(self.text.encode()) % 10 == 0


def _lines(path: Path) -> list[dict]:
    with path.open(encoding="utf-8") as file:
        return [json.loads(line) for line in file]


def _with_emotions(source: str, line: dict) -> Row:
    emotion = next((OUR_EMOTION[name] for name in line["emotions"] if name in OUR_EMOTION), None)
    hostile = None
    if emotion in ("sadness", "anxiety", "guilt") and "disappointment" not in line["emotions"]:
        hostile = False
    elif emotion in ("anger", "frustration") and SECOND_PERSON.search(line["text"]):
        hostile = True
    request = False if line["label"] in ("positive", "negative") else None
    fine_label = line["emotions"][0] if source == "goemotions" else None
    return Row(source, line["text"], line["label"], request, hostile, emotion, fine_label)


def public_rows(data: Path) -> Iterator[Row]:
    """Training splits only, except for BRIGHTER, on which no figure is reported."""
    for line in _lines(data / "goemotions/train.jsonl"):
        yield _with_emotions("goemotions", line)
    for part in ("train", "dev", "test"):
        lines = _lines(data / f"brighter_zh/{part}.jsonl")
        yield from (_with_emotions("brighter", line) for line in lines if line["label"])
    for line in _lines(data / "github_gold/train.jsonl"):
        yield Row("github", line["text"], line["label"], True if line["label"] == "neutral" else None)
    for line in _lines(data / "clinc150/train.jsonl"):
        if line["intent"] == "thank_you":
            yield Row("clinc", line["text"], "positive", False, emotion="gratitude")
        elif line["intent"] != "goodbye":
            yield Row("clinc", line["text"], "neutral", line["intent"] not in SMALL_TALK)
    for line in _lines(data / "convabuse/train.jsonl"):
        if max(line["ratings"]) < 0:
            yield Row("convabuse", line["text"], "negative", False, True, "anger")


def tutored(rows: list[Row], cache: Path) -> list[Row]:
    """The rows with the tutor's odds, and the variants that only the tutor has labelled."""
    odds = {line["text"]: tuple(line["odds"]) for line in _lines(cache / OPINIONS)}
    known = {row.text for row in rows}
    variants = [Row("variants", text, None, odds=given) for text, given in odds.items() if text not in known]
    return [replace(row, odds=odds.get(row.text, row.odds)) for row in rows] + variants


def written_rows(name: str, separator: str | None = " | ") -> Iterator[Row]:
    tags: list[str] = []
    for line in (EXAMPLES / f"{name}.txt").read_text(encoding="utf-8").splitlines():
        if line.startswith("["):
            tags = line.strip("[]").split()
        elif line and not line.startswith("#"):
            hostile = "hostile" in tags if tags[0] == "negative" else None
            emotion = next((tag for tag in tags if tag in EMOTIONS), None)
            for text in line.split(separator):
                yield Row(name, text, tags[0], "task" in tags, hostile, emotion)


def lexicon() -> list[Row]:
    return list(written_rows("words", separator=None))


class Composer:
    """Makes new messages from the examples: feelings joined to requests, quoted, negated or mocked."""

    def __init__(self, language: str, rows: list[Row], chance: random.Random) -> None:
        self.chance = chance
        self.frames = tomllib.loads((EXAMPLES / "frames.toml").read_text(encoding="utf-8"))[language]
        self.source = f"composed-{language}"
        self.examples = [row for row in rows if row.source == language]
        self.feelings = [row for row in self.examples if row.sentiment != "neutral" and not row.request]
        self.requests = [row for row in self.examples if row.sentiment == "neutral" and row.request]
        self.plain = [row for row in self.examples if row.sentiment == "neutral"]
        self.words = [
            row for row in lexicon() if row.text.isalpha() and row.text.isascii() == (language == "en")
        ]

    def rows(self, count: int) -> Iterator[Row]:
        shares = {
            self._varied: 30, self._mixed: 12, self._two_feelings: 8, self._feeling_in_passing: 5,
            self._two_plain: 10, self._felt_word: 12, self._negated_word: 4, self._request_about_word: 10,
            self._quoted: 4, self._praise: 5, self._plea: 6, self._complaint: 2, self._denied_word: 2,
            self._facts: 2,
        }  # fmt: skip
        for make in self.chance.choices(list(shares), list(shares.values()), k=count):
            yield replace(make(), source=self.source)

    def _frame(self, kind: str, **values: str) -> str:
        thing = self.chance.choice(self.frames["things"])
        return self.chance.choice(self.frames[kind]).format(thing=thing, **values)

    def _joined(self, *texts: str) -> str:
        return self._frame("joins").join(texts)

    def _varied(self) -> Row:
        row = self.chance.choice(self.examples)
        opener = self._frame("openers") if self.chance.random() < 0.2 else ""
        closer = self._frame("closers") if self.chance.random() < 0.4 else ""
        return replace(row, text=opener + row.text + closer)

    def _mixed(self) -> Row:
        feeling = self.chance.choice(self.feelings)
        parts = [feeling.text, self._frame("links") + self.chance.choice(self.requests).text]
        if self.chance.random() < 0.25:
            parts.reverse()
        return replace(feeling, text=self._joined(*parts), request=True)

    def _two_feelings(self) -> Row:
        first = self.chance.choice(self.feelings)
        alike = [
            row for row in self.feelings if (row.sentiment, row.hostile) == (first.sentiment, first.hostile)
        ]
        second = self.chance.choice(alike)
        emotion = first.emotion if first.emotion == second.emotion else None
        return replace(first, text=self._joined(first.text, second.text), emotion=emotion)

    def _feeling_in_passing(self) -> Row:
        feeling = self.chance.choice(self.feelings)
        remark = self.chance.choice([row for row in self.plain if not row.request])
        return replace(feeling, text=self._joined(*self.chance.sample([feeling.text, remark.text], 2)))

    def _two_plain(self) -> Row:
        rows = self.chance.sample(self.plain, self.chance.choice([2, 2, 3]))
        text = self._joined(*(row.text for row in rows))
        return Row("", text, "neutral", any(row.request for row in rows))

    def _felt_word(self) -> Row:
        word = self.chance.choice(self.words)
        hostile = None if word.emotion in ("anger", "frustration") else word.hostile
        return replace(word, text=self._frame("felt", word=word.text), hostile=hostile)

    def _negated_word(self) -> Row:
        word = self.chance.choice([row for row in self.words if row.sentiment == "positive"])
        return Row("", self._frame("negated", word=word.text), "negative", False)

    def _denied_word(self) -> Row:
        word = self.chance.choice([row for row in self.words if row.sentiment == "negative"])
        return Row("", self._frame("denied", word=word.text), "neutral", False)

    def _plea(self) -> Row:
        trouble = self._frame("troubles", word=self._frame("trouble_words"))
        feeling = Row("", trouble, "negative", False, False, "frustration")
        if self.chance.random() < 0.15:
            return feeling
        if self.chance.random() < 0.6:
            feeling = self.chance.choice([row for row in self.feelings if row.sentiment == "negative"])
        return replace(feeling, text=self._joined(feeling.text, self._frame("pleas")), request=True)

    def _complaint(self) -> Row:
        """Anger at someone else is confided, however rude."""
        text = self._frame("complaints", person=self._frame("people"))
        return Row("", text, "negative", False, False, "anger")

    def _facts(self) -> Row:
        return Row("", self._joined(self._frame("facts"), self._frame("facts")), "neutral", False)

    def _request_about_word(self) -> Row:
        return Row("", self._frame("requests", word=self.chance.choice(self.words).text), "neutral", True)

    def _quoted(self) -> Row:
        return Row("", self._frame("quoting", said=self.chance.choice(self.feelings).text), "neutral", True)

    def _praise(self) -> Row:
        if self.chance.random() < 0.6:
            text = self._joined(self._frame("praise"), self._frame("mishaps"))
            return Row("", text, "negative", False, True, "frustration")
        return Row("", self._joined(self._frame("praise"), self._frame("successes")), "positive", False)
