"""A Slack workspace export: `users.json`, and a file for each day of each channel."""

import re
from collections.abc import Iterator
from pathlib import PurePath

from soulkeep.sources import Chat, Dropped, Message, Record, Source
from soulkeep.sources.jsonstream import Json, documents, mapping, string
from soulkeep.sources.times import stamped

TITLE = "Slack"
PRIORITY = 18
COMPANIONS = ("channels.json", "integration_logs.json", "users.json", "org_users.json")
CHAT_FILES = ("*/????-??-??.json",)

_TYPED = ("", "thread_broadcast", "reply_broadcast", "file_share", "me_message")
_REASONS = {
    "bot_message": "bot",
    "tombstone": "deleted",
    "message_deleted": "deleted",
    "huddle_thread": "call",
}
_STAMP = re.compile(r'(?<!\\)"ts"\s*:\s*"?\d{9,10}\.\d')
_MARKUP = re.compile(r"<([@#!]?)([^<>|]+)(?:\|([^<>]*))?>")


def recognises(source: Source) -> bool:
    return (
        source.has_keys("type", "ts", "text")
        and bool(_STAMP.search(source.head))
        and not source.has_keys("messages")
    )


def read(source: Source) -> Iterator[Record]:
    users = source.related("../users.json", _users) or source.related("../org_users.json", _users) or {}
    channel = PurePath(source.name).parent.name or TITLE
    team = next((user["team"] for user in users.values()), "")  # every workspace has a #general
    chat = source.shared.setdefault((TITLE, channel), Chat(f"{team} {channel}".strip(), channel))
    for row in documents(source):
        yield _record(source, chat, row, users)


def _users(source: Source) -> dict[str, Json]:
    return {
        string(user.get("id")): {
            "name": _name(user),
            "is_bot": user.get("is_bot"),
            "team": string(user.get("team_id")),
        }
        for user in documents(source)
    }


def _name(user: Json) -> str:
    profile = mapping(user.get("profile"))
    names = (user.get("real_name"), profile.get("real_name"), user.get("display_name"), user.get("name"))
    return next(filter(None, map(string, names)), "")


def _record(source: Source, chat: Chat, row: Json, users: dict[str, Json]) -> Record:
    subtype, sender = string(row.get("subtype")), string(row.get("user"))
    user = users.get(sender, {})
    if subtype not in _TYPED:
        return Dropped(_REASONS.get(subtype, "system"))
    if row.get("bot_id") or user.get("is_bot") or sender in ("USLACKBOT", ""):
        return Dropped("bot")
    text = string(row.get("text"))
    if subtype == "file_share" and text.startswith(f"<@{sender}"):  # Slack wrote "… uploaded a file"
        text = string(mapping(mapping(row.get("file")).get("initial_comment")).get("comment"))
    text = _typed(text, users)
    if not text.strip():
        has_files = row.get("files") or row.get("file")
        return Dropped("media" if has_files else "forwarded" if row.get("attachments") else "empty")
    speaker = _name(user) or _name(mapping(row.get("user_profile"))) or sender
    stamp = string(row.get("ts"))
    return stamped(
        source, Message(chat, speaker, text, None, stamp, sender, identity=f"{stamp} {sender}"), stamp
    )


def _typed(text: str, users: dict[str, Json]) -> str:
    """Mentions and links as they were shown, and the three characters that Slack escapes."""

    def shown(found: re.Match[str]) -> str:
        sign, target, label = found.groups()
        if not sign:
            return str(label or target.removeprefix("mailto:"))
        name = _name(users.get(target, {})) or label or target
        return name if sign == "!" and label else f"{'#' if sign == '#' else '@'}{name}"

    return _MARKUP.sub(shown, text).replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&")
