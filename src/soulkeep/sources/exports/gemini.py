"""Gemini, from Google Takeout's `MyActivity.json`: a prompt and its answer in each entry, newest first."""

import re
from collections import Counter
from collections.abc import Iterator
from html.parser import HTMLParser
from itertools import groupby, islice
from os.path import commonprefix

from soulkeep.sources import ASSISTANT, USER, Chat, Dropped, Message, Record, Source
from soulkeep.sources.cleaning import pattern
from soulkeep.sources.exports import takeout
from soulkeep.sources.jsonstream import Json, documents, mapping, sequence, string
from soulkeep.sources.times import machine_time, sortable

TITLE = "Gemini"
PRIORITY = 17
COMPANIONS = takeout.COMPANIONS
CHAT_FILES = ("*/*.json", "*/*/*.json")

_PRODUCT = re.compile(r'(?<!\\)"(?:header"\s*:|products"\s*:\s*\[)\s*"[^"]*(?:Gemini|Bard)')
_THREAD = re.compile(r"gemini\.google\.com/app/(?:c/)?(\w+)")
_ENTRIES_SURVEYED = 500
_LONGEST_PREFIX = 40
_BLOCKS = ("p", "div", "pre", "blockquote", "table", "ul", "ol", "hr", "h1", "h2", "h3", "h4", "h5", "h6")


def recognises(source: Source) -> bool:
    return source.has_keys("header", "title", "time") and bool(_PRODUCT.search(source.head))


def read(source: Source) -> Iterator[Record]:
    chats: dict[str, Chat] = {}
    prefix = _prefix(source)
    for entry in _entries(source):
        title = string(entry.get("title")).lstrip()
        if not _is_gemini(entry) or not (found := prefix.match(title)):
            yield Dropped("system")
            continue
        thread = _THREAD.search(f"{entry.get('titleUrl')} {entry.get('details')}")
        key = thread[1] if thread else TITLE
        chat = chats.setdefault(key, Chat(key, TITLE))
        stamp, text = entry.get("time"), title[found.end() :]
        time = machine_time(stamp)
        yield Message(chat, USER, text, time, mine=True, identity=f"{stamp} {text}")
        if answers := sequence(entry.get("safeHtmlItem")):  # more than one if it was generated again
            answer = _plain_text(string(mapping(answers[-1]).get("html")))
            yield Message(chat, ASSISTANT, answer, time, mine=False, identity=f"{stamp} answer to {text}")


def _entries(source: Source) -> Iterator[Json]:
    """Those of one second are put oldest first, since times are stored to the second."""
    for _, together in groupby(documents(source), key=lambda entry: machine_time(entry.get("time"))):
        yield from sorted(together, key=lambda entry: sortable(entry.get("time")))


def _is_gemini(entry: Json) -> bool:
    return bool(re.search("Gemini|Bard", f"{entry.get('header')} {entry.get('products')}"))


def _prefix(source: Source) -> re.Pattern[str]:
    """What Google puts before a prompt. In an unlisted language, it is how most answered entries begin."""
    known = pattern("gemini", "prompt")
    entries = [entry for entry in islice(documents(source), _ENTRIES_SURVEYED) if _is_gemini(entry)]
    titles = [string(entry.get("title")) for entry in entries if entry.get("safeHtmlItem")]
    titles = [title for title in titles if title and not pattern("gemini", "activity").match(title)]
    if not titles or any(map(known.match, titles)):
        return known
    start = Counter(title[:2] for title in titles).most_common(1)[0][0]
    alike = {title[:_LONGEST_PREFIX] for title in titles if title.startswith(start)}
    shared = commonprefix(list(alike))  # noqa: RUF071 (these are not paths)
    found = re.match(r"[^:：]+[:：]", shared) or re.match(r".+\s" if len(alike) > 2 else r"\S+\s", shared)
    return re.compile(re.escape(found[0] if found else shared if len(alike) > 2 else ""))


def _plain_text(html: str) -> str:
    pieces: list[str] = []

    class Text(HTMLParser):
        def handle_starttag(self, tag: str, attrs: object) -> None:
            if tag in ("br", "li", "tr") and pieces and not pieces[-1].endswith("\n"):
                pieces.append("\n")
            pieces.extend(["\n\n"] if tag in _BLOCKS else [])

        def handle_endtag(self, tag: str) -> None:
            pieces.extend(["\n\n"] if tag in _BLOCKS else [" "] if tag in ("td", "th") else [])

        def handle_data(self, data: str) -> None:
            pieces.append(data)

    parser = Text()
    parser.feed(html)
    parser.close()
    return re.sub(r"\n{3,}", "\n\n", "".join(pieces))
