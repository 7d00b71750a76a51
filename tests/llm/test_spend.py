"""Reasoning models, cut answers, and the caps on tokens."""

import pytest
from scripted_model import Reply, ScriptedModel

from soulkeep.api import daily
from soulkeep.home import Home
from soulkeep.llm.protocol import CapReached, CutOff, Rejected
from soulkeep.llm.setup import configured_model

HELLO = [{"role": "user", "content": "Hello"}]


@pytest.fixture
def ask(home, monkeypatch):
    def ask_server(server, **options):
        server.configure(monkeypatch)
        return configured_model(home).complete(HELLO, **{"max_tokens": 100, **options})

    return ask_server


def reasoner(request):
    """It thinks for 3,000 tokens whatever it is told."""
    return "Hi" if request["max_tokens"] > 3000 else Reply("<think>Let me", finish="length")


def test_a_model_that_reasons_anyway_gets_room_from_then_on(ask):
    with ScriptedModel(reasoner) as server:
        assert [ask(server), ask(server)] == ["Hi", "Hi"]
    assert [request["max_tokens"] for request in server.requests] == [100, 8100, 8100]


def test_the_room_for_reasoning_stays_within_the_cap(ask, home):
    home.config.set("model.runTokens", 2000)
    with ScriptedModel(reasoner) as server, pytest.raises(CutOff):
        ask(server)
    assert home.tokens_used == 2000


@pytest.mark.parametrize("reply", ["So they greet me.</think>\nHi", "<think>a</think>Hi<think>and then"])
def test_reasoning_is_not_part_of_the_answer(ask, reply):
    with ScriptedModel(reply) as server:
        assert ask(server) == "Hi"


def test_a_cut_answer_is_no_answer(ask):
    with ScriptedModel(Reply("I was going to", finish="length")) as server, pytest.raises(CutOff) as cut:
        ask(server)
    assert (cut.value.partial, len(server.requests)) == ("I was going to", 1)


def test_fields_that_a_server_refuses_are_left_out_from_then_on(ask):
    def strict(request):
        return (
            Reply("unknown field", status=400)
            if request.keys() & {"reasoning_effort", "response_format"}
            else "{}"
        )

    with ScriptedModel(strict) as server:
        assert [ask(server, schema={"type": "object"}) for _ in range(2)] == ["{}", "{}"]
    assert len(server.requests) == 3


def test_one_refused_prompt_costs_later_ones_nothing(ask):
    with ScriptedModel(*[Reply("too long", status=400)] * 2, "{}") as server:
        with pytest.raises(Rejected, match="too long"):
            ask(server, schema={"type": "object"})
        ask(server, schema={"type": "object"})
    assert server.requests[-1]["response_format"]["json_schema"]["schema"] == {"type": "object"}


def test_a_run_stops_before_its_cap_and_the_command_shows_the_spend(ask, home, soul):
    home.config.set("model.runTokens", 1000)
    assert soul("model", "--json").json.items() >= {"kind": "none", "name": None, "tokens_used": 0}.items()
    with ScriptedModel(Reply("Hi", tokens=450)) as server:
        ask(server)
        ask(server)
        with pytest.raises(CapReached, match="1,000 tokens"):
            ask(server)
        shown = soul("model", "--json").json
    assert len(server.requests) == 2
    assert shown.items() >= {"kind": "endpoint", "name": "scripted", "tokens_used": 900}.items()


def test_background_use_is_off_until_it_has_a_daily_cap(home, monkeypatch):
    def run():
        with Home(home.folder) as fresh:
            daily.run_daily(fresh)
            model = configured_model(fresh)
            return model and model.complete(HELLO, max_tokens=100)

    with ScriptedModel(Reply("Hi", tokens=450)) as server:
        server.configure(monkeypatch)
        monkeypatch.setenv("SOUL_NOW", "2026-03-10T14:00")
        assert run() is None
        home.config.set("model.backgroundTokens", 500)
        assert run() == "Hi"
        with pytest.raises(CapReached, match="for today"):
            run()
        monkeypatch.setenv("SOUL_NOW", "2026-03-11T14:00")
        assert run() == "Hi"
    assert len(server.requests) == 2
