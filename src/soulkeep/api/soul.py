"""`Soul`: its parts, and short methods for the commonest calls that return plain JSON data."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, Self, cast

from soulkeep import words
from soulkeep.api.opening import Opener
from soulkeep.errors import SoulError
from soulkeep.files import StrPath
from soulkeep.home import AskPassphrase, Home, language_of_locale, locale_name
from soulkeep.jsonable import jsonable

if TYPE_CHECKING:
    from datetime import date, datetime, tzinfo

    from soulkeep.api.backups import Backups
    from soulkeep.api.daily import Daily
    from soulkeep.api.forge import Forge
    from soulkeep.api.forgetting import Forgetting
    from soulkeep.api.garden import Garden
    from soulkeep.api.health import Health
    from soulkeep.api.history import History
    from soulkeep.api.hooks import Hooks
    from soulkeep.api.hosts import Hosts
    from soulkeep.api.lessons import Lessons
    from soulkeep.api.model import Model
    from soulkeep.api.portrait import Portrait
    from soulkeep.api.protection import Protection
    from soulkeep.api.rapport import Rapport
    from soulkeep.api.relics import Relics
    from soulkeep.api.rules import Rules
    from soulkeep.api.search import Search
    from soulkeep.api.settings import Settings
    from soulkeep.api.sources import Sources
    from soulkeep.api.study import Study

Json = dict[str, Any]


class Soul:
    """One person's data folder. Threads may share it, and failures raise `SoulError`.

    Each call opens the store and closes it again; a `with` block keeps it open for the calls inside.
    `home` and `passphrase` default to SOUL_HOME and SOUL_PASSWORD. `for_agent` withholds pending claims,
    their messages, and private chats. `warn` is given each warning.
    """

    # Each is the class of its name in the module of its name, imported on first use for a quick start.
    sources: Sources
    history: History
    search: Search
    portrait: Portrait
    rapport: Rapport
    garden: Garden
    forge: Forge
    rules: Rules
    lessons: Lessons
    study: Study
    model: Model
    relics: Relics
    forgetting: Forgetting
    backups: Backups
    protection: Protection
    settings: Settings
    hosts: Hosts
    hooks: Hooks
    daily: Daily
    health: Health

    def __init__(
        self,
        home: StrPath | None = None,
        *,
        passphrase: str | None = None,
        for_agent: bool = False,
        workspace: StrPath | None = None,
        ask_passphrase: AskPassphrase | None = None,
        warn: Callable[[str], None] | None = None,
    ) -> None:
        make_home = partial(
            Home,
            None if home is None else Path(home).expanduser(),
            workspace=None if workspace is None else Path(workspace),
            for_agent=for_agent,
            ask_passphrase=ask_passphrase,
            warn=warn,
        )
        self._opener = Opener(make_home, passphrase)

    if not TYPE_CHECKING:

        def __getattr__(self, name):
            if name not in Soul.__annotations__:
                raise AttributeError(f"'Soul' object has no attribute {name!r}")
            return getattr(import_module(f"soulkeep.api.{name}"), name.title())(self._opener)

    def __enter__(self) -> Self:
        self._opener.hold()
        return self

    def __exit__(self, *error: object) -> None:
        self._opener.release()

    def open(self) -> Path:
        """Make the home, import a soul-archive that lies in it, and return its path. No call needs this."""
        with self._opener.opened() as home:
            return home.folder

    @property
    def language(self) -> str:
        """The interface's language. The locale's if the home cannot be opened, to word that error."""
        try:
            with self._opener.opened(adopt=False) as home:
                return home.language
        except SoulError:
            return language_of_locale(locale_name())

    @property
    def zone(self) -> tzinfo:
        with self._opener.opened(adopt=False) as home:
            return home.zone

    def now(self) -> datetime:
        with self._opener.opened(adopt=False) as home:
            return home.now()

    def days_in(self, text: str) -> tuple[date, date] | None:
        """The first and last day of a period such as "2024-05-08", "May 2023" or "last spring"."""
        from soulkeep.nlp.dates import read_days

        return read_days(text, self.now().date())

    def say(self, key: str, /, **values: object) -> str:
        """An interface text in the person's language."""
        return words.say(self.language, key, **values)

    def learn(
        self, *paths: StrPath, me: str | None = None, date_order: Literal["dmy", "mdy"] | None = None
    ) -> Json:
        """Read files, zips or folders; with none, the agents on this machine. Bad files are in `problems`."""
        from soulkeep.intake import Options

        options = Options((me,) if me else (), date_order=date_order)
        return _json(self.sources.add([Path(path).expanduser() for path in paths], options))

    def learn_messages(self, turns: Iterable[Mapping[str, object]], *, conversation: str) -> Json:
        """Learn plain input from memory. The same conversation, grown, adds only what is new."""
        return _json(self.sources.add_messages(turns, conversation=conversation))

    def messages(self) -> list[Json]:
        return list(map(_json, self.history.messages()))

    def facts(self, *, all: bool = False) -> list[Json]:
        return list(map(_json, self.portrait.facts(everything=all)))

    def why(self, id: str) -> list[Json]:
        return list(map(_json, self.history.why(id).evidence))

    def submit_claims(self, proposed: Iterable[Mapping[str, object]]) -> Json:
        """Each has `key`, `value` and `quote`, and is kept only if the quote is in the person's own words."""
        return _json(self.portrait.submit(proposed))

    def recall(self, query: str, k: int = 10) -> list[Json]:
        return list(map(_json, self.search.messages(query, k)))

    def recall_facts(self, query: str, k: int = 10) -> list[Json]:
        return list(map(_json, self.search.facts(query, k, statuses=("active",))))

    def recall_memories(self, relic: str, query: str, k: int = 10) -> list[Json]:
        """The memories in a Relic's folder, best first."""
        with self:
            held = self.relics.find(relic).memories
            ranked = self.search.texts(query, [memory.whole for memory in held], k)
        return [{"id": held[m.index].id, "text": held[m.index].whole, "relevant": m.relevant} for m in ranked]

    def brief(self, topic: str = "", tokens: int = 500, project: StrPath | None = None) -> str:
        return self.portrait.brief(topic, tokens, project).text

    def feel(self, text: str) -> Json:
        return _json(self.rapport.feel(text))

    def syncrate(self) -> Json:
        return _json(self.rapport.status())

    def chat(self, say: str, relic: str | None = None, *, adult: bool = False) -> Json:
        """One checked turn with a Relic, or with the clone. Show its `notices` with the `reply`."""
        with self:
            return _json(self.relics.say(self.relics.open(relic, adult=adult, said=say), say))

    def forget(
        self, *ids: str, matching: str | None = None, person: str | None = None, preview: bool = False
    ) -> Json:
        """Erase for good, without asking. `preview` gives the plan, and changes nothing."""
        from soulkeep.privacy.selection import Selection

        act = self.forgetting.plan if preview else self.forgetting.forget
        return _json(act(Selection(ids, matching, person)))


def _json(result: object) -> Json:
    return cast("Json", jsonable(result))
