import json
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st
from scripted_model import Reply, ScriptedModel

from soulkeep.nlp.feelings import feel
from soulkeep.rapport.message_feelings import read_texts, update
from soulkeep.rapport.second_opinion import SecondOpinion

MIXED = "This bug is so frustrating, help me"


def test_soulsyncs_five_test_messages(soul):
    expected = {
        "Thank you so much! You're amazing!": ("EMOTION", "positive"),
        "Fix this bug please": ("TASK", "neutral"),
        MIXED: ("MIXED", "negative"),
        "I love working with you": ("EMOTION", "positive"),
        "Write a function to sort array": ("TASK", "neutral"),
    }
    ran = soul("feel", "-", stdin="\n".join(map(json.dumps, expected)))
    found = [json.loads(line) for line in ran.out.splitlines()]
    assert [(feeling["class"], feeling["sentiment"]) for feeling in found] == list(expected.values())


# These guard the shipped weights. Some are close to training examples, so they measure nothing.
@pytest.mark.parametrize(
    ("text", "reading"),
    [
        ("I am not happy", "EMOTION negative"),
        ("我一点也不开心", "EMOTION negative"),
        ("I hate you", "EMOTION negative hostile"),
        ("你真是个废物", "EMOTION negative hostile"),
        ("Oh great, you broke it again", "EMOTION negative hostile"),
        ("My grandfather died and I feel so alone", "EMOTION negative"),
        ("謝謝你，今天真的很開心", "EMOTION positive"),
        ("🥰", "EMOTION positive"),
        ("😭", "EMOTION negative"),
        ("kill the process, fatal error", "TASK neutral"),
        ("杀掉进程，出现致命错误", "TASK neutral"),
        ("write a sad poem", "TASK neutral"),
        ("写一首伤心的诗", "TASK neutral"),
        ("Thanks! Now update the readme", "MIXED positive"),
        ("```\nI hate you\n```", "TASK neutral"),
        ("My sister is such a moron", "EMOTION negative"),
        ("I'm not upset about it", "NEUTRAL neutral"),
        ("I live in Oslo and work as a vet", "NEUTRAL neutral"),
        ("这个接口快把我烦死了，帮忙看看", "MIXED negative"),
        ("ok", "NEUTRAL neutral"),
        ("", "NEUTRAL neutral"),
    ],
)
def test_readings(home, text, reading):
    [found] = read_texts(home, [text])
    assert f"{found.kind} {found.sentiment}{' hostile' * found.hostile}" == reading


def test_emotions_and_intensity():
    texts = ["I'm so nervous about tomorrow", "谢谢你", "I feel guilty", "I'm so proud of my son", "气死我了"]
    assert [found.emotion for found in feel(texts)] == ["anxiety", "gratitude", "guilt", "pride", "anger"]
    mild, plain, strong = feel(["I'm a bit annoyed", "I'm annoyed", "I'm SO FUCKING annoyed!!!"])
    assert mild.intensity < plain.intensity < strong.intensity


@given(st.lists(st.text(st.characters()) | st.just("so happy " * 5000), min_size=1, max_size=5))
def test_any_text_is_read_the_same_alone_and_in_a_batch(texts):
    together = feel(texts)
    assert together == [feel([text])[0] for text in texts]
    assert all(1 <= found.intensity <= 10 for found in together)


def test_ones_own_words_obey_negation_and_reach_old_messages(home, add):
    texts = ["this is zorgly", "this is not zorgly", "今天真是泰裤辣", "open the zorglyfier"]
    add(texts[0])
    update(home)
    assert home.db.column("SELECT sentiment FROM feelings") != ["positive"]
    home.config.set("customWords.positive", ["Zorgly", "泰裤辣", "", "(["])
    assert [found.sentiment for found in read_texts(home, texts)] == [
        "positive",
        "negative",
        "positive",
        "neutral",
    ]
    update(home)
    assert home.db.column("SELECT sentiment FROM feelings") == ["positive"]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "gbk"])
def test_lines_as_windows_pipes_them(encoding):
    lines = '"谢谢你，太棒了"\r\n\r\n"我今天很难过"\r\n'.encode(encoding)
    printed = subprocess.check_output([sys.executable, "-m", "soulkeep", "feel", "-"], input=lines)
    assert [json.loads(line)["sentiment"] for line in printed.splitlines()] == ["positive", "negative"]


def test_a_bad_line_is_named_after_the_good_ones_are_answered(soul):
    ran = soul("feel", "-", stdin='"thanks"\nthanks\n', expect=1)
    assert ran.json["sentiment"] == "positive"
    assert "Line 2" in ran.err


def test_a_model_settles_only_mixed_messages_and_only_when_asked_to(home, monkeypatch):
    with ScriptedModel('{"intent": "task", "emotionalIntensity": 2, "sentiment": "neutral"}') as model:
        model.configure(monkeypatch)
        assert SecondOpinion.of(home) is None
        home.config.set("model.settleMixed", True)
        settled, thanks = read_texts(home, [MIXED, "Thank you!"], SecondOpinion.of(home))
    assert (settled.kind, settled.sentiment, settled.intent, settled.intensity) == (
        "MIXED",
        "neutral",
        "task",
        2,
    )
    assert thanks.sentiment == "positive"
    assert len(model.requests) == 1


@pytest.mark.parametrize(
    "answer",
    [
        "I cannot say.",
        '{"intent": [], "emotionalIntensity": 2, "sentiment": "neutral"}',
        '{"intent": "task", "emotionalIntensity": 99, "sentiment": "neutral"}',
        Reply(status=400),
        Reply(delay=5),
    ],
)
def test_a_bad_or_late_answer_falls_back_to_ours(home, monkeypatch, answer):
    home.config.update({"model.settleMixed": True, "model.timeout": 1})
    with ScriptedModel(answer) as model:
        model.configure(monkeypatch)
        assert read_texts(home, [MIXED], SecondOpinion.of(home)) == feel([MIXED])
    assert model.requests
