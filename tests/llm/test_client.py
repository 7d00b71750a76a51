import pytest
from scripted_model import Reply, ScriptedModel

from soulkeep.llm import client, setup
from soulkeep.llm.protocol import ModelError, json_in
from soulkeep.llm.setup import configured_model

HELLO = [{"role": "user", "content": "你好"}]


@pytest.fixture
def ask(home, monkeypatch):
    monkeypatch.setattr(client, "FIRST_WAIT_SECONDS", 0)

    def ask_server(server):
        server.configure(monkeypatch)
        return configured_model(home).complete(HELLO, max_tokens=9, temperature=0)

    return ask_server


def test_there_is_no_model_until_one_is_set(home):
    assert configured_model(home) is None


def test_a_request_carries_the_name_limits_and_key(ask, monkeypatch):
    monkeypatch.setenv("SOUL_MODEL_KEY", "sesame")
    with ScriptedModel("<think>hm</think> Hi") as server:
        assert ask(server) == "Hi"
    limits = {"max_tokens": 9, "temperature": 0, "reasoning_effort": "none"}
    assert server.requests == [{"model": "scripted", "messages": HELLO, **limits}]
    assert server.headers[0]["Authorization"] == "Bearer sesame"


def test_the_config_names_a_model_too(home):
    with ScriptedModel("Hi") as server:
        home.config.update({"model.url": server.url + "/", "model.name": "mine"})
        assert configured_model(home).complete(HELLO) == "Hi"


def test_passing_failures_are_retried(ask):
    with ScriptedModel(Reply(status=503), Reply(status=429, headers={"Retry-After": 0}), "Hi") as server:
        assert ask(server) == "Hi"


def test_a_reasoning_model_is_asked_again_in_its_own_terms(ask):
    complaints = ("Use 'max_completion_tokens' instead", "No temperature but 1", "Bad reasoning_effort")
    with ScriptedModel(*(Reply(text, status=400) for text in complaints), "Hi") as server:
        assert ask(server) == "Hi"
    assert server.requests[3] == {"model": "scripted", "messages": HELLO, "max_completion_tokens": 9}


@pytest.mark.parametrize(
    ("reply", "cause", "requests"),
    [
        (Reply("overloaded", status=500), "overloaded", 3),
        (Reply("bad key sesame\x1b[2J", status=401), "SOUL_MODEL_KEY", 1),
        (Reply(status=404), "no model", 1),
        (Reply(body=b"<html>"), "OpenAI-compatible", 1),
        (Reply(body=b'{"choices": [{"message": {"content": 3}}]}'), "OpenAI-compatible", 1),
        (Reply(""), "empty", 1),
        (Reply("late", delay=5), "within 1 seconds", 1),
    ],
)
def test_errors_name_the_cause_and_never_the_key(ask, home, monkeypatch, reply, cause, requests):
    monkeypatch.setenv("SOUL_MODEL_KEY", "sesame")
    home.config.set("model.timeout", 1)
    with ScriptedModel(reply) as server, pytest.raises(ModelError, match=cause) as caught:
        ask(server)
    assert len(server.requests) == requests
    for language in ("en", "zh"):
        assert "sesame" not in caught.value.text(language)
        assert "\x1b" not in caught.value.text(language)


def test_a_stopped_server_is_reported(ask):
    with ScriptedModel("Hi") as server:
        pass
    with pytest.raises(ModelError, match="cannot be reached"):
        ask(server)


@pytest.mark.parametrize("url", ["localhost:11434", "ftp://localhost/v1", "http://localhost:port/v1"])
def test_a_malformed_address_is_refused(home, url):
    home.config.update({"model.url": url, "model.name": "mine"})
    with pytest.raises(ModelError, match="not an http"):
        configured_model(home)


def test_a_local_model_uses_no_proxy_and_needs_no_notice(ask, home, monkeypatch):
    home.warn = (warnings := []).append
    with ScriptedModel("proxy") as proxy, ScriptedModel("direct") as server:
        for name in ("http_proxy", "HTTP_PROXY"):
            monkeypatch.setenv(name, proxy.url.removesuffix("/v1"))
        for name in ("no_proxy", "NO_PROXY"):
            monkeypatch.delenv(name, raising=False)
        assert ask(server) == "direct"
    assert warnings == []


def test_a_remote_model_gets_one_notice(ask, home, monkeypatch):
    assert not setup.is_loopback("localhost.example")
    monkeypatch.setattr(setup, "is_loopback", lambda host: False)
    monkeypatch.setenv("no_proxy", "*")
    home.warn = (warnings := []).append
    with ScriptedModel("Hi") as server:
        ask(server)
        ask(server)
    assert len(warnings) == 1
    assert "It is sent" in warnings[0]


def test_json_is_found_inside_prose():
    assert json_in('Sure [see below]:\n```json\n{"a": [1]}\n```') == {"a": [1]}
    assert json_in("no idea") is None
