"""Templates, in the reader's language. Every value is escaped unless a template made it."""

from datetime import date
from functools import cache, partial
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup

from soulkeep import words
from soulkeep.api.portrait import label, wording
from soulkeep.api.report import around
from soulkeep.printable import display_width, one_line, printable

STATIC = Path(__file__).with_name("static")


def render(template: str, language: str, /, **values: Any) -> str:
    return environment(language).get_template(template).render(values)


@cache
def environment(language: str) -> Environment:
    made = Environment(
        loader=FileSystemLoader(Path(__file__).with_name("templates")),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=_finished,
    )
    made.globals.update(
        language=language,
        say=partial(words.say, language),
        t=lambda key, /, **values: words.say(language, f"web_app.{key}", **values),
        entry=partial(words.entry, language),
    )
    made.filters.update(
        day=partial(written_date, language=language),
        label=partial(label, language=language),
        wording=partial(wording, language=language),
        file_name=lambda path: Path(path).name,
        clipped=one_line,
        excerpt=around,
        width=display_width,
        number="{:,}".format,
    )
    return made


def written_date(iso: str | None, form: str | None = None, *, language: str) -> str:
    """A day, month or year in words. Anything else, as an adopted archive may hold, stays as it is."""
    text = (iso or "")[:10]
    try:
        day = date.fromisoformat(text + "-01" * (2 - text.count("-")))
    except ValueError:
        return iso or ""
    month = words.entry(language, "web.dates.months")[day.month - 1]
    form = form or ("year", "month", "day")[text.count("-")]
    return words.say(language, f"web.dates.{form}", day=day.day, month=month, short=month[:3], year=day.year)


def _finished(value: Any) -> Any:
    if isinstance(value, float):
        return f"{round(value, 2):g}"
    return printable(value) if isinstance(value, str) and not isinstance(value, Markup) else value
