"""The labelled sentences that the forge's network learns from: written, filled into frames, and public."""

import json
import re
import tomllib
import zlib
from functools import cache
from pathlib import Path
from typing import NamedTuple

from soulkeep import words
from soulkeep.forge.classifier import stances
from soulkeep.forge.classifier.subjects import HABITS, OPPOSITE, ORDERS
from soulkeep.nlp.segment import sentences

EXAMPLES = Path(__file__).with_name("examples")
CASES = Path(__file__).parents[2] / "benchmarks" / "cases"
LANGUAGES = ("en", "zh")
PUBLIC = {"clinc150": 2500, "goemotions": 2500, "github_gold": 900, "brighter_zh": 3000}
REGISTER_OF = {"formal": "ceremony", "casual": "slang"}
FILLS_PER_FRAME = 6
FILLS_PER_STANCE = 330
FILLS_PER_TEMPLATE = 26


class Example(NamedTuple):
    """A label of None is unknown, and teaches nothing."""

    text: str
    is_line: bool = False
    stance: str | None = "none"
    correction: bool | None = False
    register: str | None = None


def table(name):
    return tomllib.loads((EXAMPLES / f"{name}.toml").read_text(encoding="utf-8"))


def entries(text):
    return [entry for entry in re.split(r"[|\n]", text) if entry]


def groups(language, kind):
    return [entries(line) for line in table(f"groups-{language}")[kind].split("\n") if line]


def is_held_out(text):
    return zlib.crc32(text.encode()) % 5 == 0


def order(text):
    """An order may happen to be on a named subject, so its stance is unknown if a cue finds one."""
    return Example(text, stance=None if stances.find(text, is_line=False) else "none", correction=True)


def written(language):
    """Each example, with the text that decides whether it is held out. A group is held out whole."""
    for stance, texts in table(f"lines-{language}").items():
        yield from ((Example(text, True, stance, None), text) for text in entries(texts))
    for name, texts in table(f"messages-{language}").items():
        for text in entries(texts):
            if name in ("ceremony", "slang"):
                yield Example(text, register=name), text
            else:
                plain = "plain" if name == "none" else None
                yield Example(text, False, name, name in ORDERS, plain), text
    yield from ((example, example.text) for example in tuning_cases(language))
    yield from ((example, example.text) for example in own_rules(language))
    for group in groups(language, "orders"):
        yield from ((order(text), group[0]) for text in group)
    for group in groups(language, "tasks"):
        yield from ((Example(text, register="plain"), group[0]) for text in group)


def own_rules(language):
    """The lines that the forge writes, which it must read back."""
    for stance in sorted(ORDERS | HABITS):
        for voice, text in words.entry(language, f"forge_rules.{stance}").items():
            if voice != "seen":
                yield Example(text, True, stance, None)


def tuning_cases(language):
    """The benchmark's tuning sets. Their messages for some stances only show a manner."""
    for file in sorted(CASES.glob("forge-tuning*.toml")):
        cases = tomllib.loads(file.read_text(encoding="utf-8"))[language]
        for stance, texts in {**cases["lines"], "none": cases.get("idle", "")}.items():
            yield from (Example(text, True, stance, None) for text in entries(texts))
        for stance, texts in cases.get("said", {}).items():
            if stance in REGISTER_OF:
                yield from (Example(text, False, None, None, REGISTER_OF[stance]) for text in entries(texts))
            elif stance != "emoji":
                yield from (Example(text, False, stance, stance in ORDERS) for text in entries(texts))
        yield from (order(text) for group in cases["orders"] for text in entries(group))
        yield from (Example(text) for group in (cases["filler"], *cases["tasks"]) for text in entries(group))


def varied(example, others, language, chance):
    """The example as it might also come: in the other kind of text, or with an unrelated clause."""
    if example.stance in ORDERS and chance.random() < 0.25:
        return example._replace(is_line=not example.is_line, correction=example.is_line or None)
    fillers = table_of_corrections(language)
    if example.is_line or example.register in ("ceremony", "slang"):
        return example
    before, after = (chance.choice(fillers[side]) for side in ("before", "after"))
    task, comma = chance.choice(others), ", " if language == "en" else "，"
    forms = (before + example.text, example.text + after, task + comma + example.text)
    return example._replace(text=chance.choice((*forms, example.text + comma + task)), register=None)


@cache
def table_of_corrections(language):
    return {key: text.split("|") for key, text in table("corrections")[language].items()}


def framed_corrections(language, chance):
    fillers = table_of_corrections(language)
    for kind in ("orders", "others"):
        for frame in fillers[kind] * FILLS_PER_FRAME:
            chosen = dict(zip("ab", chance.choice(fillers["pairs"]).split("/"), strict=True))
            text = re.sub(
                r"\{(\w+)\}", lambda m, c=chosen: c.get(m[1]) or chance.choice(fillers[m[1]]), frame
            )
            yield (
                order(text)
                if kind == "orders"
                else Example(text, stance=None if "{value}" in frame else "none")
            )


def framed_stances(language, chance):
    frames = table("frames")[language]
    for stance, fillers in frames["stances"].items():
        contrary = frames["stances"][OPPOSITE[stance]]
        for _ in range(FILLS_PER_STANCE if len(fillers) > 1 else FILLS_PER_STANCE // 6):
            kind, side = chance.choice(sorted(fillers)), chance.choice(("towards", "away"))
            frame = chance.choice(entries(frames[side][kind]))
            if "{other" in frame and kind not in contrary:
                continue
            other = chance.choice(entries(contrary.get(kind, "-")))
            text = frame.format(x=chance.choice(entries(fillers[kind])), other=other, otherwise=other)
            is_line = stance in HABITS or chance.random() < 0.5
            yield Example(
                text, is_line, stance if side == "towards" else OPPOSITE[stance], None if is_line else True
            )


def framed_idle(language, chance):
    """The same frames around things that are no manner of the agent's, so a frame alone claims nothing."""
    frames = table("frames")[language]
    for _ in range(2 * FILLS_PER_STANCE):
        kind = chance.choice(sorted(frames["idle"]))
        frame = chance.choice(entries(frames[chance.choice(("towards", "away"))][kind]))
        x, other = chance.sample(entries(frames["idle"][kind]), 2)
        yield Example(frame.format(x=x, other=other, otherwise=other), chance.random() < 0.7, "none", None)


def composed(template, parts, chance):
    text = template
    while found := re.search(r"\{(\w+)\}", text):
        text = f"{text[: found.start()]}({parts[found[1]]}){text[found.end() :]}"
    while found := re.search(r"\(([^()]*)\)", text):
        text = text[: found.start()] + chance.choice(found[1].split("|")) + text[found.end() :]
    return text.strip()


def from_templates(language, chance):
    templates = table(f"templates-{language}")
    for kind in ("lines", "messages"):
        for stance, lines in templates[kind].items():
            for line in filter(None, lines.split("\n")):
                for text in sorted(
                    {composed(line, templates["parts"], chance) for _ in range(FILLS_PER_TEMPLATE)}
                ):
                    yield Example(
                        text, kind == "lines", stance, None if kind == "lines" else stance in ORDERS
                    )


def public(data, chance):
    for name, count in PUBLIC.items():
        rows = (data / name / "train.jsonl").read_text(encoding="utf-8").split("\n")
        texts = [
            part for row in rows if row for part in sentences(json.loads(row)["text"]) if len(part) < 140
        ]
        for text in chance.sample(texts, min(len(texts), count)):
            if chance.random() < 0.2:
                yield Example(text, True, "none", None)
            else:
                yield Example(
                    text, register="plain" if name == "clinc150" and chance.random() < 0.2 else None
                )


def corpus(data, chance, hold_out):
    """Examples to learn from, and written ones that are kept back if `hold_out` is set."""
    learned, kept = list(public(data, chance)), []
    for language in LANGUAGES:
        tasks = table_of_corrections(language)["task"]
        for example, key in written(language):
            if hold_out and is_held_out(key):
                kept.append(example)
            else:
                learned += [example, example, varied(example, tasks, language, chance)]
        for example in from_templates(language, chance):
            learned.append(varied(example, tasks, language, chance) if chance.random() < 0.3 else example)
        for framed in (framed_corrections, framed_stances, framed_idle):
            learned += framed(language, chance)
    return learned, kept
