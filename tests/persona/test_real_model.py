"""The local model's whole path, on SmolLM2-135M-Instruct, which `.ci/chat-model.sh` installs."""

import json
import os
from pathlib import Path

import httpx2
import pytest

from soulkeep.api import model as models
from soulkeep.llm.setup import configured_model
from soulkeep.persona.check.terms import names_in
from soulkeep.persona.talk import drafting

WEIGHTS = Path(__file__).parents[2] / ".tools" / "chat-model" / "model.gguf"
REQUIRED = os.environ.get("SOUL_TEST_REQUIRE_ALL") == "1"  # read before the fixtures clear it
SAID = (
    "Hello Grandpa, how are you?",
    "Remember when we went to Blackpool?",
)

pytestmark = pytest.mark.slow


@pytest.fixture
def weights():
    if not WEIGHTS.exists():
        (pytest.fail if REQUIRED else pytest.skip)("no chat model: run .ci/chat-model.sh")
    return WEIGHTS


def test_setup_takes_a_file_and_a_damaged_one_leaves_it_in_place(soul, weights, tmp_path):
    soul("model", "setup", "--file", weights)
    with weights.open("rb") as whole:
        (tmp_path / "cut.gguf").write_bytes(whole.read(5_000_000))
    assert "damaged" in soul("model", "setup", "--file", tmp_path / "cut.gguf", expect=1).err
    assert soul("model", "--json").json.items() >= {"kind": "local", "name": "model"}.items()


def test_a_local_model_keeps_to_a_schema_and_answers_nobody_else(home, weights):
    models.set_up(home, weights)
    model = configured_model(home)
    schema = {"type": "object", "properties": {"sky": {"enum": ["zaffre"]}}, "required": ["sky"]}
    reply = model.complete(
        [{"role": "user", "content": "Hello"}],
        max_tokens=40,
        schema={**schema, "additionalProperties": False},
    )
    assert json.loads(reply) == {"sky": "zaffre"}
    assert models.status(home).tokens_used > 10
    server = model.load().server
    assert configured_model(home).load().server is server
    assert (
        httpx2.post(f"{server.listening_address}/v1/completions", json={}, trust_env=False).status_code == 401
    )


def test_a_tiny_model_holds_a_conversation_and_invents_nobody(home, alden, say, weights, monkeypatch):
    models.set_up(home, weights)
    # So small a model rambles to whatever limit it is given.
    monkeypatch.setattr(drafting, "REPLY_TOKENS", 16)
    home.config.set("persona.prompt_tokens", 800)
    known = " ".join([*SAID, *(path.read_text(encoding="utf-8") for path in alden.folder.iterdir())]).lower()
    turns = []
    for said in SAID:
        turn = say(alden, said).to_json()
        print(f"> {said}\n[{turn['generator']} {turn['stopped']}] {turn['reply']}")
        assert turn["reply"].strip()
        assert all(name in known for name in names_in(turn["reply"]))
        assert "language model" not in turn["reply"].lower()
        turns.append(turn)
    assert [turn["mode"] for turn in turns] == ["daily", "memory"]
    assert {turn["generator"] for turn in turns} <= {"model", "safe_line"}
    # Which drafts pass depends on sampling, but each turn must have had one from the model.
    assert all(turn["generator"] == "model" or turn["stopped"] for turn in turns)
