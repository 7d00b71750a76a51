"""Why no reader takes a file."""

import re
from contextlib import ExitStack

from soulkeep.errors import SoulError
from soulkeep.sources.bundles import is_zip, zip_members
from soulkeep.sources.generic.unlabelled import is_prose, looks_like_a_chat
from soulkeep.sources.jsonstream import json_fault
from soulkeep.sources.source import Source

# In a folder, these are counted and not reported one by one.
NEVER_A_CHAT = ("sources.not_a_chat", "sources.picture")

_BY_MAGIC = {
    "picture": re.compile(
        rb"\x89PNG|\xff\xd8\xff|GIF8[79]a|RIFF.{4}WEBP|.{4}ftyp(?:heic|mif1|avif)", re.DOTALL
    ),
    "other_archive": re.compile(rb"\x1f\x8b|7z\xbc\xaf|Rar!\x1a|\xfd7zXZ|BZh\d1AY|.{257}ustar", re.DOTALL),
}
_MEMBERS_EXAMINED = 200
# What a zip of nothing readable is most usefully told, first to last.
_TELLING = ("claude_manifest", "takeout_html", "unknown_chat", "cut_off", "malformed_json", "markup")


def why_unrecognised(source: Source) -> SoulError:
    if is_zip(source):
        return _why_nothing_in_zip(source)
    if reason := next((reason for reason, magic in _BY_MAGIC.items() if magic.match(source.magic)), None):
        return source.error(reason)
    if not source.is_text:
        return source.error("not_a_chat")
    start = source.head.lstrip()[:1]
    if not start:
        return source.error("empty")
    if is_prose(source):
        return source.error("unknown_chat" if looks_like_a_chat(source) else "unlabelled")
    if start == "<":
        return source.error("takeout_html" if "mdl-typography" in source.head else "markup")
    if source.has_keys("data_files", "export_url"):
        return source.error("claude_manifest")
    return json_fault(source) or source.error("unknown_json")


def _why_nothing_in_zip(source: Source) -> SoulError:
    causes: dict[str, SoulError] = {}
    with ExitStack() as stack:
        for member in list(zip_members(source, stack).values())[:_MEMBERS_EXAMINED]:
            if member.is_text:
                error = why_unrecognised(member)
                causes.setdefault(error.key.removeprefix("sources."), error)
            member.release()
    if set(causes) == {"unlabelled"}:
        return causes["unlabelled"]
    return next((causes[reason] for reason in _TELLING if reason in causes), source.error("no_chats_in_zip"))
