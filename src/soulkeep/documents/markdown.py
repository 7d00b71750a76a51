"""A Markdown file by block, so that a wrapped bullet is read and replaced whole."""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from markdown_it.token import Token

_LONGEST = 2000
_NOT_PROSE = re.compile(r"\s*(?:<!--|@\S+$|\||[-*_=\s]*$)")
_ENDS_A_SENTENCE = re.compile(r"[.!?。！？][*_\"”)]*\s*$")
_OPENS_A_SENTENCE = re.compile(r"[*_]*(?:[A-Z•]|[^\x00-\x7f]|\d+、)")
_SURELY_NOT_WRAPPED = 50  # characters


def blocks(lines: Sequence[str]) -> list[str]:
    """The paragraphs and list items, verbatim. Outside a list, a sentence on a new line is apart."""
    found = []
    for token in _tokens("\n".join(lines)):
        if token.type == "paragraph_open" and token.map:
            first, *rest = lines[token.map[0] : token.map[1]]
            parts = [[first]]
            for line in rest:
                last = parts[-1][-1]
                is_done = (
                    _ENDS_A_SENTENCE.search(last) or len(last.encode(errors="replace")) < _SURELY_NOT_WRAPPED
                )
                if not token.level and is_done and _OPENS_A_SENTENCE.match(line):
                    parts.append([])
                parts[-1].append(line)
            found += ["\n".join(part).rstrip() for part in parts]
    return [block for block in found if len(block) <= _LONGEST and not _NOT_PROSE.match(block)]


def headings(lines: Sequence[str]) -> dict[int, str]:
    """The title on each line that opens a section."""
    tokens = _tokens("\n".join(lines))
    return {
        token.map[0]: tokens[place + 1].content
        for place, token in enumerate(tokens)
        if token.type == "heading_open" and token.map
    }


def unwrapped(block: str) -> str:
    return re.sub(r"\s*\n[\s>]*", " ", block)


@lru_cache(maxsize=8)
def _tokens(text: str) -> "list[Token]":
    from markdown_it import MarkdownIt

    # Front matter is no prose, and would read as a heading. Lines keep their numbers.
    text = re.sub(
        r"\A\ufeff?(?:---\n.*?\n---$)?",
        lambda found: "\n" * found[0].count("\n"),
        text,
        flags=re.DOTALL | re.MULTILINE,
    )
    # Comments are blanked here, as a host reads the text inside any other tag.
    text = re.sub(r"(?ms)^ *<!--.*?-->", lambda found: "\n" * found[0].count("\n"), text)
    return MarkdownIt("commonmark", {"html": False}).enable("table").disable("inline").parse(text)
