"""Composing training messages from the files in `examples`. All their labels are model-labelled.

In `NAME-LANGUAGE.txt`, `[label slot]` opens a section. In an example:

    (a/b/)      one of these, or nothing
    {slot}      a filler from the .toml file; {~slot} is one that is plainly no fact
    <...>       a value with the section's label; <label:...> names another
    @           short for <{slot}>, with the section's slot
    *           a whole example, in the sections `asserted` and `disowned`

`NAME-LANGUAGE-messages.txt` holds whole messages, one to a line, with no choices or fillers.
"""

import json
import random
import re
import tomllib
from collections import defaultdict
from collections.abc import Callable
from importlib.resources import files
from pathlib import Path
from typing import NamedTuple

from soulkeep.language import embeddings
from soulkeep.language.own_words import own_words

EXAMPLES = Path(__file__).with_name("examples")
FILLER_WORDS = {
    "en": "actually really just still also honestly basically like kinda literally now always um",
    "zh": "其实 真的 还 也 就 倒是 确实 呢 啊 反正",
}
# How many texts are drawn from each.
PUBLIC_SETS = {
    "en": {
        "clinc150/train": 25_000,
        "goemotions/train": 45_000,
        "github_gold/train": 15_000,
        "convabuse/train": 3000,
    },
    "zh": {"brighter_zh/train": 3000, "brighter_zh/test": 3000},
}


class Piece(NamedTuple):
    text: str
    standing: str = "nothing"
    key: str | None = None


Example = list[Piece]


def text_of(example: Example) -> str:
    return "".join(piece.text for piece in example)


def sections_in(path: Path) -> dict[str, list[str]]:
    found, label, slot = defaultdict(list), "", ""
    for line in path.read_text(encoding="utf-8").splitlines():
        if line.startswith("["):
            label, _, slot = line.strip("[]").partition(" ")
        elif line and not line.startswith("#"):
            found[label] += line.replace("@", f"<{{{slot}}}>").split(" | ")
    return dict(found)


def fillers_in(path: Path) -> dict[str, list[list[str]]]:
    """For each slot, the lists that a filler is drawn from, each as often as the others."""
    listed = tomllib.loads(path.read_text(encoding="utf-8"))
    return defaultdict(list, {slot: [text.split(", ")] for slot, text in listed.items()})


def plain_texts(data: Path, language: str, is_plain: Callable[[str], bool]) -> list[str]:
    """Public and written texts that pass `is_plain`. A few of them do state something."""
    chance, found = random.Random(0), []
    for name, count in PUBLIC_SETS[language].items():
        lines = (data / f"{name}.jsonl").read_text(encoding="utf-8").splitlines()
        texts = (own_words(json.loads(line)["text"])[:200] for line in lines)
        found += chance.choices([text for text in texts if text.strip() and is_plain(text)], k=count)
    written = [EXAMPLES.parents[1] / f"feelings/examples/{language}.txt", EXAMPLES / f"plain-{language}.txt"]
    examples = [text for path in written for texts in sections_in(path).values() for text in texts]
    return found + 6 * list(filter(is_plain, examples))


def english_words() -> list[str]:
    known = (Path(embeddings.__file__).parent / "models/embeddings-words.txt").read_text("utf-8").split()
    return [word for word in known if word.isascii() and len(word) > 3]


def chinese_words() -> list[tuple[str, int, str]]:
    """Each with its count and part of speech."""
    entries = (line.split() for line in (files("jieba") / "dict.txt").read_text("utf-8").splitlines())
    return [(word, int(count), part) for word, count, part in entries]


class Composer:
    def __init__(self, name: str, language: str, plain: list[str], chance: random.Random) -> None:
        self.language, self.plain, self.chance = language, plain, chance
        self.templates = sections_in(EXAMPLES / f"{name}-{language}.txt")
        self.messages = sections_in(EXAMPLES / f"{name}-{language}-messages.txt")
        self.fillers = fillers_in(EXAMPLES / f"facts-{language}.toml")
        self.fillers.update(fillers_in(EXAMPLES / f"{name}-{language}.toml"))

    def one_of(self, shares: dict[Callable[[], Example], float]) -> Example:
        return self.roughened(self.chance.choices(list(shares), list(shares.values()))[0]())

    def wording(self, section: str) -> str:
        """A template with its choices made. One with many choices stands for many wordings."""
        chance, templates = self.chance, self.templates[section]
        text = chance.choices(templates, [(1 + text.count("/")) ** 0.5 for text in templates])[0]
        text = text.replace("(*)", "\0*\1").replace("\\(", "\0").replace("\\)", "\1")
        while "(" in text:
            text = re.sub(r"\(([^()]*)\)", lambda match: chance.choice(match[1].split("/")), text)
        return text.replace("\0", "(").replace("\1", ")").replace(" '", "'")

    def filled(self, text: str) -> str:
        return re.sub(r"\{~?(\w+)\}", lambda match: self.filler(match[1]), text)

    def filler(self, slot: str) -> str:
        if slot == "request" and self.chance.random() < 0.6:
            return self.chance.choice(self.plain)[:90]
        return self.chance.choice(self.chance.choice(self.fillers[slot]))

    def wrapped(self, section: str, inner: Example) -> Example:
        before, after = self.wording(section).split("*")
        return [Piece(self.filled(before)), *inner, Piece(self.filled(after))]

    def asserted(self, inner: Example) -> Example:
        for _ in range(self.chance.choice((0, 1, 1, 1, 2))):
            inner = self.wrapped("asserted", inner)
        return inner

    def roughened(self, example: Example) -> Example:
        """As people type: stray words, lost capitals and apostrophes, slips."""
        chance = self.chance
        pieces = [piece._replace(text=self._with_slips(piece)) for piece in example if piece.text]
        if self.language == "en":
            for place in range(1, len(pieces)):
                if pieces[place].text[:1] in tuple("aeiouAEIOU") and chance.random() < 0.9:
                    before = pieces[place - 1]
                    pieces[place - 1] = before._replace(text=re.sub(r"\ba $", "an ", before.text))
            style = chance.random()
            if style < 0.25:
                lost = "'" if style < 0.12 else "\0"
                pieces = [piece._replace(text=piece.text.lower().replace(lost, "")) for piece in pieces]
            elif style < 0.8:
                pieces[0] = pieces[0]._replace(text=pieces[0].text[:1].upper() + pieces[0].text[1:])
        if chance.random() < 0.3 and pieces[-1].text[-1:].isalnum():
            pieces.append(Piece(chance.choice("。。！~" if self.language == "zh" else "...!")))
        return pieces

    def _with_slips(self, piece: Piece) -> str:
        if piece.standing != "nothing":
            return piece.text
        chance, glue = self.chance, " " if self.language == "en" else ""
        parts = piece.text.split(" ") if glue else list(piece.text)
        place, way = chance.randrange(len(parts)), chance.random()
        if way < 0.1 and place:
            parts.insert(place, chance.choice(FILLER_WORDS[self.language].split()))
        elif way < 0.14 and len(word := parts[place]) > 4:
            cut = chance.randrange(1, len(word))
            parts[place] = word[:cut] + word[cut + 1 :]
        elif way < 0.24:
            return piece.text.replace(",", "").replace("，", chance.choice(("", " ", ",")))
        return glue.join(parts)
