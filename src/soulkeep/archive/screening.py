"""The first look at new messages, before any analyser: role-play is set aside, sensitive ones withheld."""

import json
import zlib

from soulkeep.archive.sensitive import cue_words, disclosures_in, guarded_topics
from soulkeep.archive.sentences import BATCH, MODEL_VERSION
from soulkeep.home import Home
from soulkeep.nlp.own_words import ends_role_play, starts_role_play
from soulkeep.nlp.segment import language_of
from soulkeep.store import Store, conversations, messages, progress, withholding
from soulkeep.store.messages import ASSISTANT, Message, replies_to

_STEP, _VERSION = "screening", 4
_LANGUAGE_SAMPLE = 1000
_ECHO_REACH = 200  # messages


def update(home: Home, report: progress.Report) -> None:
    db, guarded = home.db, guarded_topics(home)

    def screen(batch: list[Message]) -> None:
        _set_role_play_aside(db, [message for message in batch if message.mine])
        withholding.clear_words_to_personas(db, batch[0].number, batch[-1].number)
        _withhold(db, batch, set(guarded))
        _withhold_echoes(db, batch[0].number, batch[-1].number)

    # A change in what needs confirmation makes a new version, so every message is screened again.
    version = zlib.crc32(json.dumps([_VERSION, MODEL_VERSION, sorted(guarded)]).encode())
    if progress.catch_up(db, _STEP, version, screen, report=report, batch_size=BATCH):
        _note_language(home)


def release_confirmed(db: Store, numbers: list[int]) -> None:
    """Stop withholding those of the messages whose sensitive claims are all confirmed, and their replies."""
    for number in set(numbers) & withholding.confirmed(db):
        withholding.mark(db, [number, *replies_to(db, number)], False)
        _settle_echoes_of(db, number)


def withhold(db: Store, numbers: list[int]) -> None:
    for number in numbers:
        withholding.mark(db, [number, *replies_to(db, number)], True)
        _settle_echoes_of(db, number)


def _withhold(db: Store, batch: list[Message], guarded: set[str]) -> None:
    confirmed = withholding.confirmed(db)
    # What the person refused stays withheld, whatever the filter is set to.
    cited = withholding.refused_or_waiting(db, guarded)
    disclosed = disclosures_in(db, batch) if guarded else {}
    disclosing = {number for number, found in disclosed.items() if any(d.topic in guarded for d in found)}
    # Whether each conversation's last human turn was withheld: an assistant's reply tends to repeat it.
    after_withheld: dict[int, bool] = {}
    for message in batch:
        conversation = message.conversation_id
        if message.speaker == ASSISTANT and not message.mine:
            if conversation not in after_withheld:
                after_withheld[conversation] = withholding.follows_withheld(db, message)
            withheld = after_withheld[conversation]
        else:
            withheld = message.number not in confirmed and (
                message.number in cited or message.number in disclosing
            )
            after_withheld[conversation] = withheld
        if withheld != bool(message.withheld):
            withholding.mark(db, [message.number], withheld)


def _withhold_echoes(db: Store, first: int, last: int) -> None:
    for conversation in withholding.conversations_affected(db, first - _ECHO_REACH, last):
        _settle_echoes(db, conversation, first, last)


def _settle_echoes_of(db: Store, number: int) -> None:
    for message in messages.by_numbers(db, [number]):
        _settle_echoes(db, message.conversation_id, number, number + _ECHO_REACH)


def _settle_echoes(db: Store, conversation: int, first: int, last: int) -> None:
    """Withhold later replies that repeat a withheld disclosure ("given your lupus"), and no others."""
    cues, follows = set[str](), False
    for number, is_reply, withheld, text in withholding.turns(db, conversation, first - _ECHO_REACH, last):
        if not is_reply:
            follows = withheld
            cues |= cue_words(text) if withheld else set()
        elif (
            number >= first and not follows and (echoes := bool(cues and cues & cue_words(text))) != withheld
        ):
            withholding.mark(db, [number], echoes)


def _set_role_play_aside(db: Store, batch: list[Message]) -> None:
    # For each such conversation, the message that began it.
    in_character = dict(db.get("conversations_in_character", []))
    for message in batch:
        if message.number > in_character.get(message.conversation_id, message.number):
            if ends_role_play(message.text):
                del in_character[message.conversation_id]
            else:
                withholding.clear_own_words(db, message.number)
        elif (
            not message.own_text
            and starts_role_play(message.text)
            and conversations.has_others(db, message.conversation_id)
        ):  # a scene goes on only where someone answers
            in_character[message.conversation_id] = message.number
    db.set("conversations_in_character", sorted(in_character.items()) or None)


def _note_language(home: Home) -> None:
    recent = messages.select(home.db, mine=True, order="number_reversed", limit=_LANGUAGE_SAMPLE)
    languages = [language_of(message.own_text) for message in recent if message.own_text]
    home.db.set("main_language", "zh" if languages.count("zh") > len(languages) / 2 else "en")
    home.reread_settings()
