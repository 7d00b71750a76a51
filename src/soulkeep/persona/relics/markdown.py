"""The little Markdown that Relic files use: front matter, sections and labelled bullets."""

import re

_FRONT_MATTER = re.compile(r"\A\s*---\n(.*?)\n---[ \t]*(?:\n|\Z)", re.DOTALL)
_HEADING = re.compile(r"^(#{1,6})[ \t]+(.*)$", re.MULTILINE)
_COMMENT = re.compile(r"(?<![ \t])[ \t]*<!--(?:(?!<!--).)*?-->", re.DOTALL)
_BULLET = re.compile(r"^\s*(?:[-*+•]|\d+[.、)])\s+")
_LABELLED = re.compile(r"([^:：\"“]{1,30}?)\s*[:：]\s*(.*)")


def front_matter(text: str) -> tuple[dict[str, str], str]:
    match = _FRONT_MATTER.match(text)
    if not match:
        return {}, text
    pairs = re.findall(r"^(\w+):[ \t]*[>|]?-?(.*(?:\n[ \t]+.*)*)", match[1], re.MULTILINE)
    return {name: " ".join(value.split()).strip("\"'") for name, value in pairs}, text[match.end() :]


def without_comments(text: str) -> str:
    return _COMMENT.sub("", text)


def title(text: str) -> str:
    return next((match[2].strip() for match in _HEADING.finditer(text) if match[1] == "#"), "")


def sections(text: str, deepest: int = 2) -> list[tuple[str, str]]:
    """Each heading and its body. What stands under the title, or above it, has no heading."""
    found, heading, start = [], "", 0
    for match in _HEADING.finditer(text):
        if len(match[1]) <= deepest:
            found.append((heading, text[start : match.start()].strip()))
            heading, start = "" if match[1] == "#" else match[2].strip(), match.end()
    found.append((heading, text[start:].strip()))
    return [(heading, body) for heading, body in found if body]


def items(body: str) -> list[str]:
    """The lines without bullets, bold marks or quotation bars."""
    lines = (_BULLET.sub("", line).replace("**", "").strip().lstrip("> ") for line in body.splitlines())
    return [line for line in lines if line.strip("-_= ") and not _HEADING.match(line)]


def labelled(item: str) -> tuple[str, str]:
    match = _LABELLED.fullmatch(item)
    return (match[1], match[2]) if match else ("", item)
