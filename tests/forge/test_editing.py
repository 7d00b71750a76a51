import os
from itertools import count

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from soulkeep.documents import document, tone_block
from soulkeep.documents.proposals import Draft, file_proposal
from soulkeep.errors import SoulError
from soulkeep.forge import review
from soulkeep.forge.proposing import propose
from soulkeep.forge.timeline import diff, timeline

LINES = st.lists(
    st.sampled_from(["# Soul", "", "- one", "two  ", "## Rules", "我喜欢简洁。", "\tthree"]), max_size=8
)
FILES = count()


@pytest.mark.slow
@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=60)
@given(
    lines=LINES,
    newline=st.sampled_from(["\n", "\r\n"]),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "gb18030"]),
    tone_at=st.none() | st.integers(0, 8),
    edits=st.lists(
        st.tuples(st.integers(0, 9), st.sampled_from([None, "Rules", "New"])), min_size=1, max_size=5
    ),
)
def test_accepts_then_undos_restore_every_byte(home, tmp_path, lines, newline, encoding, tone_at, edits):
    file = tmp_path / f"{next(FILES)}.md"
    if tone_at is not None:
        lines.insert(tone_at, newline.join([tone_block.START, "Be warm.", tone_block.END]))
    file.write_bytes(newline.join(lines).encode(encoding))
    states = []
    for turn, (place, section) in enumerate(edits):
        present = [line for line in document.read(file).lines if line.strip()]
        current = present[place] if place < len(present) else None
        states.append(file.read_bytes())
        review.accept(
            home, file_proposal(home, Draft(file, current, f"- rule {turn}", "why", section=section)).id
        )
        assert f"- rule {turn}" in document.read(file).lines
    for state in reversed(states):
        review.undo(home)
        assert file.read_bytes() == state


@given(st.text("ab\r\n", max_size=8))
def test_the_tone_block_comes_out_as_it_went_in(text):
    toned = tone_block.with_tone(tone_block.with_tone(text, "Be cool."), "Be warm.")
    assert "cool" not in toned
    assert tone_block.split(toned).body == text


def test_only_the_contradicted_sentence_changes(home, brevity, soul_file):
    review.accept(home, brevity.id)
    assert soul_file.read_bytes() == (
        b"# Soul\r\n\r\n- I value detail: full answers, with the reasoning and the specifics. I like tea.\r\n"
        b"- Be honest."
    )
    assert propose(home) == []
    assert "+- I value detail" in diff(home)


@pytest.mark.skipif(os.name == "nt", reason="needs symlinks and modes")
def test_a_link_and_its_mode_survive(home, brevity, soul_file, tmp_path):
    real = soul_file.rename(tmp_path / "real.md")
    real.chmod(0o640)
    soul_file.symlink_to(real)
    review.accept(home, brevity.id, "- My own words.")
    assert soul_file.is_symlink()
    assert real.stat().st_mode & 0o777 == 0o640
    assert "My own words" in real.read_text()


def test_a_changed_line_is_never_overwritten(home, brevity, soul_file):
    soul_file.write_text("- I value depth.\n")
    with pytest.raises(SoulError, match="has changed"):
        review.accept(home, brevity.id)
    assert soul_file.read_text() == "- I value depth.\n"


def test_undo_keeps_outside_edits_and_a_new_tone(home, brevity, soul_file):
    before = soul_file.read_bytes().decode()
    soul_file.write_bytes(f"First.\r\n{before}".encode())
    review.accept(home, brevity.id)
    soul_file.write_bytes(
        tone_block.with_tone(f"{soul_file.read_bytes().decode()}\r\nLast.", "Be warm.").encode()
    )
    review.undo(home)
    assert soul_file.read_bytes().decode() == tone_block.with_tone(f"First.\r\n{before}\r\nLast.", "Be warm.")
    assert [entry.cause for entry in timeline(home)] == ["baseline", "outside", "accept", "outside", "undo"]


def test_undo_removes_a_file_that_was_made(home, soul_file):
    review.accept(home, file_proposal(home, Draft(soul_file, None, "- Hello.", "why")).id)
    review.undo(home)
    assert not soul_file.exists()


def test_the_size_limit_holds(home, brevity):
    with pytest.raises(SoulError, match="20,000"):
        review.accept(home, brevity.id, "x" * 20_000)


def test_a_rejected_proposal_waits_for_much_new_evidence(home, brevity, say):
    review.reject(home, brevity.id)
    say("Tell me more.", "Elaborate, please.")
    assert propose(home) == []
    say(*["I need more detail."] * 3)
    assert [proposal.id for proposal in propose(home)] == [brevity.id]


def test_restore_by_date(home, soul_file, monkeypatch):
    for day, text in (("02", "old\n"), ("19", "new\n")):
        monkeypatch.setenv("SOUL_NOW", f"2026-03-{day}T12:00")
        soul_file.write_text(text)
        timeline(home)
    review.restore(home, "last week")
    assert soul_file.read_text() == "old\n"
    review.undo(home)
    assert soul_file.read_text() == "new\n"


def test_the_timeline_says_whether_it_helped(home, brevity, say, monkeypatch):
    monkeypatch.setenv("SOUL_NOW", "2026-01-06T12:00")
    review.accept(home, brevity.id)
    assert timeline(home)[-1].effect.verdict == "too_early"
    say(*["Thanks."] * 10, day="2026-01-08")
    effect = timeline(home)[-1].effect
    assert (effect.verdict, effect.before, effect.since) == ("helped", 3, 0)


@pytest.mark.slow
def test_the_commands(soul, brevity, soul_file):
    before = soul_file.read_bytes()
    (gap,) = soul("forge", "reflect", "--json").json["gaps"]
    assert gap["line"] == "- I value brevity. I like tea."
    assert len(soul("why", gap["id"], "--json").json["evidence"]) == 3
    assert "soul forge accept" in soul("forge", "review", expect=1).err
    assert soul("forge", "accept", brevity.id, "--json").json["status"] == "accepted"
    assert "+ - I value detail" in soul("forge", "timeline").out
    soul("forge", "undo", "--json")
    assert soul_file.read_bytes() == before
    assert "no change to undo" in soul("forge", "undo", expect=1).err
