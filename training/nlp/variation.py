"""Each epoch sees every example a little differently: other values, other neighbours, or hastily typed."""

import random
import re
from collections import defaultdict
from dataclasses import replace

from soulkeep.nlp.labels import QUESTIONS
from soulkeep.nlp.passages import Turn
from soulkeep.nlp.segment import language_of
from training.nlp.corpus import Example

# Any value of one of these can stand for another without changing what else the sentence means.
_EXCHANGEABLE = {
    **dict.fromkeys(("name", "person", "pet_name"), "name"),
    **dict.fromkeys(("location", "hometown"), "place"),
    **dict.fromkeys(("food_likes", "food_dislikes"), "food"),
    **{label: label for label in ("occupation", "languages", "skills", "projects", "pet")},
}
_CALLED = {
    "en": "love pet dear sweetheart kiddo Button Maya mate darling Grandpa Gran Mum Dad Nana Rosa Biscuit",
    "zh": "囡囡 孩子 乖乖 丫头 宝贝 小满 铲屎的 闺女 外婆 奶奶 爷爷 妈 爸 姥姥 芝麻 老王 外公",
}
_EMPTY_SHARE = 0.6  # of the examples with no label, this many are seen in an epoch
# Look-alikes and plain wordings come in the later epochs, whole, beside a share of the others.
_HARD, _LATE_SHARE = ("catchups-a", "catchups-b", "coding", "plain", "texts-en", "texts-zh"), 0.7


class Variations:
    def __init__(self, examples: list[Example], choose: random.Random) -> None:
        self._examples, self._choose = examples, choose
        self._values: dict[tuple[str, str], list[str]] = defaultdict(list)
        self._neutral: dict[tuple[str | None, str], list[str]] = defaultdict(list)
        for example in examples:
            language = language_of(example.text)
            for value in example.values or ():
                if group := _EXCHANGEABLE.get(value.label):
                    self._values[group, language].append(example.text[value.start : value.end])
            question = example.question if example.source == "persona" else None
            is_neutral = example.answers == QUESTIONS[question][:1] if question else example.is_empty
            if is_neutral and len(example.text.encode()) < 55:
                self._neutral[question, language].append(example.text)

    def last_pass(self) -> list[Example]:
        """A short one that dwells on values and on the plainest statements, which real text has few of."""
        basics = [example for example in self._examples if example.source == "basics"]
        rest = [e for e in self._examples if self._chance(0.45 if e.values else 0.1)]
        return self._varied(3 * basics + rest)

    def epoch(self, *, late: bool = True) -> list[Example]:
        def share(example: Example) -> float:
            if example.source == "basics":
                return 0
            if example.source in _HARD:
                return late
            return (_EMPTY_SHARE if example.is_empty else 1) * (_LATE_SHARE if late else 1)

        return self._varied([example for example in self._examples if self._chance(share(example))])

    def _varied(self, seen: list[Example]) -> list[Example]:
        return [self._typed(self._spoken(e) if e.source == "persona" else self._placed(e)) for e in seen]

    def _chance(self, odds: float) -> bool:
        return self._choose.random() < odds

    def _placed(self, example: Example) -> Example:
        """Real sentences mostly come alone and written ones in a chat, which must tell the model nothing."""
        if not example.context and self._chance(0.3):
            neighbour = self._choose.choice(self._neutral[None, language_of(example.text)])
            return replace(example, context=(Turn(self._chance(0.5), neighbour),))
        leans_back = len(example.text.encode()) < 40 or any(example.flags.values())
        if self._chance(0.3):
            return replace(example, context=example.context[-1:] if leans_back else ())
        return example

    def _spoken(self, example: Example) -> Example:
        """Words to or from a persona, perhaps with a name or beside a neutral sentence."""
        text, language = example.text, language_of(example.text)
        comma, space = (", ", " ") if language == "en" else ("，", "")
        if self._chance(0.25):
            name = self._choose.choice(_CALLED[language].split())
            at_end = re.sub(r"(?=[.?!。？！]*$)", comma + name, text, count=1)
            text = self._choose.choice((name + comma + text, at_end))
        if len(text.encode()) < 70 and self._chance(0.25):
            other = self._choose.choice(self._neutral[example.question, language])
            text = space.join(self._choose.sample([text, other], 2))
        return replace(example, text=text)

    def _typed(self, example: Example) -> Example:
        is_hasty, language = self._chance(0.2), language_of(example.text)

        def typed(part: str) -> str:
            return re.sub("['’]", "", part.lower()).replace("，", " ") if is_hasty else part

        text, at, values = "", 0, []
        for value in sorted(example.values or (), key=lambda value: value.start):
            said = example.text[value.start : value.end]
            if value.label in _EXCHANGEABLE and self._chance(0.3):
                said = self._choose.choice(self._values[_EXCHANGEABLE[value.label], language])
            text += typed(example.text[at : value.start])
            values.append(value._replace(start=len(text), end=len(text) + len(typed(said))))
            text, at = text + typed(said), value.end
        ending = typed(example.text[at:])
        text += ending.rstrip(".!。！") if is_hasty or self._chance(0.1) else ending
        return replace(example, text=text or example.text, values=example.values and tuple(values))
