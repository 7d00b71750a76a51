"""The traps of each messenger's export that its sample does not show."""

import io
import json
import zipfile

import pytest

from soulkeep.sources import limits


def zipped(files):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w") as archive:
        for name, value in files.items():
            archive.writestr(name, json.dumps(value))
    return data.getvalue()


def said(read):
    return [(speaker, text) for speaker, _, text in read.rows]


@pytest.mark.parametrize(
    "text",
    [
        "Talk_2025.3.15.txt\n저장한 날짜 : 2025. 3. 17. 오후 1:00\n\n2025년 3월 15일 토요일\n"
        "2025. 3. 15. 오후 3:12, 민지 : one\n[수아] [오후 1:00] pasted\n"
        "2025. 3. 15. 오후 3:13: 수아님이 들어왔습니다.\n"
        "2025. 3. 15. 오후 3:14, 민지 : 사진\n\n2025년 3월 16일 일요일\n"
        "2025. 3. 16. 오전 12:05, 수아 : two\n",
        "수아 with KakaoTalk Chats\nDate Saved : Mar 17, 2025 1:00 PM\n\nMarch 15, 2025, 3:12 PM\n"
        "March 15, 2025, 3:12 PM, 민지 : one\n[수아] [오후 1:00] pasted\n\n"
        "Mar 16, 2025 at 00:05, 수아 : two\n",
        'Date,User,Message\n2025-03-15 15:12:00,"민지","one\n[수아] [오후 1:00] pasted"\n'
        '2025-03-15 15:14:00,"민지","이모티콘"\n2025-03-16 00:05:00,"수아","two"\n',
    ],
)
def test_kakaotalk_layouts(read, text):
    read(text, me="민지")
    assert read.rows == [
        ("민지", "2025-03-15T15:12:00", "one\n[수아] [오후 1:00] pasted"),
        ("수아", "2025-03-16T00:05:00", "two"),
    ]


def test_a_date_typed_in_kakaotalk_on_the_desktop_dates_nothing(read):
    day = "--------------- Saturday, March 15, 2025 ---------------"
    read(f"{day}\n[A] [3:12 PM] meet\n2025년 3월 20일 오후 7:00\n[B] [3:13 PM] ok\n", me="A")
    assert read.rows == [
        ("A", "2025-03-15T15:12:00", "meet\n2025년 3월 20일 오후 7:00"),
        ("B", "2025-03-15T15:13:00", "ok"),
    ]


@pytest.mark.parametrize(
    "stamp",
    [
        "Saturday, March 15, 2025 at 3:04:05\u202fPM UTC",
        "Saturday, 15 March 2025 at 15:04:05 UTC",
        "Samstag, 15. März 2025 um 15:04:05 UTC",
        "sábado, 15 de marzo de 2025, 15:04:05 (UTC)",
        "2025年3月15日星期六 UTC 15:04:05",
        "2025年3月15日 星期六 下午3:04:05 [UTC]",
        "2025年3月15日土曜日 15時04分05秒 UTC",
        "2025년 3월 15일 토요일 오후 3시 4분 5초 UTC",
    ],
)
def test_google_chat_dates_and_owner(read, stamp):
    ann, bo = ({"name": name, "email": f"{name}@example.org"} for name in ("Ann", "Bo"))
    rows = [{"creator": who, "created_date": stamp, "text": who["name"]} for who in (ann, bo)]
    folder = "Takeout/Google Chat"
    read(
        zipped(
            {
                f"{folder}/Groups/DM 1/messages.json": {"messages": rows},
                f"{folder}/Users/U/user_info.json": {"user": bo},
            }
        )
    )
    assert read.mine == ["Bo"]
    assert {row.time for row in read.messages} == {"2025-03-15T15:04:05+00:00"}


def test_gemini_in_another_language_among_other_activity(read):
    def entry(n, title, header="Gemini-Apps", **fields):
        return {"header": header, "title": title, "time": f"2025-03-15T10:0{n}:00Z", **fields}

    answer = {"safeHtmlItem": [{"html": "<p>Ja &amp; nein</p>"}]}
    gemini = [
        entry(3, "Gemini-Apps verwendet"),
        entry(2, "Eingegebener Prompt: Warum?"),
        entry(1, "Eingegebener Prompt: Geht das?", **answer),
    ]
    search = [entry(4, "Gesucht nach: Gemini", "Suche")]
    read(zipped({"Takeout/A/Gemini-Apps/Meine.json": gemini, "Takeout/A/Suche/Meine.json": search}))
    assert said(read) == [("user", "Geht das?"), ("assistant", "Ja & nein"), ("user", "Warum?")]


def slack(team, *rows):
    users = [
        {"id": "U1", "team_id": team, "real_name": "Ann"},
        {"id": "U2", "team_id": team, "real_name": "Bo"},
    ]
    day = [
        {"type": "message", "user": "U1", "ts": f"17420{ord(team)}00{n}.000100", **row}
        for n, row in enumerate(rows)
    ]
    return zipped({"users.json": users, "general/2025-03-15.json": day})


def test_slack_markup_uploads_and_workspaces(read, home):
    upload = {"subtype": "file_share", "text": "<@U1> uploaded a file: <https://example.org/f|f>"}
    rows = [
        {"text": "<@U2> see <https://example.org|this> &lt;3"},
        {**upload, "file": {"initial_comment": {"comment": "my draft"}}},
        {**upload, "file": {}},
        {"text": "deployed", "bot_id": "B1"},
    ]
    read(slack("A", *rows), slack("B", {"text": "elsewhere"}), me="Ann")
    assert read.mine == ["@Bo see this <3", "my draft", "elsewhere"]
    assert home.db.value("SELECT count(*) FROM chats") == 2


def test_qq_exporter_chunks_take_their_owner_from_the_manifest(read, tmp_path):
    (tmp_path / "qq/chunks").mkdir(parents=True)
    (tmp_path / "qq/manifest.json").write_text(
        json.dumps({"chatInfo": {"name": "群", "selfUin": "1"}, "chunked": {}})
    )
    elements = [{"type": "reply", "data": {"content": "别人的话"}}, {"type": "text", "data": {"text": "好"}}]
    (tmp_path / "qq/chunks/c1.jsonl").write_text("".join(
        json.dumps({"timestamp": 1742032800000 + n, "sender": {"uid": f"u{n}", "uin": str(n), "name": name},
                    "content": {"text": "[回复消息]好", "elements": elements}}) + "\n"
        for n, name in ((1, "甲"), (2, "乙"))
    ))  # fmt: skip
    read(tmp_path / "qq")
    assert [(row.speaker, row.text, row.mine) for row in read.messages] == [
        ("甲", "好", True),
        ("乙", "好", False),
    ]


def test_chatlog_text_loses_its_quotations_and_says_that_it_has_no_year(read):
    outcome = read(
        "二姨(wxid_a1) 03-15 10:00:00\n我住在绵阳\n\n我 03-15 10:01:00\n"
        "> 二姨(wxid_a1) 03-15 10:00:00\n> 我住在绵阳\n知道\n\n"
        "我 03-15 10:02:00\n![图片](http://localhost/image/1)\n\n"
    )
    assert said(read) == [("二姨", "我住在绵阳"), ("我", "知道")]
    assert read.mine == ["知道"]
    assert "no year" in outcome.problems[0].reason


def test_a_known_app_in_an_unknown_layout_is_not_called_empty(read):
    (problem,) = read({"weflow": {}, "session": {}, "rows": [{"content": "你好"}]}, me="我").problems
    assert "looks like WeChat (WeFlow), but its layout is unknown" in problem.reason


def sms(*elements, opening=""):
    return f"<?xml version='1.0' encoding='UTF-8'?>{opening}<smses>{''.join(elements)}</smses>"


def test_a_group_mms_with_a_photo_larger_than_any_record(read, monkeypatch):
    monkeypatch.setattr(limits, "RECORD_CHARACTERS", limits.MEGABYTE)
    read(
        sms(
            "<sms address='555 0101' date='1742032800000' type='2' body='set data=\"x\"' contact_name='Bo'/>",
            '<mms address="5550101~5550102" date="1742032860000" msg_box="1"><parts>'
            f'<part ct="image/jpeg" data="{"A" * 3 * limits.MEGABYTE}"/>'
            '<part ct="text/plain" text="look&#10;here"/>'
            '</parts><addrs><addr address="5550101" type="137"/></addrs></mms>',
            "<sms address='5550101' date='1742032900000' type='1' body='Liked “set data”'/>",
        )
    )
    assert said(read) == [("Me", 'set data="x"'), ("Bo", "look\nhere")]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (sms('<sms type="2" body="&a;"/>', opening='<!DOCTYPE smses [<!ENTITY a "aaaa">]>'), "not valid XML"),
        (sms('<sms type="2" date="1742032800000" body="hi"/>')[:-5], "cut off"),
        (sms(f'<sms type="2" body="{"a" * 3 * limits.MEGABYTE}"/>'), "above the limit"),
    ],
    ids=["entities", "cut", "too large"],
)
def test_bad_xml_is_refused_whole(read, monkeypatch, text, cause):
    monkeypatch.setattr(limits, "RECORD_CHARACTERS", limits.MEGABYTE)
    assert cause in read(text).problems[0].reason
    assert not read.messages
