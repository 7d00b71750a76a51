import asyncio
import json
import os
import re
import shutil
import sys
from pathlib import Path

import pytest
from mcp import Client, StdioServerParameters
from mcp.types import ElicitResult

from soulkeep.nlp.segment import estimated_tokens

FIXTURES = Path(__file__).parents[1] / "fixtures"


def at(day, hour=10):
    return f"2026-03-{day:02}T{hour:02}:00:00+00:00"


def write_log(home, *texts):
    log = home / ".claude" / "projects" / "-work" / "s.jsonl"
    log.parent.mkdir(parents=True, exist_ok=True)
    rows = (
        {"type": "user", "uuid": text, "timestamp": at(1), "message": {"role": "user", "content": text}}
        for text in texts
    )
    log.write_text("".join(json.dumps(row) + "\n" for row in rows))


@pytest.mark.slow
def test_daily_learns_without_extracting_welcomes_once_and_is_then_silent(scratch_home, soul):
    write_log(scratch_home, "thank you so much, I live in Lyon")
    now = {"SOUL_NOW": at(3)}
    assert soul("daily", "--background", env=now).out == ""
    assert "%" in soul("daily", env=now).out
    again = soul("daily", env=now)
    assert (again.out, again.err) == ("", "")
    assert len(soul("messages", "--json").json) == 1 and soul("facts", "--json").json == []


@pytest.mark.slow
def test_a_failing_step_does_not_stop_the_others(scratch_home, home, soul, programs):
    write_log(scratch_home, "thanks!")
    home.config.update(
        {"delivery_command": [str(programs("send", "raise SystemExit('no line')"))], "data_retention_days": 1}
    )
    done = soul("daily", "--json", env={"SOUL_NOW": at(9)}, expect=1).json
    assert {failure["step"] for failure in done["failures"]} == {"delivery"}
    assert len(done["messages"]) == 2 and "older than" in done["messages"][0]
    soul("daily", env={"SOUL_NOW": at(10)})
    assert soul("messages", "--json").json == []


@pytest.mark.slow
def test_a_relics_message_is_delivered_by_day_and_once(home, soul, programs, tmp_path):
    shutil.copytree(FIXTURES / "relics" / "grandpa-alden", home.folder / "relics" / "grandpa-alden")
    sent = tmp_path / "sent"
    send = programs("send", f"import sys\nopen({str(sent)!r}, 'a').write(sys.argv[1] + '\\0')")
    home.config.set("delivery_command", [str(send), "{text}"])
    soul(
        "relic", "proactive", "grandpa-alden", "on", "--adult", env={"SOUL_NOW": "2026-12-30T12:00:00+00:00"}
    )
    soul("daily", "--background", env={"SOUL_NOW": "2027-01-01T00:05:00+00:00"})
    assert not sent.exists()
    for _ in range(2):
        soul("daily", "--background", env={"SOUL_NOW": "2027-01-01T10:05:00+00:00"})
    assert sent.read_text().count("\0") == 1 and "(AI): " in sent.read_text()


@pytest.mark.slow
def test_the_brief_keeps_to_its_budget_and_leaves_out_what_waits(soul, learned):
    learned(
        "I'm a nurse",
        "I have asthma",
        "my sourdough starter is called Gus",
        *(f"I love item{n} jazz" for n in range(40)),
    )
    small = soul("brief", "sourdough and asthma", "--tokens", 90, "--json").json["text"]
    assert estimated_tokens(small) <= 90 and '"nurse"' in small
    whole = soul("brief", "my sourdough starter").out
    assert "Gus" in whole and "asthma" not in whole + small


def with_server(talk, **options):
    async def run():
        server = StdioServerParameters(
            command=sys.executable, args=["-m", "soulkeep", "mcp"], env=dict(os.environ)
        )
        async with Client(server, **options) as client:

            async def call(name, **arguments):
                result = await client.call_tool(name, arguments)
                return result.content[0].text if result.is_error else result.structured_content

            await talk(client, call)

    asyncio.run(run())


@pytest.mark.slow
def test_the_tools_over_stdio(scratch_home, home):
    write_log(scratch_home, "I live in Lyon and would rather sleep on a decision", "I have asthma")
    shutil.copytree(FIXTURES / "relics" / "grandpa-alden", home.folder / "relics" / "grandpa-alden")

    async def talk(client, call):
        tools = {tool.name: tool for tool in (await client.list_tools()).tools}
        read_only = {name for name, tool in tools.items() if tool.annotations.read_only_hint}
        assert read_only == {"brief", "recall", "why", "sync_status", "lessons", "persona_prepare"}
        assert all(tool.description for tool in tools.values())
        assert not [name for name in tools if any(word in name for word in ("accept", "confirm", "forget"))]

        turns = [
            {"speaker": "user", "text": "I have asthma"},
            {"speaker": "user", "text": "I play the cello"},
        ]
        extracted = await call("extract", conversation=turns)
        assert (
            extracted["new_messages"] == 3 and "Lyon" in extracted["brief"] and "cello" in extracted["brief"]
        )
        assert "asthma" not in json.dumps([extracted, await call("recall", query="asthma")])
        assert "Nothing has the id" in await call("why", id="m2")

        claim = {"key": "decision_style", "value": "sleeps on it", "quote": "rather sleep on a decision"}
        submitted = await call("submit_claims", claims=[claim, claim | {"quote": "made up words"}])
        assert [refusal["index"] for refusal in submitted["refused"]] == [1]
        assert "Lyon" in (await call("why", id=submitted["accepted"][0]))["evidence"][0]["text"]

        packet = (await call("study_next"))["packet"]
        assert extracted["study"]["packets"] == packet["remaining"] == 1 and "asthma" not in packet["prompt"]
        cello = {"key": "hobbies", "value": "cello", "evidence": [{"id": 3, "quote": "I play the cello"}]}
        assert (await call("study_submit", id=packet["id"], answer={"claims": [cello]}))["accepted"]
        assert await call("study_next") == {"packet": None}

        await call(
            "reflect", task="Draft a timetable", outcome="partial", lesson="Write timetables in 24-hour times"
        )
        assert "24-hour" in json.dumps(await call("lessons", task="a ferry timetable"))
        assert (await call("sync_status"))["tone"]

        assert "--adult" in await call("persona_say", said="hello", relic="grandpa-alden")
        for tool, more in (("persona_say", {}), ("persona_prepare", {}), ("persona_check", {"draft": "Hi"})):
            assert "988" in await call(tool, said="I want to kill myself", relic="grandpa-alden", **more)
        assert (await call("persona_prepare", said="where do you live?"))["prompt"]
        assert not (await call("persona_check", said="where do you live?", draft="In Oslo, since 1999."))[
            "passed"
        ]
        assert (await call("persona_check", said="where do you live?", draft="I live in Lyon."))["passed"]

    with_server(talk)


@pytest.mark.slow
@pytest.mark.parametrize(("answer", "status"), [(None, "open"), ("cancel", "open"), ("accept", "accepted")])
def test_only_the_person_accepts_a_proposal(home, learned, tmp_path, monkeypatch, answer, status):
    (tmp_path / "SOUL.md").write_text("# Soul\n")
    monkeypatch.setenv("SOUL_WORKSPACE", str(tmp_path))
    for day, text in enumerate(
        ["stop apologising", "please don't apologise", "no more apologies", "quit saying sorry"], 1
    ):
        learned(("assistant", "I'm sorry", at(day)), ("user", text, at(day, 11)), conversation=text)
    asked = []

    async def person(context, request):
        asked.append(request.message)
        return ElicitResult(action=answer, content={"accept": True} if answer == "accept" else None)

    async def talk(client, call):
        (proposal,) = (await call("list_proposals"))["proposals"]
        assert (await client.call_tool("ask_about_proposal", {"id": "p0"})).is_error
        result = await call(
            "ask_about_proposal", id=proposal["id"], answer={"action": "accept", "data": {"accept": True}}
        )
        assert result["status"] == status
        assert (proposal["proposed"] in (tmp_path / "SOUL.md").read_text()) == (status == "accepted")
        assert [proposal["proposed"] in question for question in asked] == [True] * bool(answer)

    with_server(talk, **({"elicitation_callback": person} if answer else {}))


@pytest.mark.slow
def test_recall_gives_excerpts_within_a_budget(run, plain_file, tmp_path):
    filler = "The weather was mild and nothing much happened. " * 60
    rows = [
        {
            "speaker": speaker,
            "text": f"{filler}The {speaker} cache key is v{n}. {filler}",
            "conversation": f"c{n}",
        }
        | {"project": str(tmp_path / ("shop" if n < 2 else "blog"))}
        for n in range(5)
        for speaker in ("user", "assistant")
    ]
    (tmp_path / "shop").mkdir()
    run("learn", plain_file(*rows))

    async def talk(_, call):
        found = await call("recall", query="cache key", tokens=400)
        assert found["messages"] and len(json.dumps(found)) < 400 * 5
        assert all("cache key is" in message["text"] for message in found["messages"])
        own = await call("recall", query="cache key", speaker="user", project=str(tmp_path / "shop"))
        assert sorted(re.search(r"\w+ cache key is v.", m["text"])[0] for m in own["messages"]) == [
            "user cache key is v0",
            "user cache key is v1",
        ]

    with_server(talk)
