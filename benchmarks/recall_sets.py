"""The chats and questions that recall is tuned and measured on, and a way to put them in a scratch store."""

import json
import re
import tempfile
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

from soulkeep.home import Home
from soulkeep.nlp.segment import sentences, tokens
from soulkeep.recall.lexicon import stop_words

CASES = Path(__file__).parent / "cases"
TUNING, HELD_OUT = slice(0, 5), slice(5, 10)
CHINESE_TUNING = ("tuning-zh-family", "tuning-zh-friends")


class Turn(NamedTuple):
    id: str
    conversation: str
    speaker: str
    time: datetime
    text: str


class Question(NamedTuple):
    text: str
    evidence: set
    answer: str = ""


class Chat(NamedTuple):
    turns: list
    questions: list


def read_rows(path):
    with path.open(encoding="utf-8") as rows:
        return [json.loads(row) for row in rows]


def locomo(data):
    """Questions of categories 1-4 that have evidence. An image's caption is appended to its turn."""
    chats = []
    for sample in json.loads((data / "locomo" / "locomo10.json").read_text(encoding="utf-8")):
        talk, turns = sample["conversation"], []
        for name in [name for name in talk if re.fullmatch(r"session_\d+", name)]:
            time = datetime.strptime(talk[f"{name}_date_time"], "%I:%M %p on %d %B, %Y")
            for turn in talk[name]:
                text = f"{turn['text']} {turn.get('blip_caption', '')}".strip()
                turns.append(Turn(turn["dia_id"], name, turn["speaker"], time, text))
        ids, questions = {turn.id for turn in turns}, []
        for item in sample["qa"]:
            evidence = ids.intersection(re.findall(r"D\d+:\d+", " ".join(item["evidence"])))
            if item["category"] < 5 and evidence:
                questions.append(Question(item["question"], evidence, str(item["answer"])))
        chats.append(Chat(turns, questions))
    return chats


def in_bursts(chat):
    """The chat as people text, a sentence a message. The evidence is the sentence nearest the answer."""
    pieces = {
        turn.id: [
            turn._replace(id=f"{turn.id}.{n}", text=text) for n, text in enumerate(sentences(turn.text))
        ]
        for turn in chat.turns
    }

    def stems(text):
        return {word[:5] for word in tokens(text) if word not in stop_words()}

    def nearest(question, turn_id):
        answer, asked = stems(question.answer), stems(question.text) - stems(pieces[turn_id][0].speaker)
        return max(
            pieces[turn_id],
            key=lambda p: (2 * len(answer & stems(p.text)) + len(asked & stems(p.text)), len(p.text)),
        ).id

    questions = [q._replace(evidence={nearest(q, turn_id) for turn_id in q.evidence}) for q in chat.questions]
    return Chat([piece for turn in pieces.values() for piece in turn], questions)


def by_role(chat):
    """The chat with its speakers labelled `user` and `assistant`, while the questions still use names."""
    owner = chat.turns[0].speaker
    turns = [turn._replace(speaker="user" if turn.speaker == owner else "assistant") for turn in chat.turns]
    return chat._replace(turns=turns)


def asked_of(chat, other):
    """The questions of `other`, with the names of the speakers in `chat` and no evidence."""
    ours, theirs = (sorted({turn.speaker for turn in talk.turns}) for talk in (chat, other))
    names = dict(zip(theirs, ours, strict=True))
    return [Question(re.sub("|".join(names), lambda m: names[m[0]], q.text), set()) for q in other.questions]


def chinese_chat(name, noise=()):
    """A model-written chat, with `noise` as further conversations between the same two people."""
    rows = read_rows(CASES / f"recall-{name}.jsonl")
    turns = [Turn(r["id"], r["day"], r["speaker"], datetime.fromisoformat(r["day"]), r["text"]) for r in rows]
    speakers = sorted({turn.speaker for turn in turns})
    for n, text in enumerate(noise):
        time = turns[n // 20 % len(rows)].time
        turns.append(Turn(f"noise{n}", f"noise{n // 20}", speakers[n % 2], time, text))
    return Chat(turns, [Question(text, {row["id"]}) for row in rows for text in row["answers"]])


def memory_lists(split):
    return [row for row in read_rows(CASES / "recall-memories.jsonl") if row["split"] == split]


def insert(home, turns):
    """Straight into the store, so that only recall is measured."""
    db, conversation = home.db, None
    with db.transaction():
        db.execute("INSERT OR IGNORE INTO chats (id, source, key, kind) VALUES (1, 'plain', '', 'export')")
        for turn in turns:
            if turn.conversation != conversation:
                conversation = turn.conversation
                db.execute("INSERT INTO conversations (chat_id, name) VALUES (1, ?)", (conversation,))
                row = db.connection.last_insert_rowid()
            instant = int(turn.time.replace(tzinfo=UTC).timestamp())
            db.execute(
                "INSERT INTO messages (fingerprint, conversation_id, source_id, speaker, mine, time, instant,"
                " day, hour, text) VALUES (randomblob(16), ?, ?, ?, ?, ?, ?, ?, ?, ?)",
                (row, turn.id, turn.speaker, turn.speaker == "user", turn.time.isoformat(), instant,
                 turn.time.date().isoformat(), turn.time.hour, turn.text),
            )  # fmt: skip


@contextmanager
def stored(turns):
    with tempfile.TemporaryDirectory() as folder, Home(Path(folder)) as home:
        insert(home, turns)
        yield home
