import pytest

from soulkeep.forge.proposing import propose

FILLER = (
    "What's the capital of Peru?",
    "Add eggs to the list.",
    "Why is this query slow?",
    "Plan a day in Porto.",
)


@pytest.fixture
def soul_file(scratch_home, monkeypatch):
    folder = scratch_home / "workspace"
    folder.mkdir()
    monkeypatch.setenv("SOUL_WORKSPACE", str(folder))
    return folder / "SOUL.md"


@pytest.fixture
def say(add, soul_file):
    """Each text in a conversation of its own, beside an ordinary request."""

    def each(*texts, day=None, **options):
        for place, text in enumerate(texts):
            time = day and f"{day}T13:{place:02}:00+00:00"
            add(
                ("user", FILLER[place % 4], time),
                ("assistant", "Here.", time),
                ("user", text, time),
                **options,
            )

    return each


@pytest.fixture
def brevity(home, say, soul_file):
    """An open proposal to turn "I value brevity" round."""
    soul_file.write_bytes(b"# Soul\r\n\r\n- I value brevity. I like tea.\r\n- Be honest.")
    say("More detail, please.", "That's too short.", "Can you go deeper?", day="2026-01-05")
    (proposal,) = propose(home)
    return proposal
