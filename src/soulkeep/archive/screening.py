"""The first look at new messages, before any analyser: role-play is set aside, sensitive ones withheld."""

import json
import zlib

from soulkeep.archive.sensitive import cue_words, disclosures_in, guarded_topics
from soulkeep.archive.sentences import BATCH, MODEL_VERSION
from soulkeep.keep import Keep
from soulkeep.language.own_words import ends_role_play, starts_role_play
from soulkeep.language.segment import language_of
from soulkeep.store import Store, progress
from soulkeep.store.database import id_list
from soulkeep.store.messages import ASSISTANT, Message

_STEP, _VERSION = "screening", 4
_LANGUAGE_SAMPLE = 1000
_ECHO_REACH = 200  # messages

_CONFIRMED = """
    SELECT message_id FROM claims CROSS JOIN evidence ON item = claims.id WHERE sensitive IS NOT NULL
    GROUP BY message_id HAVING min(decided AND status NOT IN ('pending', 'rejected'))
"""
_REPLIES = """
    SELECT id, speaker FROM messages
    WHERE conversation_id = (SELECT conversation_id FROM messages WHERE id = ?1) AND id > ?1 AND id < ?1 + 200
    ORDER BY id
"""


def update(keep: Keep, report: progress.Report) -> None:
    db, guarded = keep.db, guarded_topics(keep)

    def screen(batch: list[Message]) -> None:
        _set_role_play_aside(db, [message for message in batch if message.mine])
        _set_persona_turns_aside(db, batch)
        _withhold(db, batch, set(guarded))
        _withhold_echoes(db, batch[0].number, batch[-1].number)

    # A change in what needs confirmation makes a new version, so every message is screened again.
    version = zlib.crc32(json.dumps([_VERSION, MODEL_VERSION, sorted(guarded)]).encode())
    if progress.catch_up(db, _STEP, version, screen, report=report, batch_size=BATCH):
        _note_language(keep)


def release_confirmed(db: Store, numbers: list[int]) -> None:
    """Stop withholding those of the messages whose sensitive claims are all confirmed, and their replies."""
    for number in set(numbers).intersection(db.column(_CONFIRMED)):
        _mark(db, [number, *replies_to(db, number)], False)
        _settle_echoes_of(db, number)


def withhold(db: Store, numbers: list[int]) -> None:
    for number in numbers:
        _mark(db, [number, *replies_to(db, number)], True)
        _settle_echoes_of(db, number)


def replies_to(db: Store, number: int) -> list[int]:
    """What the assistant said straight after a message."""
    replies = []
    for later, speaker in db.all(_REPLIES, (number,)):
        if speaker != ASSISTANT:
            break
        replies.append(later)
    return replies


def _mark(db: Store, numbers: list[int], withheld: bool) -> None:
    db.executemany(
        "UPDATE messages SET withheld = ? WHERE id = ?", [(withheld, number) for number in numbers]
    )


def _withhold(db: Store, batch: list[Message], guarded: set[str]) -> None:
    confirmed = set(db.column(_CONFIRMED))
    # What the person refused stays withheld, whatever the filter is set to.
    waiting = """SELECT message_id FROM claims CROSS JOIN evidence ON item = claims.id
        WHERE (status = 'rejected' AND sensitive NOT NULL)
           OR (status = 'pending' AND sensitive IN (SELECT value FROM json_each(?)))"""
    cited = set(db.column(waiting, (id_list(guarded),)))
    disclosed = disclosures_in(db, batch) if guarded else {}
    disclosing = {number for number, found in disclosed.items() if any(d.topic in guarded for d in found)}
    # Whether each conversation's last human turn was withheld: an assistant's reply tends to repeat it.
    after_withheld: dict[int, bool] = {}
    for message in batch:
        conversation = message.conversation_id
        if message.speaker == ASSISTANT and not message.mine:
            if conversation not in after_withheld:
                after_withheld[conversation] = _follows_withheld(db, message)
            withheld = after_withheld[conversation]
        else:
            withheld = message.number not in confirmed and (
                message.number in cited or message.number in disclosing
            )
            after_withheld[conversation] = withheld
        if withheld != bool(message.withheld):
            _mark(db, [message.number], withheld)


def _withhold_echoes(db: Store, first: int, last: int) -> None:
    sql = "SELECT DISTINCT conversation_id FROM messages WHERE withheld AND id BETWEEN ? AND ?"
    for conversation in db.column(sql, (first - _ECHO_REACH, last)):
        _settle_echoes(db, conversation, first, last)


def _settle_echoes_of(db: Store, number: int) -> None:
    conversation = db.value("SELECT conversation_id FROM messages WHERE id = ?", (number,))
    _settle_echoes(db, conversation, number, number + _ECHO_REACH)


def _settle_echoes(db: Store, conversation: int, first: int, last: int) -> None:
    """An assistant comes back to a disclosure many turns later: "given your lupus, rest"."""
    sql = """SELECT id, speaker = ? AND NOT mine, withheld, text FROM messages
        WHERE conversation_id = ? AND +id BETWEEN ? AND ? ORDER BY id"""
    cues, follows = set[str](), False
    for number, is_reply, withheld, text in db.all(sql, (ASSISTANT, conversation, first - _ECHO_REACH, last)):
        if not is_reply:
            follows = withheld
            cues |= cue_words(text) if withheld else set()
        elif (
            number >= first and not follows and (echoes := bool(cues and cues & cue_words(text))) != withheld
        ):
            _mark(db, [number], echoes)


def _follows_withheld(db: Store, reply: Message) -> bool:
    sql = """SELECT withheld FROM messages WHERE conversation_id = ? AND id < ? AND speaker != ?
        ORDER BY instant DESC, id DESC LIMIT 1"""
    return bool(db.value(sql, (reply.conversation_id, reply.number, ASSISTANT)))


def _set_role_play_aside(db: Store, batch: list[Message]) -> None:
    # For each such conversation, the message that began it.
    in_character = dict(db.get("conversations_in_character", []))
    for message in batch:
        if message.number > in_character.get(message.conversation_id, message.number):
            if ends_role_play(message.text):
                del in_character[message.conversation_id]
            else:
                db.execute("UPDATE messages SET own_text = '' WHERE id = ?", (message.number,))
        elif not message.own_text and starts_role_play(message.text) and _has_partner(db, message):
            in_character[message.conversation_id] = message.number
    db.set("conversations_in_character", sorted(in_character.items()) or None)


def _set_persona_turns_aside(db: Store, batch: list[Message]) -> None:
    """What was said to a persona through a host, where the agent left the mark off its reply."""
    if db.one("SELECT 1 FROM persona_turns"):
        db.execute(
            """UPDATE messages SET own_text = '' FROM persona_turns AS turn
               WHERE messages.id BETWEEN ? AND ? AND mine AND turn.said = messages.text
               AND abs(turn.instant - messages.instant) < 600""",
            (batch[0].number, batch[-1].number),
        )


def _has_partner(db: Store, message: Message) -> bool:
    """A scene goes on only where someone answers."""
    sql = "SELECT 1 FROM messages WHERE conversation_id = ? AND NOT mine"
    return bool(db.value(sql, (message.conversation_id,)))


def _note_language(keep: Keep) -> None:
    recent = keep.db.column(
        "SELECT coalesce(own_text, text) FROM messages WHERE mine ORDER BY id DESC LIMIT ?",
        (_LANGUAGE_SAMPLE,),
    )
    languages = [language_of(text) for text in recent if text]
    keep.db.set("main_language", "zh" if languages.count("zh") > len(languages) / 2 else "en")
    vars(keep).pop("language", None)
