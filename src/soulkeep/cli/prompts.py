"""Questions on a terminal, in the person's language. Click's own are in English only."""

import unicodedata
from collections.abc import Sequence

import click

from soulkeep import words
from soulkeep.printable import printable


def typed(question: str, *, default: str | None = None, hidden: bool = False) -> str:
    shown = printable(f"{question} [{default}]" if default else question)
    answer = click.prompt(
        shown,
        default=default,
        show_default=False,
        hide_input=hidden,
        prompt_suffix=" " if shown.endswith(("?", "？", ":", "：", "]")) else ": ",
        err=True,
    )
    return str(answer)


def chosen(question: str, choices: Sequence[str], language: str, default: str | None = None) -> str:
    """Ask until the answer is one of `choices`. A question explains its own one-letter choices."""
    listed = ", ".join(choices)
    if any(len(choice) > 1 for choice in choices):
        question = f"{question} ({listed})"
    while (choice := meant(typed(question, default=default), choices)) is None:
        click.secho(words.say(language, "core.answer_with", choices=listed), err=True, fg="yellow")
    return choice


def agreed(question: str, language: str, *, default: bool) -> bool:
    question += " [Y/n]" if default else " [y/N]"
    while answer := typed(question, default="").strip():
        if choice := meant(answer, ("y", "n")):
            return choice == "y"
        click.secho(words.say(language, "core.answer_with", choices="y, n"), err=True, fg="yellow")
    return default


def meant(answer: str, choices: Sequence[str]) -> str | None:
    """The choice that an answer stands for. A Chinese keyboard gives full-width letters, or a word."""
    known = {_plain(choice): choice for choice in choices}
    for letter in known.keys() & {"y", "n"}:
        known = dict.fromkeys(words.in_all_languages(f"core.answers.{letter}"), known[letter]) | known
    return known.get(_plain(answer))


def _plain(text: str) -> str:
    return unicodedata.normalize("NFKC", text).strip().casefold()
