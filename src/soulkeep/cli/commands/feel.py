from __future__ import annotations

import codecs
import json
import re
import sys
from collections.abc import Iterator
from io import BufferedReader
from typing import cast

import click

from soulkeep import api
from soulkeep.cli.context import CliContext, Command
from soulkeep.errors import SoulError


@click.command(cls=Command)
@click.argument("text")
def feel(cli: CliContext, text: str) -> None:
    """Say how a message reads: its class, sentiment, intensity and intent.

    With - for TEXT, read one JSON string a line and print one JSON object a line. Nothing is stored.
    """
    if text != "-":
        [[feeling]] = cli.soul.rapport.feel_batches([[text]])
        cli.show(feeling, _described(cli, feeling))
        return
    for feelings in cli.soul.rapport.feel_batches(_batches()):
        printed = {feeling: api.to_json_text(feeling) + "\n" for feeling in set(feelings)}
        click.echo("".join(printed[feeling] for feeling in feelings), nl=False)


def _described(cli: CliContext, feeling: api.rapport.Feeling) -> str:
    def named(key: str) -> str:
        return cli.say(f"rapport.feeling_names.{key}")

    line = cli.say(
        "rapport.feeling",
        kind=named(feeling.kind),
        sentiment=named(feeling.sentiment),
        intensity=feeling.intensity,
        intent=named(feeling.intent),
    )
    extras = [named(key) for key in (feeling.emotion, feeling.hostile and "hostile") if key]
    return f"{line} ({', '.join(extras)})" if extras else line


def _batches() -> Iterator[list[str]]:
    """The texts on standard input. Those before a bad line are still answered."""
    number = 0
    for lines in _arrived_lines():
        texts: list[str] = []
        for line in lines:
            number += 1
            if not line.strip():
                continue
            try:
                text = json.loads(line.removeprefix("\ufeff"))
            except (ValueError, RecursionError):
                text = None
            if not isinstance(text, str):
                yield texts
                raise SoulError("rapport.bad_line", line=number)
            texts.append(text)
        yield texts


def _arrived_lines() -> Iterator[list[str]]:
    """Whatever has arrived, so a file goes through in batches and a program that waits gets its answer."""
    decoder, unfinished = None, ""
    while chunk := cast(BufferedReader, sys.stdin.buffer).read1(1 << 20):
        if decoder is None:
            decoder = codecs.getincrementaldecoder(api.rapport.encoding_of(chunk))(errors="replace")
        *lines, unfinished = re.split("\r\n?|\n", unfinished + decoder.decode(chunk))
        yield lines
    yield [unfinished]
