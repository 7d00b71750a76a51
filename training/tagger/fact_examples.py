"""Marked messages for the tagger of facts.

Values under `unreal` or inside `disowned` are not the speaker's. Under `none` and `chat` there are no values.
"""

import random
import re
from collections.abc import Iterator

from notation import EXAMPLES, Composer, Example, Piece, chinese_words, english_words, sections_in, text_of

from soulkeep.archive.stated.english.phrases import kinds
from soulkeep.archive.stated.rules import statements_by_rule
from soulkeep.language.own_words import own_words
from soulkeep.language.patterns import word_list
from soulkeep.language.segment import folded
from soulkeep.language.usage import frequencies
from soulkeep.language.word_kinds import Kind

NOT_FACTS = ("past", "unreal", "none", "chat", "asserted", "disowned")
KEYS = [key for key in sections_in(EXAMPLES / "facts-en.txt") if key not in NOT_FACTS]
# What may take the place of a value in a whole message.
SLOT_OF_KEY = {
    "name": "person", "nickname": "given", "age": "age", "location": "place", "hometown": "place",
    "company": "company", "favorite_apps": "tool", "languages": "language", "food_dislikes": "food",
    "food_preferences": "food",
}  # fmt: skip
OWN_LISTS = {
    "en": {"given": "given_names", "job": "jobs", "tool": "tools", "language": "languages", "food": "foods"},
    "zh": {
        "place": "regions",
        "company": "companies",
        "tool": "apps",
        "pastime": "pastimes",
        "food": "foods",
    },
}
SURNAMES = "王李张刘陈杨黄赵吴周徐孙马朱胡郭何林罗高郑梁谢宋唐许韩邓冯曹沈苏叶"


def _disowned(example: Example) -> Example:
    return [
        piece._replace(standing="disowned") if piece.standing != "nothing" else piece for piece in example
    ]


class FactComposer(Composer):
    def __init__(self, language: str, plain: list[str], chance: random.Random) -> None:
        super().__init__("facts", language, plain, chance)
        for slot, pool in _more_fillers(language):
            self.fillers[slot].append(pool)
        self.common_words = list(frequencies(language))
        self.whole = [self._marked(text, "none") for text in self.messages[""]]
        self.stating = [
            message for message in self.whole if any(piece.standing == "own" for piece in message)
        ]

    def example(self) -> Example:
        return self.one_of({
            lambda: self.asserted(self._fact()): 26, self._two_facts: 6, self._fact_beside_trap: 6,
            lambda: self.asserted(self._from("past")): 2, lambda: self.asserted(self._from("unreal")): 10,
            lambda: self.asserted(self._from("none")): 8, self._about_another: 6, self._quoted: 10,
            self._message: 16, lambda: [Piece(self.chance.choice(self.plain))]: 24,
            self._chat: 20, self._fragment: 8,
        })  # fmt: skip

    def filler(self, slot: str) -> str:
        chance = self.chance
        if slot == "age":
            return _number(chance.randrange(12, 85), self.language if chance.random() < 0.25 else "")
        if self.language == "en" and slot == "person":
            return self.filler("given") + chance.choice(["", "", f" {self.filler('surname')}"])
        if self.language == "en" and slot in ("given", "surname", "place", "company", "tool"):
            return _made_up_name(chance) if chance.random() < 0.12 else super().filler(slot)
        return super().filler(slot)

    def _fact(self) -> Example:
        return self._from(self.chance.choices(KEYS, [len(self.templates[key]) ** 0.8 for key in KEYS])[0])

    def _from(self, section: str) -> Example:
        return self._marked(self.wording(section), section)

    def _marked(self, wording: str, section: str) -> Example:
        pieces = []
        for place, part in enumerate(re.split("[<>]", wording)):
            label, _, body = part.partition(":") if place % 2 and ":" in part else (section, "", part)
            standing = {"past": "past", "unreal": "disowned"}.get(label, "own") if place % 2 else "nothing"
            pieces.append(Piece(self.filled(body), standing, label if standing == "own" else None))
        return pieces

    def _message(self, among: list[Example] | None = None) -> Example:
        message = [
            piece._replace(text=self.filler(SLOT_OF_KEY[piece.key]))
            if piece.key in SLOT_OF_KEY and self.chance.random() < 0.6
            else piece
            for piece in self.chance.choice(among or self.whole)
        ]
        return self.wrapped("asserted", message) if self.chance.random() < 0.3 else message

    def _chat(self) -> Example:
        message = self._from("chat")
        for _ in range(self.chance.choice((0, 0, 1, 1, 2))):
            more = self.chance.choices(
                [self._from("chat"), [Piece(self.filler("slang"))], self._fact()], (5, 4, 1)
            )
            message = self._joined(*self.chance.sample([message, *more], 2))
        return message

    def _fragment(self) -> Example:
        """Stray words. Without them, any short text that holds a place or a job passes for a statement."""
        slots = self.chance.choices(
            [*SLOT_OF_KEY.values(), "job", "pastime", "subject", "illness", "slang"], k=2
        )
        words = [*map(self.filler, slots), *self.chance.choices(self.common_words, k=5)]
        chosen = self.chance.sample(words, self.chance.randint(1, 5))
        return [Piece(("" if self.language == "zh" else " ").join(chosen))]

    def _quoted(self) -> Example:
        ways = (
            self._fact,
            self._fact,
            lambda: self._joined(self._fact(), self._fact()),
            lambda: self._message(self.stating),
        )
        return self.wrapped("disowned", _disowned(self.chance.choice(ways)()))

    def _joined(self, first: Example, second: Example) -> Example:
        joins = ["，", "，", "。", " ", "，不过"] if self.language == "zh" else [", ", ". ", " and ", " but "]
        return [*first, Piece(self.chance.choice(joins)), *second]

    def _two_facts(self) -> Example:
        return self.asserted(self._joined(self._fact(), self._fact()))

    def _fact_beside_trap(self) -> Example:
        fact = self._fact()
        trap = self._about_another() if self.chance.random() < 0.4 else self._from("none")
        names_speaker = re.match("(?:I|my)\\b|我", text_of(fact))
        return self._joined(trap, fact) if names_speaker else self._joined(fact, trap)

    def _about_another(self) -> Example:
        who = self.filler(self.chance.choice(("other", "other", "other", "person")))
        while not (told := _said_of(who, self._fact(), self.language)):
            pass
        return self.asserted(told)


def _said_of(who: str, fact: Example, language: str) -> Example | None:
    """The same fact about someone else, where a simple change of words gives that."""
    first, *rest = _disowned(fact)
    if language == "zh":
        opening = re.sub("我们?|本人|俺|鄙人", who, first.text, count=1)
        opening = who + opening if "我" not in text_of(fact) and opening == first.text else opening
        is_changed = opening != first.text and first.text and not first.text.startswith(("作为", "身为"))
        rest = [piece._replace(text=piece.text.replace("我", "他")) for piece in rest]
        return [Piece(opening), *rest] if is_changed else None
    adverb = r"(?:\w+ly |always |just |still |only |also )?"
    changes = {
        r"I(?:'m| am)\b": f"{who} is",
        r"I(?:'ve| have)\b": f"{who} has",
        r"I don't": f"{who} doesn't",
        r"my\b": f"{who}'s",
        rf"I ({adverb}(?:was|grew|went|took|got|can|\w+ed)\b)": rf"{who} \1",
        rf"I ({adverb}\w+)(?= )": rf"{who} \1s",
    }
    for start, changed in changes.items():
        if re.match(start, first.text):
            told = [Piece(re.sub(start, changed, first.text, count=1)), *rest]
            return [piece._replace(text=_in_third_person(piece.text)) for piece in told]
    return None


def _in_third_person(text: str) -> str:
    swaps = {"my": "her", "me": "her", "I": "she", "I'm": "she's", "our": "their"}
    return re.sub(r"(?<=\s)(?:I'm|my|me|I|our)\b", lambda match: swaps[match[0]], text)


def _number(number: int, language: str) -> str:
    tens, ones = divmod(number, 10)
    if language == "zh":
        return f"{' 　二三四五六七八'[tens].strip()}十{' 一二三四五六七八九'[ones].strip()}"
    if language == "en" and tens > 1:
        first = ["twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty"][tens - 2]
        return (
            first
            + ["", "-one", "-two", "-three", "-four", "-five", "-six", "-seven", "-eight", "-nine"][ones]
        )
    return str(number)


def _made_up_name(chance: random.Random) -> str:
    syllables = (
        chance.choice("bdfghklmnprstvz") + chance.choice("aeiou") for _ in range(chance.choice((2, 3)))
    )
    return ("".join(syllables) + chance.choice(["", "", "n", "l", "th", "ck"])).capitalize()


def _more_fillers(language: str) -> Iterator[tuple[str, list[str]]]:
    """A list that is given twice is drawn from twice as often."""
    for slot, name in OWN_LISTS[language].items():
        found = sorted(word_list(f"lexicon.{name}", language))
        yield slot, [word.title() for word in found] if slot in ("given", "language", "tool") else found
    if language == "en":
        nouns = [
            word for word in english_words() if not kinds(word) & (Kind.VERB | Kind.ADJECTIVE | Kind.ADVERB)
        ]
        towns = [word.title() for word in nouns if Kind.MAJOR_PLACE in kinds(word)]
        yield (
            "job",
            [word for word in nouns if Kind.JOB in kinds(word) and word.endswith(("ist", "ian", "or"))],
        )
        yield (
            "pastime",
            [word for word in sorted(word_list("lexicon.pastimes", "en")) if word.endswith("ing")],
        )
    else:
        entries = chinese_words()
        towns = [
            word for word, count, part in entries if count > 50 and part == "ns" and Kind.TOWN in kinds(word)
        ]
        people = [word for word, count, part in entries if part[:2] == "nr" and len(word) == 3 and count < 9]
        people = [word for word in people if word[0] in SURNAMES]
        yield from (("person", names) for names in (people, people, [word[::2] for word in people]))
    yield from 2 * [("place", towns)]


def from_cases(cases: list[dict]) -> Iterator[Example]:
    """The benchmark's tuning cases. They name values but no keys, so those come from the rules."""
    for case in cases:
        text = own_words(case["text"])
        if not case["values"]:
            yield from [[Piece(text, "not own")]] if text else []
            continue
        marks: list[tuple[str, str | None]] = [("nothing", None)] * len(text)
        found = [(item.value, item.key) for item in statements_by_rule(text)]
        wanted = [folded(value) for value in case["values"]]
        values = [(value, "unknown", None) for value, _ in found]
        for value in wanted:
            whole, key = next((item for item in found if value in folded(item[0])), (value, None))
            values.append((whole if key in KEYS else value, "own", key if key in KEYS else None))
        for value, standing, key in values:
            if (start := folded(text).find(folded(value))) >= 0:
                marks[start : start + len(value)] = [(standing, key)] * len(value)
        runs: Example = []
        for character, mark in zip(text, marks, strict=True):
            is_same = runs and runs[-1][1:] == mark
            runs.append(Piece(runs.pop().text + character if is_same else character, *mark))
        yield from [runs] if runs else []
