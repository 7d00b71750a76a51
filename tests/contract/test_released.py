"""What release 1.0 promised to programs. `released.json` was recorded from that release, and never changes.

A later release may add commands, flags, fields and optional arguments. It may not take any away.
"""

import asyncio
import inspect
import json
import shlex
import shutil
from pathlib import Path

import click
import pytest
from mcp import Client

import soulkeep
from soulkeep import Soul, SoulError
from soulkeep.cli import soul as root
from soulkeep.mcp.server import build_server

RELEASED = json.loads(Path(__file__).with_name("released.json").read_text(encoding="utf-8"))
RELIC = Path(__file__).parents[1] / "fixtures" / "relics" / "grandpa-alden"
SAID = [
    "I live in Lyon",
    "stop apologising",
    "thanks, I love it",
    "please stop apologising",
    "no more apologies",
]
TURNS = [
    {"speaker": speaker, "text": text, "time": f"2026-01-0{day}T10:00:00Z", "conversation": f"day {day}"}
    for day, said in enumerate(SAID, 1)
    for speaker, text in (("assistant", "Sorry about that. What next?"), ("user", said))
]
CLAIM = {"key": "location", "value": "Lyon", "quote": "I live in Lyon"}
OPEN_FIELDS = {"detail", "dropped", "formats"}  # their keys are data

# In order, on one home. `{}` stands for the id in the previous result, or in its first item.
COMMANDS = """
init | learn chat.jsonl | messages | facts add hometown Cork | facts correct {} Galway | facts reject {}
facts | why {} | facts keys | facts submit location Lyon --quote "live in Lyon" | status | interview
changelog | review --list | recall Lyon | recall Lyon --claims | brief | feel thanks | syncrate daily
syncrate | syncrate history | syncrate style humorous | syncrate signal | syncrate garden | syncrate emit
garden leave | forge | forge reflect | forge propose | forge accept {} | forge timeline | forge diff
forge undo | forge restore baseline | agent reflect deploy --lesson Migrate-first
agent critique wrong --correction Ask-first | agent episode deploy | agent | agent patterns
agent applied {} | agent lessons Migrate-first | agent tidy | reply where | chat --say hello
chat --say hello --prompt | chat --say hello --draft Hello. | relic import grandpa
chat {} --adult --say marrow | relic list | relic show {} | relic memories {} | relic list
relic snapshot {} | relic list | relic snapshots {} | relic list | relic pause {} | relic resume {}
relic export {} -o card.json --yes | relic list | relic erase {} --yes | config language | config | daily
doctor | report | install codex --preview --no-schedule | uninstall | voice | export all.json
backup saved.soulbackup | forget --matching Lyon --preview | forget --matching Lyon --yes | forget --expired
restore saved.soulbackup --yes
"""


@pytest.fixture
def folder(tmp_path, scratch_home, monkeypatch):
    (scratch_home / ".codex").mkdir()
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("SOUL_WORKSPACE", str(tmp_path))
    (tmp_path / "SOUL.md").write_text("# Soul\n\n- I am helpful.\n")
    (tmp_path / "chat.jsonl").write_text("".join(json.dumps(turn) + "\n" for turn in TURNS))
    shutil.copytree(RELIC, tmp_path / "grandpa")


def shape(value):
    """A JSON value with the name of its type in place of each leaf, and the first item for each list."""
    if isinstance(value, dict):
        return {key: {} if key in OPEN_FIELDS else shape(item) for key, item in value.items()}
    if isinstance(value, list):
        return [shape(item) for item in value[:1]]
    return {bool: "boolean", int: "number", float: "number", str: "string", type(None): None}[type(value)]


def broken(promised, found, place=""):
    """Where `found` lacks something of `promised`. A null, or an empty inner list, fits anything."""
    if isinstance(promised, dict) and isinstance(found, dict):
        for key, inner in promised.items():
            if key not in found or (not place and inner and not found[key]):
                yield f"{place}/{key} is missing"
            else:
                yield from broken(inner, found[key], f"{place}/{key}")
    elif isinstance(promised, list) and isinstance(found, list):
        for inner, other in zip(promised, found, strict=False):
            yield from broken(inner, other, f"{place}[]")
    elif promised != found and None not in (promised, found):
        yield f"{place} was {promised}, and is {found}"


def command_line(command=root, path="soul"):
    """Each command's arguments, and its flags with whether they take a value and their choices."""
    found = {path: {}}
    arguments = (parameter for parameter in command.params if isinstance(parameter, click.Argument))
    named = [(f"argument {place}", argument) for place, argument in enumerate(arguments)]
    for option in (parameter for parameter in command.params if isinstance(parameter, click.Option)):
        named += [(flag, option) for flag in (*option.opts, *option.secondary_opts)]
    for name, parameter in named:
        kind = "flag" if getattr(parameter, "is_flag", False) else "value"
        found[path][name] = {kind: 1, **dict.fromkeys(getattr(parameter.type, "choices", ()), 1)}
    for name in command.list_commands(None) if isinstance(command, click.Group) else ():
        found |= command_line(command.get_command(None, name), f"{path} {name}")
    return found


def printed_json(run):
    found, last_id = {}, None
    for line in COMMANDS.strip().replace("\n", " | ").split(" | "):
        result = run(*shlex.split(line.format(last_id)), "--json").json
        first = result[0] if isinstance(result, list) and result else result
        last_id = first.get("id", last_id) if first else last_id
        found[line] = shape(result)
    return found


def mcp_tools():
    """Each tool's arguments, those that it requires, and the shape of its result."""
    calls = {
        "extract": {"conversation": [{"speaker": "user", "text": "I play the cello"}]},
        "submit_claims": {"claims": [CLAIM]},
        "brief": {},
        "recall": {"query": "Lyon"},
        "why": {"id": "m2"},
        "sync_status": {},
        "reflect": {"task": "deploy", "outcome": "failure", "lesson": "Migrate before you deploy"},
        "lessons": {"task": "deploy"},
        "list_proposals": {},
        "ask_about_proposal": {},
        "persona_say": {"said": "hello"},
        "persona_prepare": {"said": "hello"},
        "persona_check": {"said": "hello", "draft": "Hello."},
    }

    async def talk():
        async with Client(build_server()) as client:
            schemas = {tool.name: tool.input_schema for tool in (await client.list_tools()).tools}
            results = {}
            for name, arguments in calls.items():
                if name == "ask_about_proposal":
                    arguments = {"id": results["list_proposals"]["proposals"][0]["id"]}
                results[name] = (await client.call_tool(name, arguments)).structured_content
            return schemas, results

    Soul().learn("chat.jsonl")
    schemas, results = asyncio.run(talk())
    return {
        name: {
            "arguments": {key: value.get("type") for key, value in schema["properties"].items()},
            "required": " ".join(sorted(schema.get("required", []))),
            "result": shape(results.get(name)) or "failed",
        }
        for name, schema in schemas.items()
    }


def python_results():
    soul = Soul("home", passphrase=None, for_agent=False)
    results = {
        "learn": soul.learn("chat.jsonl", "absent.txt", me=None, date_order=None),
        "learn_messages": soul.learn_messages([{"speaker": "user", "text": "hello"}], conversation="now"),
        "messages": soul.messages(),
        "submit_claims": soul.submit_claims([CLAIM, CLAIM | {"quote": "never said"}]),
        "facts": soul.facts(all=False),
        "why": soul.why(soul.facts()[0]["id"]),
        "recall": soul.recall("Lyon", k=1),
        "recall_facts": soul.recall_facts("Lyon", k=1),
        "recall_memories": soul.recall_memories("./grandpa", "marrow", k=1),
        "brief": soul.brief(topic="home", tokens=200),
        "feel": soul.feel("thanks!"),
        "syncrate": soul.syncrate(),
        "chat": soul.chat("hello", relic="./grandpa", adult=True),
        "forget": soul.forget("m1", matching=None),
    }
    assert json.loads(json.dumps(results)) == results  # plain data
    return shape(results)


def python_parameters():
    return {name: list(inspect.signature(getattr(Soul, name)).parameters) for name in RELEASED["results"]}


def test_commands_and_flags():
    assert list(broken(RELEASED["commands"], command_line())) == []


def test_json_that_commands_print(folder, run):
    assert list(broken(RELEASED["json"], printed_json(run))) == []


def test_mcp_tools(folder):
    assert list(broken(RELEASED["tools"], mcp_tools())) == []


def test_python_results(folder):
    assert list(broken(RELEASED["results"], python_results())) == []
    with pytest.raises(SoulError, match="m999"):
        Soul("home").why("m999")


def test_python_parameters():
    for name, parameters in python_parameters().items():
        assert parameters[: len(RELEASED["parameters"][name])] == RELEASED["parameters"][name]
    assert {"Soul", "SoulError"} <= set(soulkeep.__all__)


def test_exit_statuses(run):
    run("why", "m999", expect=1)
    run("facts", "--no-such-flag", expect=2)
