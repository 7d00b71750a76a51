"""WeChat as text, from WeChatMsg (MemoTrace)."""

from collections.abc import Iterator

from soulkeep.sources import Chat, Dropped, Message, Record, Source
from soulkeep.sources.cleaning import clean, dropped, pattern
from soulkeep.sources.exports.headed import entries, header, is_spaced
from soulkeep.sources.lines import opening_lines

TITLE = "WeChat"
PRIORITY = 36


def recognises(source: Source) -> bool:
    if not any(map(header, opening_lines(source))):
        return False
    # In a transcript or a table, the text shares a line with its time.
    found = [entry for entry in entries(source.head_lines) if "".join(entry.body).strip()]
    inline = sum(any(mark in entry.name for mark in (": ", "：", "\t")) for entry in found)
    return inline * 2 < len(found)


def read(source: Source) -> Iterator[Record]:
    chat = Chat(title=source.stem)
    for entry in entries(source.lines(), is_spaced(source)):
        body = "\n".join(entry.body)
        if not body.strip():
            yield Dropped("system")
        elif pattern("wechat", "card").match(body):
            yield Dropped("media")
        else:
            text = clean(pattern("wechat", "quote").split(body, 1)[0])
            yield dropped("wechat", text) or Message(chat, entry.name, text, entry.time)
