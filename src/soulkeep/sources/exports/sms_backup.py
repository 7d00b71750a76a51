"""SMS Backup & Restore's XML."""

import re
from collections.abc import Iterator
from xml.parsers import expat

from soulkeep.sources import Chat, Dropped, Message, Record, Source, limits
from soulkeep.sources.cleaning import notice
from soulkeep.sources.records import ME
from soulkeep.sources.times import stamped

TITLE = "SMS Backup & Restore"
PRIORITY = 25

Attributes = dict[str, str]

_ROOT = re.compile(r"<(?:smses|allsms)[\s>]")
_REFERENCE = re.compile(r"&#(?:(\d{1,7})|[xX]([0-9a-fA-F]{1,6}));")
_REFERENCES = re.compile(f"(?:{_REFERENCE.pattern})+")
_CONTROL = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_MEDIA = re.compile(r'(\sdata=")[^"]{200,}')
_RECEIVED, _SENT, _FROM = "1", "2", "137"
_NO_VALUE = ("", "null", "(Unknown)")


def recognises(source: Source) -> bool:
    return source.head.lstrip().startswith("<") and bool(_ROOT.search(source.head[:4000]))


def read(source: Source) -> Iterator[Record]:
    chats: dict[str, Chat] = {}
    names: dict[str, str] = {}  # by number; a group lists its members' names in no fixed order
    for row, _ in _messages(source):
        if "~" not in row.get("address", "") and _value(row, "contact_name"):
            names[_number(row.get("address", ""))] = row["contact_name"]
    for row, inner in _messages(source):
        yield _record(source, chats, names, row, inner)


def _record(
    source: Source, chats: dict[str, Chat], names: dict[str, str], row: Attributes, inner: list[Attributes]
) -> Record:
    box = row.get("msg_box") or row.get("type")
    if box not in (_RECEIVED, _SENT):
        return Dropped("unsent")
    text = "\n".join(_value(part, "text") for part in inner if part.get("ct") == "text/plain") or row.get(
        "body", ""
    )
    if reason := notice("sms", text) if text.strip() else "media":
        return Dropped(reason)
    address = row.get("address", "")
    key = "~".join(sorted(map(_number, address.split("~"))))
    chat = chats.setdefault(key, Chat(key, _value(row, "contact_name") or address))
    if box == _SENT:
        return stamped(source, Message(chat, ME, text, mine=True), row.get("date"))
    sender = next((part.get("address", "") for part in inner if part.get("type") == _FROM), address)
    speaker = names.get(_number(sender)) or (sender if "~" in address else chat.title)
    return stamped(
        source, Message(chat, speaker, text, sender_id=_number(sender), mine=False), row.get("date")
    )


def _value(row: Attributes, name: str) -> str:
    return "" if row.get(name, "") in _NO_VALUE else row[name]


def _number(address: str) -> str:
    """One number is written with and without its country code."""
    return re.sub(r"\D", "", address)[-9:] if re.fullmatch(r"[\d\s()+.-]+", address) else address


def _messages(source: Source) -> Iterator[tuple[Attributes, list[Attributes]]]:
    """Each `sms` or `mms`, with the parts and addresses inside it."""
    finished: list[tuple[Attributes, list[Attributes]]] = []
    inner: list[Attributes] = []

    def start(tag: str, attributes: Attributes) -> None:
        if tag in ("sms", "mms"):
            inner.clear()
        inner.append(attributes)

    def end(tag: str) -> None:
        if tag in ("sms", "mms"):
            finished.append((inner[0], inner[1:]))

    def refuse_entities(*_: object) -> None:
        raise source.error("bad_xml", line=parser.CurrentLineNumber)

    parser = expat.ParserCreate("utf-8")
    parser.StartElementHandler, parser.EndElementHandler = start, end
    parser.EntityDeclHandler = refuse_entities
    since_message = 0
    try:
        for block in _blocks(source):
            parser.Parse(block, False)
            since_message = 0 if finished else since_message + len(block)
            if since_message >= limits.RECORD_CHARACTERS:
                raise source.record_too_large()
            yield from finished
            finished.clear()
        parser.Parse("", True)
    except expat.ExpatError as error:
        raise source.error("bad_xml", line=error.lineno) from None
    yield from finished


def _blocks(source: Source) -> Iterator[str]:
    """The text, less the photos and videos that are written into it, and less what XML forbids."""
    held, in_media, is_first = "", False, True
    with source.text() as stream:
        while block := stream.read(limits.MEGABYTE):
            if in_media and '"' not in block:
                continue
            text = held + (block[block.index('"') :] if in_media else block.lstrip() if is_first else block)
            text, is_first = _MEDIA.sub(r"\1", text), False
            in_media = text.endswith('data="')
            # Hold back the last tag, which the block may cut in the middle of a reference.
            cut = text.rfind("<") if text.rfind("<") > 0 and not in_media else len(text)
            text, held = text[:cut], text[cut:]
            yield _allowed(text)
    yield _allowed(held)


def _allowed(text: str) -> str:
    def joined(run: re.Match[str]) -> str:
        """The app writes an emoji as two references, one for each half of its surrogate pair."""
        codes = (
            int(decimal or "0") or int(hexadecimal or "0", 16)
            for decimal, hexadecimal in _REFERENCE.findall(run[0])
        )
        halves = "".join(chr(min(code, 0x10FFFF)) for code in codes)
        whole = halves.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
        return "".join(f"&#{ord(character)};" for character in _CONTROL.sub("", whole))

    return _REFERENCES.sub(joined, _CONTROL.sub("", text))
