"""The traps of the text and CSV formats that the samples do not show."""

import pytest

RULE = "=" * 64


@pytest.mark.parametrize(
    ("stamp", "time"),
    [
        ("14/03/2024 21:05 -", "21:05:00"),
        ("2024/03/14, 9:05 pm -", "21:05:00"),
        ("14-03-2024, 12:05\u00a0a.\u202fm. -", "00:05:00"),
        ("2024/3/14 下午9:05 -", "21:05:00"),
        ("2024. 3. 14. 오후 12:05 -", "12:05:00"),
        ("[2024/3/14 下午9:05:33]", "21:05:33"),
        ("[2024/03/14 午前12:05:33]", "00:05:33"),
        ("[3/14/24, 9:05:33\u202fPM]", "21:05:33"),
        ("[14.03.24, 21:05:33]", "21:05:33"),
    ],
)
def test_whatsapp_stamps(read, stamp, time):
    read(f"{stamp} ~\u202fAnn\u2011Marie: hi: there\n", me="Ann-Marie")
    assert read.rows == [("Ann-Marie", f"2024-03-14T{time}", "hi: there")]


@pytest.mark.parametrize(
    "markers",
    [
        ("<Mídia oculta>", "(arquivo anexado)", "Você apagou esta mensagem", "<Mensagem editada>"),
        ("<Médias omis>", "(fichier joint)", "Ce message a été supprimé.", "<Ce message a été modifié>"),
    ],
)
def test_whatsapp_markers(read, markers):
    media, attached, deleted, edited = markers
    bodies = [media, f"{media}\ncaption", f"a b.jpg {attached}", deleted, f"fixed {edited}", f"{deleted} lol"]
    outcome = read("".join(f"14/03/2024 21:05 - Ann: {body}\n" for body in bodies), me="Ann")
    assert read.texts == ["caption", "fixed", f"{deleted} lol"]
    assert outcome.dropped == {"media": 2, "deleted": 1}


def test_a_whatsapp_line_in_another_style_continues_the_message(read):
    pasted = "look:\n[14/03/2024, 20:00:00] Bo: one\n14.03.24, 20:00 - Bo: two"
    read(f"3/14/24, 9:05 PM - Ann: {pasted}\n", me="Ann")
    assert read.texts == [pasted]


def test_dates_that_run_backwards_decide_the_order(read):
    read("05/03/24, 10:00 - Ann: one\n02/04/24, 10:00 - Ann: two\n", me="Ann")
    assert [row[1][:10] for row in read.rows] == ["2024-03-05", "2024-04-02"]


def test_qq_holds_several_conversations(read):
    def block(peer):
        return f"{RULE}\n消息分组:我的好友\n{RULE}\n消息对象:{peer}\n{RULE}\n\n"

    text = (
        f"消息记录\n\n{block('甲')}2022-01-02 9:00:00 我\n早\n{RULE}\n\n"
        f"{block('乙')}2022-01-02 9:00:00 我\n早\n"
    )
    read(text.encode("gb18030"), me="我")
    assert [(row.conversation[0], row.text) for row in read.messages] == [("甲", f"早\n{RULE}"), ("乙", "早")]


def test_line_quotes_and_notices(read):
    rows = [
        '下午09:05\tAnn\t"Hello" she said',
        "下午09:06\tBo unsent a message.",
        '下午09:07\tBo\t"agenda\n10:00\tAnn\ttalk\n\n2024/03/15（五）\nend"',
        '下午09:08\tAnn\t"quoted"',
        "下午09:09\tAnn\t[貼圖]",
    ]
    read(
        "[LINE] 與Bo的聊天記錄\n儲存日期： 2024/03/20 10:00\n\n2024/03/14（四）\n" + "\n".join(rows), me="Ann"
    )
    assert read.texts == ['"Hello" she said', "agenda\n10:00\tAnn\ttalk\n\n2024/03/15（五）\nend", '"quoted"']
    assert read.rows[2][1] == "2024-03-14T21:08:00"


def test_a_printed_weekday_decides_the_order(read):
    read("[LINE] Chat\nSaved on: x\n\nMon, 03/04/2024\n9:05PM\tAnn\thi\n", me="Ann")
    assert read.rows == [("Ann", "2024-03-04T21:05:00", "hi")]


def test_line_desktop_asks_for_names_with_spaces(read):
    text = (
        "2024.03.14 Thursday\n21:05 Ann hi you\n21:06 Bo Chen hello\nagain\n"
        "21:07 Ann so then\n21:08 Bo Chen yes\n"
    )
    assert "--speaker" in read(text, me="Ann").problems[0].reason
    read(text, me="Ann", speakers=("Bo Chen",))
    assert [(row[0], row[2]) for row in read.rows][:2] == [("Ann", "hi you"), ("Bo Chen", "hello\nagain")]


def test_imessage_furniture(read):
    bodies = [
        "https://example.org/a\nA title\nA summary",
        "This message was deleted from the conversation!\ngone",
        "/Users/sam/Library/Messages/Attachments/ab/IMG 1.heic\ncaption\nReactions:\nLoved by Bo",
        "Sticker from Me: attachments/1/2.heic",
        "Attachment missing!",
        "You unsent this message part 5 seconds after sending!",
        "oops I unsent a message!",
        "Mar 04, 2024  9:05:33 PM a\nEdited 2 seconds later: b\nEdited 1 minute, 2 seconds later: c\nd",
    ]
    read("".join(f"Mar 04, 2024  9:05:33 PM\nMe\n{body}\n\n" for body in bodies))
    assert read.mine == ["https://example.org/a", "caption", "oops I unsent a message!", "c\nd"]


def test_newer_wechat_csv(read):
    outcome = read(
        "消息ID,类型,发送人,时间,内容,备注\n1,文本,甲,2024/3/9 11:20,引用：不是引用,\n"
        "2,图片,乙,2024/3/9 11:21,【图片】,\n"
        '3,引用消息,乙,2024/3/9 11:22,"好\n引用：甲：走吗\n现在",\n',
        me="甲",
    )
    assert read.texts == ["引用：不是引用", "好"]
    assert outcome.dropped == {"media": 1}


def test_the_earliest_wechat_csv_needs_names(read):
    text = (
        "localId,TalkerId,Type,SubType,IsSender,CreateTime,StrContent\n"
        "1,1,1,0,1,1705681805,早\n2,1,1,0,0,1705681806,早呀\n"
    )
    assert "--me" in read(text).problems[0].reason
    read(text, me="甲", speakers=("乙",))
    assert [(row.speaker, row.mine) for row in read.messages] == [("甲", True), ("乙", False)]


@pytest.mark.parametrize(
    "text",
    [
        "[2024-03-14 21:05:00] Ann: null\n[2024-03-14 21:06] Bo: two\n",
        "[2024-03-14 21:05:00] Ann：null\n[2024-03-14 21:06:00] Bo：two\n",
        "2024-03-14 21:05:00 Ann: null\n2024-03-14 21:06:00 Bo: two\n",
        'time,from,text\r2024-03-14 21:05,Ann,"null\n"\r2024-03-14 21:06,Bo,two\r',
        '```json\n[\n{"from": "Ann", "text": "null", "time": "2024-03-14 21:05"},\n'
        '{"from": "Bo", "text": "two", "time": "2024-03-14 21:06"}]\n```',
        "My chat\n\nDate;Time;From;Message\r\n14.03.2024;21:05;Ann;null\r\n;;;\r\n"
        "14.03.2024;21:06;Bo;two\r\n",
        'time\tname\ttext\n"Mar 14, 2024 9:05 PM"\tAnn\tnull\n14 March 2024 21:06\tBo\ttwo\n',
    ],
)
def test_transcripts_and_tables_as_people_save_them(read, text):
    read(text, me="ann")
    assert read.rows == [("Ann", "2024-03-14T21:05:00", "null"), ("Bo", "2024-03-14T21:06:00", "two")]


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("I’m at the café, it’s lovely", "cp1252"),
        ("我住在洛阳", "gbk"),
        ("今天天氣很好，我們去爬山吧", "big5"),
        ("저녁 뭐 먹을까", "cp949"),
        ("привет, как дела", "cp1251"),
        ("voilà 今天", "utf-8"),
        ("voilà 今天", "utf-16-le"),
    ],
)
def test_an_encoding_is_found_even_far_into_a_file(read, text, encoding):
    read(f'sender,text\nBo,{"and so on " * 30_000}\nAnn,"{text}"\n'.encode(encoding), me="Ann")
    assert read.mine == [text]


def test_utf8_with_a_damaged_byte_is_not_read_as_another_encoding(read):
    outcome = read("sender,text\nAnn,今天好累\nAnn,voilà\n".encode() + b"Ann,a\xe4b\n", me="Ann")
    assert "--encoding" in outcome.problems[0].reason and not read.messages


@pytest.mark.parametrize("text", ["déjà vu", "£5 – ok"])
def test_an_encoding_in_doubt_is_asked_for(read, text):
    data = f"sender,text\nAnn,{text}\n".encode("cp1252")
    assert "cp1252" in read(data, me="Ann").problems[0].reason
    read(data, me="Ann", encoding="cp1252")
    assert read.mine == [text]


def test_me_does_not_claim_a_chat_in_an_unknown_layout(read):
    outcome = read("14/03 21:05 <Ann> hello\n14/03 21:06 <Bo> I live in Porto\n", me="Ann")
    assert "layout is unknown" in outcome.problems[0].reason and not read.messages


def test_a_journal_needs_to_be_claimed(read, tmp_path):
    folder = tmp_path / "sessions"
    folder.mkdir()
    (folder / "1.txt").write_text("2024-03-14\nA long day.\n")
    (folder / "2.txt").write_text("Note: buy cedar.\nScrap that.\n")
    assert "--all-mine" in read(folder).problems[0].reason
    assert read(folder, me="Sam").failed and not read.messages
    read(folder, all_mine=True)
    assert sorted(read.mine) == ["A long day.", "Note: buy cedar.", "Scrap that."]
