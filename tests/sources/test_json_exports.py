"""The traps of the JSON formats, zips and cards that the samples do not show."""

import base64
import io
import json
import struct
import zipfile
import zlib
from pathlib import Path

import pytest

from soulkeep.errors import SoulError
from soulkeep.persona.relics.cards import read_card
from soulkeep.sources.exports.cards import PNG


def zipped(files):
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in files.items():
            archive.writestr(name, data if isinstance(data, str | bytes) else json.dumps(data))
    return out.getvalue()


def node(parent, text, time=None, role="user"):
    content = {"content_type": "multimodal_text", "parts": [text]}
    return {"parent": parent, "message": {"author": {"role": role}, "create_time": time, "content": content}}


def test_chatgpt_without_a_current_node_takes_the_newest_leaf(read):
    spoken = {"content_type": "audio_transcription", "text": "spoken"}
    tree = {"a": node(None, spoken), "b": node("a", "new", 1.8e9), "c": node("a", "old", 1.7e9)}
    outcome = read([{"title": None, "create_time": 1.6e9, "mapping": tree, "current_node": "gone"}])
    assert read.rows == [("user", "2020-09-13T12:26:40", "spoken"), ("user", "2027-01-15T08:00:00", "new")]
    assert outcome.dropped == {"abandoned": 1}


def test_chatgpt_chains_may_be_long_or_circular(read):
    tree = {str(n): node(str((n - 1) % 3000), "ok", 1.7e9) for n in range(3000)}
    assert read([{"mapping": tree, "current_node": "2999"}]).new == 3000


def test_uploads_in_an_export_are_not_chats(read, tmp_path):
    files = {
        "conversations.json": [{"mapping": {"a": node(None, "real")}}],
        "chat.html": "<html>",
        "upload/notes.txt": "14/03/2024 21:05 - Ann: not mine\n",
        "upload/rows.csv": "speaker,text\nuser,nor this\n",
    }
    with zipfile.ZipFile(io.BytesIO(zipped(files))) as archive:
        archive.extractall(tmp_path / "unpacked")
    for given in (zipped(files), tmp_path / "unpacked"):
        assert read(given).other_files == 3
        assert read.texts == ["real"]


@pytest.mark.parametrize(
    "line",
    [
        "[14/03/2024, 21:05:00] Ann: old.txt \u200e<attached: 01-old.txt>",
        "14/03/2024 21:05 - Ann: \u200e01-old.txt (file attached)",
    ],
)
def test_a_chat_sent_inside_a_chat_is_an_attachment(read, line):
    chat = f"{line}\n{line.partition('Ann')[0]}Ann: real\n"
    read(zipped({"chat.txt": chat, "01-old.txt": "13/01/2020 10:00 - Ann: sent along\n"}), me="Ann")
    assert read.texts == ["real"]


@pytest.mark.parametrize(("leaf", "kept"), [(None, "newer"), ("b", "older")])
def test_claude_branches(read, leaf, kept):
    rows = [("a", "0", "first", 1), ("c", "a", "newer", 3), ("b", "a", "older", 2)]
    listed = [
        {
            "uuid": id,
            "parent_message_uuid": parent,
            "sender": "human",
            "text": text,
            "created_at": f"2025-01-0{day}",
        }
        for id, parent, text, day in rows
    ]
    read({"current_leaf_message_uuid": leaf, "chat_messages": listed})
    assert read.texts == ["first", kept]


def test_a_telegram_account_names_its_owner(read):
    def said(id, sender, name, **more):
        return {
            "id": id,
            "from": name,
            "from_id": sender,
            "date": f"2020-01-0{id}T10:00:00",
            "text": "hi",
            **more,
        }

    chat = [said(1, "user7", "Sam"), said(2, "user8", "Sam"), said(3, "user7", "Samuel", forwarded_from=None)]
    outcome = read(
        {
            "personal_information": {"user_id": 7},
            "contacts": {"list": [{"first_name": "Bo"}]},
            "chats": {"list": [{"type": "personal_chat", "id": 8, "messages": chat}]},
            "left_chats": {
                "list": [
                    {
                        "type": "bot_chat",
                        "id": 9,
                        "messages": [said(4, "user7", "Sammy"), said(5, "user9", "Bot")],
                    }
                ]
            },
        }
    )
    assert [(row.speaker, row.mine) for row in read.messages] == [
        ("Sammy", True),
        ("Sam", False),
        ("Sammy", True),
    ]
    assert outcome.dropped == {"forwarded": 1, "bot": 1}


def test_messenger_parts_merge_and_notices_go(read):
    def part(*rows):
        listed = [
            {"sender_name": "Ann Lee", "timestamp_ms": 1.7e12 + ms, "content": text} for ms, text in rows
        ]
        return {"participants": [{"name": "Ann Lee"}], "messages": listed, "thread_path": "inbox/ann_1"}

    newer = part((5, "Ann added Bo to the group."), (4, "I added salt to the group."), (3, "last (edited)"))
    older = part((2, "Liked a message"), (1, "first"))
    read(zipped({"x/inbox/ann_1/message_1.json": newer, "x/inbox/ann_1/message_2.json": older}), me="Ann Lee")
    assert read.texts == ["first", "last", "I added salt to the group."]
    assert len({row.conversation for row in read.messages}) == 1


def chunk(kind, data):
    return struct.pack(">I", len(data)) + kind + data + b"\0" * 4


@pytest.mark.parametrize("kind", [b"tEXt", b"zTXt", b"iTXt"])
def test_a_card_in_any_text_chunk_and_without_padding(read, kind):
    fields = {"name": "Old", "description": "A sailor", "first_mes": None, "x": {"y": 10}}
    padded = base64.b64encode(json.dumps(fields).encode())
    card = padded.rstrip(b"=")
    assert card != padded
    body = {
        b"tEXt": card,
        b"zTXt": b"\0" + zlib.compress(card),
        b"iTXt": b"\1\0en\0\0" + zlib.compress(card),
    }[kind]
    start, end = PNG + chunk(b"IDAT", b"123"), chunk(b"IEND", b"")
    picture = start + chunk(kind, b"chara\0" + body) + end
    assert "soul relic import" in read(picture).problems[0].reason
    assert read_card(picture, Path("c")) == fields
    with pytest.raises(SoulError) as refusal:
        read_card(start + end, Path("c"))
    assert refusal.value.key == "persona.not_a_card"


GOOD = {"conversations-000.json": [{"mapping": {"a": node(None, "real")}}]}
REFUSED = {
    "cut off": lambda: zipped({**GOOD, "conversations-001.json": '[{"mapping": {"a": {"parent"'}),
    "incomplete": lambda: '[{"title": "a", "create_',
    "size limit": lambda: zipped({"a.txt": b"a" * 20_000_000}),
    "nests zips": lambda: zipped({"a": zipped({"b": zipped({"c": zipped(GOOD)})})}),
    "nested past": lambda: '[{"mapping": {"a": {"b": ' + "[" * 100_000,
    "damaged": lambda: zipped(GOOD)[:-30],
    "is a picture": lambda: PNG + chunk(b"IDAT", b"123"),
    "unknown layout": lambda: '{\n"settings": [1, 2]\n}',
    "is empty": lambda: "",
    "no messages": lambda: "14/03/2024 21:05 - Ann: <Media omitted>\n",
    "1,000,000": lambda: json.dumps({"speaker": "user", "text": "a " * 600_000}),
}


@pytest.mark.parametrize("cause", REFUSED)
def test_a_refusal_names_its_cause_and_changes_nothing(read, cause):
    outcome = read(REFUSED[cause]())
    assert outcome.failed
    assert cause in outcome.problems[0].reason
    assert not read.home.db.value("SELECT count(*) FROM chats")
