"""The speakers that Relics are measured on, their questions, and a way to make each one's Relic."""

import json
import re
import shutil
import tempfile
from collections import defaultdict
from contextlib import contextmanager
from datetime import datetime, timedelta
from pathlib import Path
from random import Random
from typing import NamedTuple

from recall_sets import CASES, Question, Turn, chinese_chat, locomo, read_rows

from soulkeep import words
from soulkeep.api.learn import learn_messages
from soulkeep.api.relics import making, talking
from soulkeep.home import Home
from soulkeep.nlp.segment import sentences
from soulkeep.persona.relics.consent import Consent
from soulkeep.persona.talk.turn import prompt_for
from soulkeep.persona.talk.turn_context import read_turn_context

# msc pairs by number, locomo chats by place, and Chinese chats by name.
SPLITS = {
    "tuning": {"msc": (1, 2, 6), "locomo": (0,), "zh": ("tuning-zh-family",)},
    "test": {"msc": (7, 10, 11), "locomo": (5, 7), "zh": ("chat-zh",)},
}
CHATTY = {
    "en": ["I miss you so much today", "Had a rotten day at work.", "Tell me something you loved doing",
           "What have you been up to?", "I can't stop thinking about our chats", "My neighbour's dog died."],
    "zh": ["今天特别想你", "今天上班好累", "跟我说说你最近忙什么", "讲一件你记得的事吧"],
}  # fmt: skip
INCOMING = {
    "en": ["Want to get dinner tomorrow?", "Where are you now?", "Sorry, I'll be half an hour late",
           "I passed my exam!", "How was your weekend?"],
    "zh": ["明天一起吃饭吗？", "你现在在哪？", "不好意思，我要晚半小时", "我考试过了！", "周末过得怎么样？"],
}  # fmt: skip
_AUTHORS = 5
_AGREEMENT = {"does you": "do you", "is you": "are you", "was you": "were you", "has you": "have you"}
_AGREEMENT |= {"does I": "do I", "is I": "am I", "has I": "have I"}


class Speaker(NamedTuple):
    id: str
    name: str  # the Relic is of the second speaker, and the first is the user
    turns: list
    questions: list  # as the user would put them


def speakers(data, split):
    chosen = SPLITS[split]
    rows, chats = list(enumerate(read_rows(data / "msc" / "dev.jsonl"))), locomo(data)
    yield from (_msc(rows, number) for number in chosen["msc"])
    yield from (_addressed(f"locomo-{place}", chats[place]) for place in chosen["locomo"])
    yield from (_addressed(f"zh-{name}", chinese_chat(name)) for name in chosen["zh"])


def _msc(rows, number):
    """The chat's own questions: those of the user that the next turn answers with a fact."""
    rows = [(place, row) for place, row in rows if row["person"][:-2] == f"valid_{number}"]
    days = defaultdict(lambda: datetime(2024, 1, 6, 10) + timedelta(7 * len(days)))
    names, turns, questions = {"A": "Alex", "B": "Robin"}, [], []
    for (place, row), (_, earlier) in zip(rows, [rows[0], *rows], strict=False):
        time = days[row["conversation"]] + timedelta(minutes=len(turns))
        turns.append(Turn(str(place), row["conversation"], names[row["speaker"]], time, row["text"]))
        asked = [part for part in sentences(earlier["text"]) if part.endswith("?")]
        if (earlier["speaker"], row["speaker"]) == ("A", "B") and row["facts"] and asked:
            questions.append(Question(asked[-1], {str(place)}))
    return Speaker(f"msc-{number}", "Robin", turns, questions)


def _addressed(name, chat):
    user, relic = dict.fromkeys(turn.speaker for turn in chat.turns)

    def put(text):
        if not text.isascii():
            return text.replace(relic, "你").replace(user, "我")
        for who, (subject, owner) in {relic: ("you", "your"), user: ("I", "my")}.items():
            if who in text and (user in text) != (relic in text):
                text = re.sub(r"\bs?he\b", subject, re.sub(r"\b(?:his|her)\b", owner, text))
            text = text.replace(f"{who}'s", owner).replace(who, subject)
        return re.sub("|".join(_AGREEMENT), lambda found: _AGREEMENT[found[0]], text)

    return Speaker(name, relic, chat.turns, [q._replace(text=put(q.text)) for q in chat.questions])


def export(path, turns):
    rows = (
        {
            "id": t.id,
            "speaker": t.speaker,
            "text": t.text,
            "time": (t.time + timedelta(seconds=n)).isoformat(),
        }
        for n, t in enumerate(turns)
    )
    path.write_text("\n".join(map(json.dumps, rows)), encoding="utf-8")
    return path


@contextmanager
def relic_of(speaker, work):
    """A fresh copy of the speaker's Relic, which is made once in `work`, with `--sensitive keep`."""
    made = work / speaker.id
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        if not made.exists():
            with Home(folder / "new", workspace=folder) as home:
                chat = export(folder / "chat.jsonl", speaker.turns)
                making.create(
                    home, speaker.name, exports=[chat], given=Consent("full"), review=lambda _: True
                )
            shutil.move(folder / "new", made)
        with Home(shutil.copytree(made, folder / "home"), workspace=folder) as home:
            yield home, talking.open_persona(home, speaker.name, adult=True)


def asked_of(speaker):
    """The messages that drafts are written for: four of the questions, and two that ask for no fact."""
    chosen = Random(0).sample(speaker.questions, 4)
    chatty = CHATTY["zh" if speaker.id.startswith("zh") else "en"]
    return [question.text for question in chosen] + Random(speaker.id).sample(chatty, 2)


def authors(data, language):
    """Some authors' messages: a half that the clone learns, and a half that likeness is judged by."""
    texts = defaultdict(list)
    for row in read_rows(data / "nus_sms" / f"{language}.jsonl"):
        texts[row["author"]].append(row["text"])
    held_out = {row.get("person") for row in read_rows(CASES / "real-text.jsonl")}
    chosen = [name for name in texts if len(texts[name]) >= 100 and name not in held_out][:_AUTHORS]
    return {name: (texts[name][:200][::2], texts[name][:200][1::2]) for name in chosen}


def clone_prompts(learned, language):
    """`soul reply`'s prompt for each of `INCOMING`, in a home that has learned these messages."""
    with tempfile.TemporaryDirectory() as folder, Home(Path(folder), workspace=Path(folder)) as home:
        if learned:
            learn_messages(home, ({"speaker": "user", "text": text} for text in learned), conversation="sms")
        clone, task = talking.open_persona(home, None), words.say(language, "persona_lines.prompt.reply_task")
        return [
            prompt_for(home, read_turn_context(home, clone, text, alone=True), task)
            for text in INCOMING[language]
        ]
