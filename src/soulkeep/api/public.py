"""The public Python API. Results are plain data, in the shapes that the commands print under --json."""

import os
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Literal, TypedDict, cast

from soulkeep import rapport
from soulkeep.api import forgetting, models, moving, relics, rules, sources, study
from soulkeep.api.explain import explain
from soulkeep.api.learn import learn, learn_messages
from soulkeep.archive.portrait import in_order
from soulkeep.archive.submitted import submit
from soulkeep.errors import SoulError, UsageError
from soulkeep.hosts.brief import brief
from soulkeep.intake import Options
from soulkeep.jsonable import jsonable
from soulkeep.keep import Keep
from soulkeep.rapport.readings import read_texts
from soulkeep.recall.messages import search_messages
from soulkeep.recall.texts import rank_texts, search_claims
from soulkeep.safety.selection import Selection
from soulkeep.store import chats, claims, messages

__all__ = ["Soul", "SoulError"]

StrPath = str | os.PathLike[str]


class Message(TypedDict):
    id: str
    source_id: str | None
    conversation: str
    speaker: str
    mine: bool
    time: str | None
    text: str
    project: str | None
    follows: Literal["refusal", "interruption"] | None


class Fact(TypedDict):
    id: str
    dimension: str
    key: str
    value: str
    confidence: float
    status: Literal["active", "pending", "conflict", "past", "rejected"]
    evidence: list[str]


class Soul:
    """One person's data folder. Each call opens the store and closes it again, so threads may share this.

    `home` and `passphrase` default to SOUL_HOME and SOUL_PASSWORD. `for_agent` withholds pending claims,
    their messages, and private chats. Failures raise `SoulError`.
    """

    def __init__(
        self, home: StrPath | None = None, *, passphrase: str | None = None, for_agent: bool = False
    ) -> None:
        self._home = None if home is None else Path(home).expanduser()
        self._passphrase = passphrase
        self._for_agent = for_agent
        self._page_key: bytes | None = None

    def learn(
        self, *paths: StrPath, me: str | None = None, date_order: Literal["dmy", "mdy"] | None = None
    ) -> dict[str, Any]:
        """Read files, zips or folders; with none, the agents on this machine. Bad files are in `problems`."""
        options = Options((me,) if me else (), date_order=date_order)
        with self._opened() as keep:
            return _mapping(learn(keep, [Path(path).expanduser() for path in paths], options))

    def learn_messages(self, turns: Iterable[Mapping[str, object]], *, conversation: str) -> dict[str, Any]:
        """Learn plain input from memory. The same conversation, grown, adds only what is new."""
        with self._opened() as keep:
            return _mapping(learn_messages(keep, turns, conversation=conversation))

    def messages(self) -> list[Message]:
        with self._opened() as keep:
            return _listing(messages.select(keep.db))

    def facts(self, *, all: bool = False) -> list[Fact]:
        with self._opened() as keep:
            return _listing(in_order(claims.of_owner(keep.db, everything=all)))

    def why(self, id: str) -> list[Message]:
        with self._opened() as keep:
            return _listing(explain(keep, id).evidence)

    def submit_claims(self, proposed: Iterable[Mapping[str, object]]) -> dict[str, Any]:
        """Each has `key`, `value` and `quote`, and is kept only if the quote is in the person's own words."""
        with self._opened() as keep:
            return _mapping(submit(keep, proposed))

    def study(self) -> dict[str, Any]:
        """How many `packets` are left to study, and about how many `tokens` they take."""
        with self._opened() as keep:
            return _mapping(study.status(keep))

    def study_next(self) -> dict[str, Any] | None:
        """A `prompt` for a model and the `schema` of its answer, with an `id`. None when all is read."""
        with self._opened() as keep:
            packet = study.next_packet(keep)
            return _mapping(packet) if packet else None

    def study_submit(self, id: str, answer: str | Mapping[str, object]) -> dict[str, Any]:
        """Verify a packet's answer, and keep what passes."""
        with self._opened() as keep:
            return _mapping(study.submit(keep, id, answer))

    def recall(self, query: str, k: int = 10) -> list[Message]:
        with self._opened() as keep:
            return _listing(search_messages(keep, query, k))

    def recall_facts(self, query: str, k: int = 10) -> list[Fact]:
        with self._opened() as keep:
            return _listing(search_claims(keep, query, k, statuses=("active",)))

    def recall_memories(self, relic: str, query: str, k: int = 10) -> list[dict[str, Any]]:
        """The memories in a Relic's folder, best first."""
        with self._opened() as keep:
            held = relics.find(keep, relic).memories
            ranked = rank_texts(query, [memory.whole for memory in held], k)
            return [
                {"id": held[m.index].id, "text": held[m.index].whole, "relevant": m.relevant} for m in ranked
            ]

    def brief(self, topic: str = "", tokens: int = 500, project: StrPath | None = None) -> str:
        with self._opened() as keep:
            return brief(keep, topic, tokens, rules.folder_of(project)).text

    def rules(self, project: StrPath | None = None, *, all: bool = False) -> list[dict[str, Any]]:
        statuses = ("active", "proposed", "rejected", "retired") if all else ("active",)
        with self._opened() as keep:
            return _listing(rules.listed(keep, Path(project) if project else None, statuses=statuses))

    def add_rule(
        self, text: str, project: StrPath | None = None, *, forbid: str | Iterable[str] = ()
    ) -> dict[str, Any]:
        checks = {"programs": [forbid] if isinstance(forbid, str) else list(forbid)}
        with self._opened() as keep:
            return _mapping(rules.add(keep, text, Path(project) if project else None, checks))

    def decide_rule(
        self, id: str, decision: Literal["accept", "reject", "retire", "enforce"]
    ) -> dict[str, Any]:
        act = {
            "accept": rules.accept,
            "reject": rules.reject,
            "retire": rules.retire,
            "enforce": rules.enforce,
        }
        if decision not in act:
            raise UsageError("rules.bad_decision", known=", ".join(act))
        with self._opened() as keep:
            return _mapping(cast("Any", act[decision])(keep, id))

    def feel(self, text: str) -> dict[str, Any]:
        with self._opened() as keep:
            return _mapping(read_texts(keep, [text])[0])

    def syncrate(self) -> dict[str, Any]:
        with self._opened() as keep:
            return _mapping(rapport.status(keep))

    def chat(self, say: str, relic: str | None = None, *, adult: bool = False) -> dict[str, Any]:
        """One checked turn with a Relic, or with the clone. Show its `notices` with the `reply`."""
        with self._opened() as keep:
            return _mapping(relics.take_turn(keep, relics.summon(keep, relic, adult=adult, said=say), say))

    def model(self) -> dict[str, Any]:
        """Which language model is in use, the tokens that it has used, and their caps."""
        with self._opened() as keep:
            return _mapping(models.status(keep))

    def set_up_model(self, file: StrPath | None = None) -> dict[str, Any]:
        """Use a GGUF file. With none, download the model that suits this machine, without asking."""
        with self._opened() as keep:
            return _mapping(models.set_up(keep, None if file is None else Path(file).expanduser()))

    def forget(
        self, *ids: str, matching: str | None = None, person: str | None = None, preview: bool = False
    ) -> dict[str, Any]:
        """Erase for good, without asking. `preview` gives the plan, and changes nothing."""
        with self._opened() as keep:
            act = forgetting.plan if preview else forgetting.forget
            return _mapping(act(keep, Selection(ids, matching, person)))

    def sources(self) -> list[dict[str, Any]]:
        with self._opened() as keep:
            return _listing(chats.sources(keep.db))

    def set_source(
        self, id: str, *, me: str | None = None, date_order: str | None = None, share: bool | None = None
    ) -> dict[str, Any]:
        with self._opened() as keep:
            return _mapping(sources.change(keep, id, me=me, date_order=date_order, share=share))

    def remove_source(self, id: str) -> dict[str, Any]:
        """Undo an import. Unlike forgetting, it blocks nothing."""
        with self._opened() as keep:
            return _mapping(sources.remove(keep, id))

    @contextmanager
    def _opened(self) -> Iterator[Keep]:
        page_key, self._page_key = self._page_key, None  # after a failure it is derived afresh
        with Keep(
            self._home, passphrase=self._passphrase, page_key=page_key, for_agent=self._for_agent
        ) as keep:
            moving.adopt_home(keep)
            yield keep
            self._page_key = keep.page_key


def _mapping(result: object) -> dict[str, Any]:
    return cast("dict[str, Any]", jsonable(result))


def _listing(results: Iterable[object]) -> list[Any]:
    return [jsonable(result) for result in results]
