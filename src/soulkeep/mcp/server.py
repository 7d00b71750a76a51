"""The tools. None of them lets an agent approve, confirm or forget by itself."""

import shlex
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Literal

from mcp.server import MCPServer
from mcp.server.elicitation import AcceptedElicitation, ElicitationResult
from mcp.server.mcpserver import Context, Elicit, Resolve
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import ToolAnnotations
from pydantic import BaseModel, Field

from soulkeep import rapport, words
from soulkeep.api import relics, rules, study
from soulkeep.api.explain import explain
from soulkeep.api.learn import learn, learn_conversation_in_progress
from soulkeep.api.moving import adopt_home
from soulkeep.archive.submitted import OPEN_KEYS, submit
from soulkeep.errors import SoulError
from soulkeep.forge.editing import proposals
from soulkeep.forge.lessons import records
from soulkeep.forge.lessons.overview import lessons_for
from soulkeep.forge.proposing import propose
from soulkeep.forge.review import accept, accept_rule, drop_rule, reject
from soulkeep.forge.rules import book
from soulkeep.hosts import installer
from soulkeep.hosts.brief import brief as write_brief
from soulkeep.hosts.brief import chats_of
from soulkeep.intake.turns import PERSONA_MARK
from soulkeep.jsonable import jsonable
from soulkeep.keep import Keep
from soulkeep.mcp.excerpts import within_budget
from soulkeep.recall.messages import Filters, search_messages

Result = dict[str, Any]
Tokens = Annotated[int, Field(ge=50, le=8000, description="The most that the answer may take.")]
Project = Annotated[
    str | None, Field(description="The project's folder. By default, the one that you work in.")
]


class SubmittedClaim(BaseModel):
    key: str = Field(description=f"One of: {', '.join(OPEN_KEYS)}")
    value: str
    quote: str = Field(description="Copied exactly from one message of the user's.")
    confidence: float = 0.7


class Turn(BaseModel):
    speaker: Literal["user", "assistant"]
    text: str


class Decision(BaseModel):
    accept: bool


@dataclass
class _Home:
    """The store is opened for each call, since an open one would block `soul protect` and `soul restore`."""

    passphrase: str | None
    page_key: bytes | None = None

    @contextmanager
    def opened(self) -> Iterator[Keep]:
        language = "en"
        try:
            with Keep(passphrase=self.passphrase, page_key=self.page_key, for_agent=True) as keep:
                installer.use_recorded_variables(keep)
                language = keep.language
                adopt_home(keep)
                yield keep
                self.page_key = keep.page_key
        except SoulError as error:
            self.page_key = None
            raise ToolError(error.text(language)) from None


def build_server(passphrase: str | None = None) -> MCPServer:
    server, home = (
        MCPServer("soulkeep", instructions=words.entry("any", "mcp.instructions")),
        _Home(passphrase),
    )

    def tool(*, read_only: bool) -> Callable[[Callable[..., Result]], object]:
        def register(function: Callable[..., Result]) -> object:
            marks = ToolAnnotations(read_only_hint=read_only, destructive_hint=False, open_world_hint=False)
            description = words.entry("any", f"mcp.tools.{function.__name__}")
            return server.tool(description=description, annotations=marks)(function)

        return register

    _add_reading(tool, home)
    _add_learning(tool, home)
    _add_study(tool, home)
    _add_forge(tool, home)
    _add_personas(tool, home)
    return server


Tool = Callable[..., Callable[[Callable[..., Result]], object]]


def _add_reading(tool: Tool, home: _Home) -> None:
    @tool(read_only=True)
    def brief(topic: str = "", tokens: Tokens = 500, project: Project = None) -> Result:
        with home.opened() as keep:
            return {"brief": write_brief(keep, topic, tokens, rules.folder_of(project or ".")).text}

    @tool(read_only=True)
    def recall(
        query: str,
        count: Annotated[int, Field(ge=1, le=50)] = 8,
        tokens: Tokens = 700,
        speaker: Annotated[str | None, Field(description='"user", "assistant" or a name.')] = None,
        project: Annotated[str | None, Field(description="Only what was said in this folder.")] = None,
    ) -> Result:
        with home.opened() as keep:
            is_owner = (speaker or "").lower() in ("user", "me")
            chats = chats_of(keep, folder) if (folder := rules.folder_of(project)) else None
            filters = Filters(None if is_owner else speaker, is_owner or None, chats)
            return {
                "messages": within_budget(
                    query, jsonable(search_messages(keep, query, count, filters)), tokens
                )
            }

    @tool(read_only=True)
    def why(id: str) -> Result:
        with home.opened() as keep:
            return {"evidence": [_shortened(found) for found in jsonable(explain(keep, id).evidence[:20])]}

    @tool(read_only=True)
    def sync_status() -> Result:
        with home.opened() as keep:
            status = rapport.status(keep).to_json()
            # A received Signal is a stranger's text, and is left out.
            return {name: status[name] for name in ("syncRate", "level", "personalityType")} | {
                "tone": rapport.tone_guidance(keep)
            }

    @tool(read_only=True)
    def lessons(task: str, project: Project = None) -> Result:
        with home.opened() as keep:
            return {"lessons": jsonable(lessons_for(keep, task, project=rules.folder_of(project or ".")))}


def _add_learning(tool: Tool, home: _Home) -> None:
    @tool(read_only=False)
    def extract(conversation: list[Turn] | None = None) -> Result:
        with home.opened() as keep:
            new = learn(keep).new + learn_conversation_in_progress(
                keep, [turn.model_dump() for turn in conversation or []]
            )
            return {
                "new_messages": new,
                "brief": write_brief(keep, project=rules.folder_of(".")).text,
                "study": jsonable(study.status(keep)),
            }

    @tool(read_only=False)
    def submit_claims(claims: list[SubmittedClaim]) -> Result:
        with home.opened() as keep:
            learn(keep, extract=keep.config["auto_extract"])  # the quote may be from a moment ago
            result: Result = jsonable(submit(keep, [claim.model_dump() for claim in claims]))
            return result

    @tool(read_only=False)
    def reflect(
        task: str,
        outcome: Literal["success", "partial", "failure"],
        went_well: list[str] | None = None,
        went_wrong: list[str] | None = None,
        lesson: str | None = None,
    ) -> Result:
        with home.opened() as keep:
            return dict(
                records.submit_reflection(
                    keep, task, outcome, went_well=went_well or (), went_wrong=went_wrong or (), lesson=lesson
                )
            )


def _add_study(tool: Tool, home: _Home) -> None:
    @tool(read_only=False)
    def study_next() -> Result:
        with home.opened() as keep:
            return {"packet": jsonable(study.next_packet(keep))}

    @tool(read_only=False)
    def study_submit(id: str, answer: dict[str, Any] | str) -> Result:
        with home.opened() as keep:
            result: Result = jsonable(study.submit(keep, id, answer))
            return result


def _add_forge(tool: Tool, home: _Home) -> None:
    @tool(read_only=False)
    def list_proposals() -> Result:
        with home.opened() as keep:
            return {"proposals": jsonable(propose(keep))}

    @tool(read_only=False)
    def list_rules(project: Project = None) -> Result:
        with home.opened() as keep:
            return {
                "rules": jsonable(
                    rules.listed(keep, Path(project or "."), statuses=("active", "proposed"))[:30]
                )
            }

    def put_to_the_person(id: str, context: Context) -> Elicit[Decision] | None:
        with home.opened() as keep:
            proposal = next((found for found in proposals.waiting(keep) if found.id == id), None)
            rule = None if proposal else book.find(keep, id)
            if not (context.client_capabilities and context.client_capabilities.elicitation):
                return None
            if proposal is None:
                return Elicit(keep.say("rules.ask", text=rule and rule.text), Decision)
            key = "hosts.ask_replace" if proposal.current else "hosts.ask_add"
            return Elicit(keep.say(key, **proposal.to_json()), Decision)

    @tool(read_only=False)
    def ask_about_proposal(
        id: str, answer: Annotated[ElicitationResult[Decision], Resolve(put_to_the_person)]
    ) -> Result:
        with home.opened() as keep:
            is_edit = any(found.id == id for found in proposals.waiting(keep))
        if not isinstance(answer, AcceptedElicitation) or answer.data is None:
            return {
                "status": "open",
                "command_for_the_user": shlex.join(["soul", "forge" if is_edit else "rules", "accept", id]),
            }
        with home.opened() as keep:
            if is_edit:
                return {"status": (accept if answer.data.accept else reject)(keep, id).status}
            rule = accept_rule(keep, id) if answer.data.accept else drop_rule(keep, id, book.reject)
            return {"status": rule.status}


def _add_personas(tool: Tool, home: _Home) -> None:
    @tool(read_only=False)
    def persona_say(said: str, relic: str | None = None) -> Result:
        with home.opened() as keep:
            return {
                **jsonable(relics.take_turn(keep, relics.summon(keep, relic, said=said), said)),
                "mark": PERSONA_MARK,
            }

    @tool(read_only=True)
    def persona_prepare(said: str, relic: str | None = None) -> Result:
        with home.opened() as keep:
            result: Result = jsonable(relics.prepare(keep, relics.summon(keep, relic, said=said), said))
            return result

    @tool(read_only=False)
    def persona_check(said: str, draft: str, relic: str | None = None) -> Result:
        with home.opened() as keep:
            return {
                **jsonable(relics.check_draft(keep, relics.summon(keep, relic, said=said), said, draft)),
                "mark": PERSONA_MARK,
            }


def _shortened(message: Result) -> Result:
    return message | {"text": message["text"][:1500]}
