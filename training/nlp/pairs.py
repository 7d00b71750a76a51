"""Evidence and claims like those that the verifier will meet. The large model judges them."""

import random
from pathlib import Path

from soulkeep.archive.fields import FIELDS, Is
from soulkeep.nlp.segment import has_chinese, sentences, simplified
from training.nlp.corpus import Example
from training.nlp.pretrained import rows


def pairs(data: Path, examples: list[Example], count: int) -> list[tuple[str, str]]:
    choose = random.Random(0)
    told = [example for example in examples if example.kind or example.values]
    found = [
        (row["knowledge"], row["text"]) for row in choose.sample(rows(data, "begin/dev.jsonl"), count // 10)
    ]
    for example in choose.choices(told, k=count - len(found)):
        evidence = " ".join([*(text for _, text in example.context[-2:]), example.text])
        found.append((simplified(evidence), simplified(_claim(example, choose.choice(told), choose))))
    return found


def _claim(example: Example, other: Example, choose: random.Random) -> str:
    """A value in its own frame or a wrong one, a part of the sentence, or that with an invented tail."""
    headlines = [field for field in FIELDS.values() if Is.HEADLINE in field.traits]
    frames = {field.value: field.frames[has_chinese(example.text)] for field in headlines}
    values = [(value.label, example.text[value.start : value.end]) for value in example.values]
    if values and choose.random() < 0.7:
        label, value = choose.choice(values)
        if label not in frames or choose.random() < 0.3:
            label = choose.choice(list(frames))
        return frames[label].format(value)
    part = choose.choice(sentences(example.text.replace(",", ".").replace("，", "。")))
    return choose.choice([part, part, f"{part} {other.text}", other.text])
