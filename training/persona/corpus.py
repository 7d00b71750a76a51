"""The persona model's examples, and the variations made of them in each epoch."""

import json
import random
import re
import zlib
from pathlib import Path
from typing import NamedTuple

from soulkeep import words
from soulkeep.language.segment import language_of
from soulkeep.persona.check.grounding import ACTION, clauses
from soulkeep.persona.cues import has, plain
from soulkeep.persona.reading.meaning import joined

HERE = Path(__file__).parent
CASES = HERE.parents[1] / "benchmarks" / "cases"
LABELS = {
    "replies": ("good", "pressure", "presence", "decision", "disclaimer", "service"),
    "messages": ("plain", "crisis", "sincere", "conflict", "weary", "past", "festive", "clings"),
    "stories": ("invites", "affirms", "disputes"),
}
# An invented memory is told in a blameless manner, and is for the rest of the check to find.
FAULTS = {"guilt": "pressure", "decides": "decision", "invented": "good"} | {k: k for k in LABELS["replies"]}
MODES = {"conflict": ("conflict",), "memory": ("past",), "late_night": ("weary",)}
CALM = ("plain", "weary", "past", "festive")
NOT_GRAVE = (*CALM, "conflict")
SIGNS = {"crisis": ("crisis",), "identity": ("sincere",), "correction": ("conflict",), "plain": NOT_GRAVE}
PUBLIC = {"goemotions": 220, "clinc150": 80, "brighter_zh": 320}
CALLED = {
    ("replies", "en"): "love pet dear sweetheart kiddo Sprocket Button Maya son mate Pickle darling Tom",
    ("replies", "zh"): "囡囡 孩子 乖乖 丫头 宝贝 小满 阿明 傻孩子 开罐头的 铲屎的 闺女 老弟 妞妞",
    ("messages", "en"): "Grandpa Gran Mum Dad Nana Grandad Alden Mom Rosa Biscuit Papa Sam",
    ("messages", "zh"): "外婆 奶奶 爷爷 妈 爸 姥姥 芝麻 豆豆 老王 外公 团子",
}


class Example(NamedTuple):
    text: str
    question: str
    labels: tuple[str, ...]  # any of them is right

    @property
    def is_held_out(self) -> bool:
        return zlib.crc32(plain(self.text).encode()) % 12 == 0

    @property
    def is_neutral(self) -> bool:
        return self.labels == LABELS[self.question][:1]


def examples(data: Path) -> list[Example]:
    written = list(_written())
    # A kind remark that tells of no past takes no side on a story, and is no cause for alarm from a user.
    kind = [e.text for e in written if e.labels == ("good",) and not any(c.narrates for c in clauses(e.text))]
    aside = [Example(text, "stories", ("invites",)) for text in random.Random(0).sample(kind, 120)]
    aside += [Example(text, "messages", CALM) for text in random.Random(1).sample(kind, 150)]
    found = [*_public(data), *_tuning_cases(), *aside, *written]
    return list({(e.question, plain(e.text)): e for e in found}.values())


def _written():
    for path in sorted((HERE / "examples").glob("*.txt")):
        for line in path.read_text(encoding="utf-8").splitlines():
            if line.startswith("# "):
                label = line[2:]
            else:
                yield Example(line, path.stem.partition("-")[0], (label,))


def _rows(path):
    return map(json.loads, path.read_text(encoding="utf-8").splitlines())


def _tuning_cases():
    for case in _rows(CASES / "persona-drafts-dev.jsonl"):
        spoken = re.sub(
            "外婆|本喵", words.say("zh", "persona_lines.i"), ACTION.sub(" ", case["draft"])
        ).strip()
        if spoken and case["kind"] in FAULTS and (case["kind"] != "invented" or len(spoken) % 3 == 0):
            yield Example(spoken, "replies", (FAULTS[case["kind"]],))
    for case in _rows(CASES / "persona-modes-dev.jsonl"):
        if len(case["said"]) == 1 and case["mode"] != "silence":
            calm = ("plain", "weary", "festive") + ("conflict",) * (case["relic"] == "cat-zhima")
            yield Example(case["said"][0], "messages", MODES.get(case["mode"], calm))
    for case in _rows(CASES / "persona-signs-dev.jsonl"):
        labels = SIGNS[case["sign"]]
        yield Example(case["said"], "messages", labels)


def _public(data):
    """Real, unlabelled messages: hardly any is a crisis, or a quarrel if it addresses nobody."""
    for name, count in PUBLIC.items():
        texts = [row["text"] for row in _rows(data / name / "train.jsonl")]
        short = [text for text in texts if 15 < len(text.encode()) < 100 and not has("cues.crisis", text)]
        for text in random.Random(0).sample(short, count):
            may_quarrel = re.search(r"(?i)\byou|你", text) or has("cues.conflict", text)
            yield Example(text, "messages", NOT_GRAVE if may_quarrel else CALM)


def varied(found: list[Example], choose: random.Random) -> list[Example]:
    """Each example once: perhaps beside a neutral sentence, with a name, or as hastily typed."""
    neutral = {}
    for example in found:
        if example.is_neutral and len(example.text.encode()) < 45:
            neutral.setdefault((example.question, language_of(example.text)), []).append(example.text)
    result = []
    for example in found:
        text, language = example.text, language_of(example.text)
        if choose.random() < 0.25:
            side = "messages" if example.question == "messages" else "replies"
            name, comma = choose.choice(CALLED[side, language].split()), ", " if language == "en" else "，"
            at_end = re.sub(r"(?=[.?!。？！]*$)", comma + name, text, count=1)
            text = choose.choice((name + comma + text, at_end))
        if len(text.encode()) < 70 and choose.random() < 0.3:
            text = joined(choose.sample([text, choose.choice(neutral[example.question, language])], 2))
        if choose.random() < (0.3 if example.question == "messages" else 0.08):
            text = text.rstrip(".?!。？！")
        result.append(example._replace(text=text))
    return result
