"""Each epoch sees every example a little differently: other values, other neighbours, or hastily typed."""

import random
import re
from collections import defaultdict
from dataclasses import replace
from itertools import accumulate

from soulkeep.nlp.labels import QUESTIONS
from soulkeep.nlp.passages import Turn
from soulkeep.nlp.segment import language_of
from training.nlp.corpus import Example, Value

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
_EMPTY_SHARE = 0.75  # of the examples with no label, this many are seen in an epoch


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

    def epoch(self) -> list[Example]:
        seen = [e for e in self._examples if not e.is_empty or self._chance(_EMPTY_SHARE)]
        return [self._typed(self._spoken(e) if e.source == "persona" else self._placed(e)) for e in seen]

    def _chance(self, odds: float) -> bool:
        return self._choose.random() < odds

    def _placed(self, example: Example) -> Example:
        """Real sentences mostly come alone and written ones in a chat, which must tell the model nothing."""
        if not example.context and self._chance(0.2):
            neighbour = self._choose.choice(self._neutral[None, language_of(example.text)])
            return replace(example, context=(Turn(self._chance(0.5), neighbour),))
        leans_back = len(example.text.encode()) < 40 or any(example.flags.values())
        if not leans_back and self._chance(0.5):
            return replace(example, context=())
        return replace(example, context=example.context[-1:]) if self._chance(0.5) else example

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

        said = list(map(typed, example.text))  # by place in the original, so that offsets can follow
        for value in example.values or ():
            if value.label in _EXCHANGEABLE and self._chance(0.25):
                other = self._choose.choice(self._values[_EXCHANGEABLE[value.label], language])
                said[value.start : value.end] = [typed(other), *[""] * (value.end - value.start - 1)]
        if language == "en" and len(said) > 20 and self._chance(0.1):
            slip = self._choose.randrange(len(said))
            if len(said[slip]) == 1 and said[slip].islower():
                said[slip] *= self._choose.choice((0, 2))
        places, text = [0, *accumulate(map(len, said))], "".join(said)

        def moved(value: Value) -> Value:
            return value._replace(start=places[value.start], end=places[value.end])

        return replace(
            example,
            text=(text.rstrip(".!。！") if is_hasty or self._chance(0.1) else text) or example.text,
            values=example.values and tuple(map(moved, example.values)),
            claim=example.claim and moved(example.claim),
        )
