"""The tools. None of them lets an agent approve, confirm or forget by itself."""

import shlex
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Any, Literal

from mcp.server import MCPServer
from mcp.server.elicitation import AcceptedElicitation, ElicitationResult
from mcp.server.mcpserver import Context, Elicit, Resolve
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import ToolAnnotations
from pydantic import BaseModel, Field

from soulkeep import words
from soulkeep.api import Soul, jsonable
from soulkeep.api.portrait import OPEN_KEYS
from soulkeep.api.search import Scope
from soulkeep.api.sources import PERSONA_MARK
from soulkeep.errors import SoulError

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


Tool = Callable[..., Callable[[Callable[..., Result]], object]]


def build_server(passphrase: str | None = None) -> MCPServer:
    server = MCPServer("soulkeep", instructions=words.entry("any", "mcp.instructions"))
    soul = Soul(passphrase=passphrase, for_agent=True)

    def tool(*, read_only: bool) -> Callable[[Callable[..., Result]], object]:
        def register(function: Callable[..., Result]) -> object:
            marks = ToolAnnotations(read_only_hint=read_only, destructive_hint=False, open_world_hint=False)
            description = words.entry("any", f"mcp.tools.{function.__name__}")
            return server.tool(description=description, annotations=marks)(_opened(soul)(function))

        return register

    _add_reading(tool, soul)
    _add_learning(tool, soul)
    _add_forge(tool, soul, owner=Soul(passphrase=passphrase))
    _add_personas(tool, soul)
    return server


@contextmanager
def _opened(soul: Soul) -> Iterator[None]:
    """The store is opened for each call, since an open one would block `soul protect` and `soul restore`."""
    with soul:
        try:
            soul.hosts.use_recorded_variables()
            yield
        except SoulError as error:
            raise ToolError(error.text(soul.language)) from None


def _add_reading(tool: Tool, soul: Soul) -> None:
    @tool(read_only=True)
    def brief(topic: str = "", tokens: Tokens = 500, project: Project = None) -> Result:
        return {"brief": soul.brief(topic, tokens, project or ".")}

    @tool(read_only=True)
    def recall(
        query: str,
        count: Annotated[int, Field(ge=1, le=50)] = 8,
        tokens: Tokens = 700,
        speaker: Annotated[str | None, Field(description='"user", "assistant" or a name.')] = None,
        project: Annotated[str | None, Field(description="Only what was said in this folder.")] = None,
    ) -> Result:
        is_owner = (speaker or "").lower() in ("user", "me")
        scope = Scope(None if is_owner else speaker, is_owner, project=project)
        return {"messages": soul.search.excerpts(query, soul.search.messages(query, count, scope), tokens)}

    @tool(read_only=True)
    def why(id: str) -> Result:
        return {"evidence": [found | {"text": found["text"][:1500]} for found in soul.why(id)[:20]]}

    @tool(read_only=True)
    def sync_status() -> Result:
        status = soul.syncrate()
        # A received Signal is a stranger's text, and is left out.
        shown = {name: status[name] for name in ("syncRate", "level", "personalityType")}
        return shown | {"tone": soul.rapport.tone()}

    @tool(read_only=True)
    def lessons(task: str, project: Project = None) -> Result:
        return {"lessons": jsonable(soul.lessons.for_task(task, project=project or "."))}


def _add_learning(tool: Tool, soul: Soul) -> None:
    @tool(read_only=False)
    def extract(conversation: list[Turn] | None = None) -> Result:
        turns = [turn.model_dump() for turn in conversation or []]
        new = soul.sources.add().new + soul.sources.add_live_turns(turns)
        return {"new_messages": new, "brief": soul.brief(project="."), "study": jsonable(soul.study.status())}

    @tool(read_only=False)
    def submit_claims(claims: list[SubmittedClaim]) -> Result:
        # The quote may be from a moment ago.
        soul.sources.add(extract=soul.settings.get("auto_extract"))
        return soul.submit_claims(claim.model_dump() for claim in claims)

    @tool(read_only=False)
    def reflect(
        task: str,
        outcome: Literal["success", "partial", "failure"],
        went_well: list[str] | None = None,
        went_wrong: list[str] | None = None,
        lesson: str | None = None,
    ) -> Result:
        return dict(
            soul.lessons.add_reflection(
                task, outcome, went_well=went_well or (), went_wrong=went_wrong or (), lesson=lesson
            )
        )

    @tool(read_only=False)
    def study_next() -> Result:
        return {"packet": jsonable(soul.study.next_packet())}

    @tool(read_only=False)
    def study_submit(id: str, answer: dict[str, Any] | str) -> Result:
        return dict(jsonable(soul.study.submit(id, answer)))


def _add_forge(tool: Tool, soul: Soul, owner: Soul) -> None:
    @tool(read_only=False)
    def list_proposals() -> Result:
        return {"proposals": jsonable(soul.forge.propose())}

    @tool(read_only=False)
    def list_rules(project: Project = None) -> Result:
        return {
            "rules": jsonable(soul.rules.list(Path(project or "."), statuses=("active", "proposed"))[:30])
        }

    def ask_the_person(id: str, context: Context) -> Elicit[Decision] | None:
        with _opened(soul):
            proposal = next((found for found in soul.forge.waiting() if found.id == id), None)
            rule = None if proposal else soul.rules.get(id)
            if not (context.client_capabilities and context.client_capabilities.elicitation):
                return None
            if proposal is None:
                return Elicit(soul.say("rules.ask", text=rule and rule.text), Decision)
            key = "hosts.ask_replace" if proposal.current else "hosts.ask_add"
            return Elicit(soul.say(key, **jsonable(proposal)), Decision)

    @tool(read_only=False)
    def ask_about_proposal(
        id: str, answer: Annotated[ElicitationResult[Decision], Resolve(ask_the_person)]
    ) -> Result:
        is_edit = any(found.id == id for found in soul.forge.waiting())
        if not isinstance(answer, AcceptedElicitation) or answer.data is None:
            command = shlex.join(["soul", "forge" if is_edit else "rules", "accept", id])
            return {"status": "open", "command_for_the_user": command}
        with _opened(owner):  # it was the person who answered
            part = owner.forge if is_edit else owner.rules
            return {"status": (part.accept(id) if answer.data.accept else part.reject(id)).status}


def _add_personas(tool: Tool, soul: Soul) -> None:
    @tool(read_only=False)
    def persona_say(said: str, relic: str | None = None) -> Result:
        return {**soul.chat(said, relic), "mark": PERSONA_MARK}

    @tool(read_only=True)
    def persona_prepare(said: str, relic: str | None = None) -> Result:
        return dict(jsonable(soul.relics.prepare(soul.relics.open(relic, said=said), said)))

    @tool(read_only=False)
    def persona_check(said: str, draft: str, relic: str | None = None) -> Result:
        return {
            **jsonable(soul.relics.check_draft(soul.relics.open(relic, said=said), said, draft)),
            "mark": PERSONA_MARK,
        }
