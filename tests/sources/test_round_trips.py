"""Generated chats, written in each format, read back equal."""

import csv
import io
import json
from datetime import UTC, datetime, timedelta
from itertools import count
from xml.sax.saxutils import escape, quoteattr

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from soulkeep.home import Home
from soulkeep.intake import Intake, Options, Pasted
from soulkeep.store import messages

PEOPLE = ("Zoé Marchal", "林小满")
WORDS = [
    "ok",
    "ok",
    "NA",
    "007",
    "voilà",
    "今天好累",
    "🚣\u200d♀️",
    "a,b;c",
    'say "hi" now',
    "3/4/24",
    "<3",
    "7:30",
    "\\n",
]
line = st.lists(st.sampled_from(WORDS), min_size=1, max_size=4).map(" ".join)
text = st.builds(
    lambda lines, gap: gap.join(lines),
    st.lists(line, min_size=1, max_size=3),
    st.sampled_from(["\n", "\n\n"]),
)


@st.composite
def chats(draw):
    time, rows = datetime(2024, 3, 14, 23, 58), []
    for number in range(draw(st.integers(4, 10))):
        time += timedelta(minutes=draw(st.sampled_from([0, 0, 1, 61, 720, 20_000])))
        rows.append((number % 2 if number < 4 else draw(st.integers(0, 1)), time, draw(text)))
    return rows


def epoch(time):
    return int(time.replace(tzinfo=UTC).timestamp())


def lines(layout, opening=""):
    return lambda rows: (
        opening
        + "".join(
            layout.format(name=PEOPLE[who], id=10001 + who, t=time, text=text) for who, time, text in rows
        )
    )


def table(header, cells, delimiter=","):
    def write(rows):
        out = io.StringIO()
        csv.writer(out, delimiter=delimiter).writerows(
            [header, *(cells(n, *row) for n, row in enumerate(rows))]
        )
        return out.getvalue()

    return write


def chatgpt(rows):
    nodes = {
        str(n): {
            "parent": str(n - 1),
            "message": {
                "author": {"role": ("user", "assistant")[who]},
                "create_time": epoch(time) + 0.9,
                "content": {"content_type": "text", "parts": [text]},
            },
        }
        for n, (who, time, text) in enumerate(rows)
    }
    return json.dumps([{"id": "c", "mapping": nodes, "current_node": str(len(rows) - 1)}])


def claude(rows):
    listed = [
        {
            "uuid": str(n),
            "sender": ("human", "assistant")[who],
            "created_at": f"{time.isoformat()}Z",
            "text": text,
        }
        for n, (who, time, text) in enumerate(rows)
    ]
    return json.dumps({"uuid": "c", "chat_messages": listed})


def telegram(rows):
    listed = [
        {"id": n, "from": PEOPLE[who], "from_id": f"user{who}", "date_unixtime": str(epoch(time)),
         "text": [text[:1], {"type": "bold", "text": text[1:]}]}
        for n, (who, time, text) in enumerate(rows)
    ]  # fmt: skip
    return json.dumps({"type": "personal_chat", "id": 1, "messages": listed}, ensure_ascii=False)


def discord(rows):
    listed = [
        {"id": str(n), "type": "Default", "timestamp": f"{time.isoformat()}.1234567+00:00", "content": text,
         "author": {"id": str(who), "name": PEOPLE[who]}}
        for n, (who, time, text) in enumerate(rows)
    ]  # fmt: skip
    return json.dumps({"guild": {}, "channel": {"id": "1"}, "messages": listed})


def messenger(rows):
    def escaped(text):
        return text.encode().decode("latin-1")

    listed = [
        {"sender_name": escaped(PEOPLE[who]), "timestamp_ms": epoch(time) * 1000, "content": escaped(text)}
        for who, time, text in reversed(rows)
    ]
    return json.dumps({"participants": [{"name": escaped(name)} for name in PEOPLE], "messages": listed})


def line_app(rows):
    out, day = "[LINE] Chat history\r\nSaved on: 01/01/2025, 10:00\r\n", None
    for who, time, text in rows:
        if time.date() != day:
            out, day = f"{out}\r\n{time:%a, %d/%m/%Y}\r\n", time.date()
        quoted = f'"{text}"' if "\n" in text else text
        out += f"{time:%I:%M%p}\t{PEOPLE[who]}\t{quoted}\r\n"
    return out


def json_lines(rows):
    return "".join(
        json.dumps({"From": PEOPLE[who], "Body": text, "Date": epoch(time)}) + "\n"
        for who, time, text in rows
    )


def listed(row, around=lambda rows: rows, newest_first=False):
    """JSON, with one object for each message."""
    step = -1 if newest_first else 1
    return lambda rows: json.dumps(
        around([row(n, *fields) for n, fields in enumerate(rows)][::step]), indent=1
    )


def logged(row, *opening):
    return lambda rows: "".join(
        f"{json.dumps(line)}\n" for line in (*opening, *(row(n, *fields) for n, fields in enumerate(rows)))
    )


def sms_backup(rows):
    def halves(text):
        units = memoryview(quoteattr(text).encode("utf-16")[2:]).cast("H")
        return "".join(chr(unit) if unit < 128 else f"&#{unit};" for unit in units)

    return "<smses>{}</smses>".format("".join(
        f'<sms address="1" date="{epoch(time)}000" type="{2 - who}" body={halves(text)}'
        f' contact_name="{PEOPLE[1]}"/>'
        for who, time, text in rows
    ))  # fmt: skip


def chatlab(n, who, time, text):
    return {
        "sender": str(who),
        "accountName": PEOPLE[who],
        "timestamp": epoch(time),
        "type": 0,
        "content": text,
    }


def gemini_cli(n, who, time, text):
    return {
        "id": str(n),
        "timestamp": f"{time.isoformat()}Z",
        "type": ("user", "gemini")[who],
        "content": text,
    }


WITH_AN_ASSISTANT = {
    "chatgpt": chatgpt,
    "claude": claude,
    "deepseek": listed(
        lambda n, who, time, text: {"parent": str(n - 1), "message": {
            "inserted_at": f"{time.isoformat()}+00:00",
            "fragments": [{"type": ("REQUEST", "RESPONSE")[who], "content": text}]}},
        lambda nodes: [{"id": "c", "mapping": dict(enumerate(nodes))}],
    ),
    "grok": listed(
        lambda n, who, time, text: {"response": {
            "_id": str(n), "sender": ("human", "ASSISTANT")[who], "message": text,
            "create_time": {"$date": {"$numberLong": f"{epoch(time)}000"}}}},
        lambda rows: {"conversations": [{"conversation": {"id": "c"}, "responses": rows}]},
    ),
    "gemini-cli": listed(gemini_cli, lambda rows: {"sessionId": "s", "projectHash": "h", "messages": rows}),
    "gemini-cli-log": logged(gemini_cli, {"sessionId": "s", "projectHash": "h"}),
    "specstory": lambda rows: "<!-- Generated by SpecStory -->\n\n" + "".join(
        f"_**{('User', 'Agent')[who]} ({time}Z)**_\n\n{text}\n\n---\n\n" for who, time, text in rows
    ),
}  # fmt: skip
# These name only the other person.
WITH_ME = {
    "sms-backup": sms_backup,
    "whatsapp-exporter": listed(
        lambda n, who, time, text: {"from_me": not who, "timestamp": epoch(time), "key_id": n, "data": text},
        lambda rows: {"1@s.whatsapp.net": {"name": PEOPLE[1], "messages": dict(enumerate(rows))}},
    ),
}
# These hold only the owner's side.
ALONE = {
    "discord-package": listed(
        lambda n, who, time, text: {"ID": n + 1, "Timestamp": str(time), "Contents": text}, newest_first=True
    ),
    "claude-history": logged(
        lambda n, who, time, text: {"display": text, "timestamp": epoch(time) * 1000, "project": "/app"}
    ),
    "gemini": listed(
        lambda n, who, time, text: {
            "header": "Gemini Apps",
            "title": f"Prompted {text}",
            "time": f"{time}.{n:03}Z",
        },
        newest_first=True,
    ),
}
MORE_MESSENGERS = {
    "old-ios": lines("{t:%d/%m/%y, %H:%M:%S}: {name}: {text}\n"),
    "ios-no-seconds": lines("[{t:%d/%m/%Y, %H:%M}] {name}:{text}\n"),
    "weflow-text": lines("{t} '{name}'\n{text}\n\n"),
    "weflow-csv": table(
        ["id", "MsgSvrID", "type_name", "is_sender", "talker", "msg", "src", "CreateTime"],
        lambda n, who, time, text: [n, n + 1, "text", 1 - who, PEOPLE[who], text, "", f"{time}.000Z"],
    ),
    "weflow-json": listed(
        lambda n, who, time, text: {
            "createTime": epoch(time), "type": "引用消息", "content": f"{text}[引用 甲：别人的话]",
            "isSend": 1 - who, "senderUsername": f"wxid_{who}", "senderDisplayName": PEOPLE[who]},
        lambda rows: {"weflow": {}, "session": {"wxid": "wxid_1"}, "messages": rows},
    ),
    "chatlab": listed(chatlab, lambda rows: {"chatlab": {}, "meta": {}, "members": [], "messages": rows}),
    "chatlab-lines": logged(
        lambda *row: {"_type": "message", **chatlab(*row)}, {"_type": "header", "chatlab": {}, "meta": {}}
    ),
    "chatlog-json": listed(
        lambda n, who, time, text: {
            "time": f"{time.isoformat()}Z", "talker": "wxid_1", "sender": f"wxid_{who}",
            "senderName": PEOPLE[who], "isSelf": not who, "type": 1, "content": text}
    ),
    "chatlog-csv": table(
        ["Time", "SenderName", "Sender", "TalkerName", "Talker", "Content"],
        lambda n, who, time, text: [time, PEOPLE[who], f"wxid_{who}", "", "wxid_1", text],
    ),
    "chatlog-text": lines("{name}(wxid_{id}) {t}\n{text}\n\n"),
    "qq-exporter-text": lines("{name}:\n时间: {t}\n内容: {text}\n\n", "[QQChatExporter V5]\n\n"),
    "qq-exporter-json": listed(
        lambda n, who, time, text: {
            "timestamp": epoch(time) * 1000, "sender": {"uid": f"u{who}", "name": PEOPLE[who]},
            "content": {"elements": [{"type": "text", "data": {"text": text}}]}},
        lambda rows: {"chatInfo": {"selfUid": "u0"}, "messages": rows},
    ),
    "kakaotalk-phone": lines("{t.year}. {t.month}. {t.day}. {t:%H:%M}, {name} : {text}\n"),
    "kakaotalk-windows": lines("------- {t:%A, %B %d, %Y} -------\n[{name}] [{t:%I:%M %p}] {text}\n"),
    "kakaotalk-mac": table(["Date", "User", "Message"], lambda n, who, time, text: [time, PEOPLE[who], text]),
    "slack": listed(
        lambda n, who, time, text: {
            "type": "message", "user": f"U{who}", "user_profile": {"real_name": PEOPLE[who]},
            "text": escape(text), "ts": f"{epoch(time)}.{n:06}"}
    ),
    "google-chat": listed(
        lambda n, who, time, text: {
            "creator": {"name": PEOPLE[who]}, "created_date": f"{time:%A, %B %d, %Y at %I:%M:%S %p} UTC",
            "text": text, "message_id": f"c/{n}"},
        lambda rows: {"messages": rows},
    ),
}  # fmt: skip
RULE = "=" * 64
WRITERS = {
    "android-us": lines("{t.month}/{t.day}/{t:%y, %I:%M\u202f%p} - {name}: {text}\n"),
    "android-de": lines("{t:%d.%m.%y, %H:%M} - {name}: {text}\n"),
    "android-pt": lines("{t:%d/%m/%Y %H:%M} - {name}: {text}\n"),
    "ios": lines("[{t:%d/%m/%Y, %H:%M:%S}] {name}: {text}\r\n"),
    "wechat-text": lines("{t} {name}\n{text}\n\n"),
    "qq": lines(
        "{t} 【潜水】{name}({id})\r\n{text}\r\n\r\n",
        f"消息记录\n\n{RULE}\n消息分组:群\n{RULE}\n消息对象:群\n{RULE}\n\n",
    ),
    "imessage": lines("{t:%b %d, %Y %I:%M:%S %p}\n{name}\n{text}\n\n"),
    "transcript": lines("[{t:%Y-%m-%d %H:%M}] {name}：{text}\n"),
    "csv": table(["TIME", "Author", "Body"], lambda n, who, time, text: [time, PEOPLE[who], text], ";"),
    "wechat-new": table(
        ["消息ID", "类型", "发送人", "时间", "内容"],
        lambda n, who, time, text: [n, "文本", PEOPLE[who], time, text],
    ),
    "wechat-old": table(
        ["localId", "TalkerId", "Type", "SubType", "IsSender", "CreateTime", "StrContent", "NickName"],
        lambda n, who, time, text: [n, 1, 1, 0, 1 - who, epoch(time), text, PEOPLE[who]],
    ),
    **{writer.__name__: writer for writer in (telegram, discord, messenger, line_app, json_lines)},
    **WITH_AN_ASSISTANT,
    **WITH_ME,
    **ALONE,
    **MORE_MESSENGERS,
}
HOMES = count()


@pytest.mark.parametrize("name", WRITERS)
@settings(max_examples=5, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(rows=chats(), encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]), cut=st.integers(4, 10))
def test_an_export_and_a_later_one_give_the_chat_once(name, rows, encoding, cut, tmp_path):
    people = (
        ("user", "assistant")
        if name in WITH_AN_ASSISTANT
        else ("Me", PEOPLE[1])
        if name in WITH_ME
        else PEOPLE
    )
    if name in ALONE:
        people = ("Me" if name == "discord-package" else "user",) * 2
    order = "mdy" if name == "android-us" else "dmy"
    with Home(tmp_path / str(next(HOMES))) as home:
        for part in (rows[:cut], rows):
            intake = Intake(home, Options(me=people[:1], date_order=order))
            intake.take(Pasted(WRITERS[name](part).encode(encoding)))
            assert not intake.finish().problems
        found = [(row.speaker, row.time[:19], row.text) for row in messages.select(home.db)]
    assert found == [(people[who], time.isoformat(), text) for who, time, text in rows]
