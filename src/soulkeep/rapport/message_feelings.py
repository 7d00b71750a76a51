"""Classifying what each of the owner's messages expresses."""

import json
import zlib
from collections.abc import Sequence
from functools import partial

from soulkeep.home import Home
from soulkeep.nlp.feelings import CustomWords, Feeling, feel
from soulkeep.nlp.own_words import own_words
from soulkeep.rapport.second_opinion import SecondOpinion
from soulkeep.store import message_feelings, progress
from soulkeep.store.messages import OWNER, Message
from soulkeep.store.progress import Report, no_report

STEP = "feelings"
VERSION = 2  # raise it when the classifier changes
MOST_SETTLED_A_DAY = 40


def custom_words(home: Home) -> CustomWords:
    return {kind: home.config[f"customWords.{kind}"] for kind in ("positive", "negative", "neutral", "task")}


def read_texts(home: Home, texts: Sequence[str], referee: SecondOpinion | None = None) -> list[Feeling]:
    """How these texts would be read as messages. Nothing is stored."""
    own = [own_words(text) for text in texts]
    feelings = feel(own, custom_words(home))
    # A message that is all code, log or quotation is material for a task.
    material = Feeling("TASK", "neutral", 1, "task")
    feelings = [
        found if kept or not text else material
        for text, kept, found in zip(texts, own, feelings, strict=True)
    ]
    return [referee.settle(*pair) for pair in zip(own, feelings, strict=True)] if referee else feelings


def update(home: Home, report: Report = no_report) -> None:
    db, listed = home.db, custom_words(home)

    def classify(batch: list[Message]) -> None:
        feelings = feel([message.own_text for message in batch], listed)
        message_feelings.add(db, zip((message.number for message in batch), feelings, strict=True))

    # Changing one's own words makes a new version, so every message is read again.
    version = zlib.crc32(json.dumps([VERSION, listed]).encode())
    clear = partial(message_feelings.clear, db)
    progress.catch_up(db, STEP, version, classify, own_words_of=OWNER, reset=clear, report=report)


def settle_mixed(home: Home, first: str, last: str) -> None:
    """Let the configured model settle those days' mixed messages, if the person has turned that on."""
    referee = SecondOpinion.of(home)
    if referee is None:
        return
    for number, text, feeling in message_feelings.unsettled(home.db, first, last, MOST_SETTLED_A_DAY):
        settled = referee.settle(text, feeling)
        if referee.has_given_up:
            return
        message_feelings.settle(home.db, number, settled)
