"""Who the owner is, and when things were said, belong to each chat and can be corrected."""

import pytest

OPEN = [("03/04/24, 10:00", "Al", "I live in Lyon"), ("03/04/24, 10:01", "Bo", "I live in Cork")]


def chat(*speakers, day="14/03/2024", hour=10):
    return [(f"{day}, {hour:02}:{10 + turn}", who, f"{who} says {turn}") for turn, who in enumerate(speakers)]


@pytest.fixture
def listed(run):
    return lambda field: [message[field] for message in run("messages", "--json").json]


@pytest.fixture
def source(run):
    return lambda: run("sources", "--json").json[-1]


def test_naming_the_owner_that_a_file_marks_changes_nothing(run, tmp_path, listed):
    (file := tmp_path / "chat.jsonl").write_text(
        '{"speaker": "Bo", "text": "hello"}\n{"speaker": "user", "text": "hello Bo"}\n'
    )
    run("learn", file, "--me", "user")
    assert listed("mine") == [False, True]


def test_the_owner_is_kept_by_chat(run, whatsapp, listed):
    run("learn", first := whatsapp("a.txt", *chat("Sam", "Alex")), "--me", "Sam")
    run("learn", whatsapp("b.txt", *chat("Alex", "Bo", day="15/03/2024")), "--me", "Alex")
    first.write_text(first.read_text() + "14/03/2024, 11:00 - Alex: more\n")
    run("learn", first)
    assert listed("mine") == [True, False, False, True, False]


def test_a_known_name_is_taken_only_if_nobody_resembles_it(run, whatsapp, listed):
    run("learn", whatsapp("a.txt", *chat("Alex", "Bo")), "--me", "Alex")
    assert "Took Alex" in run("learn", whatsapp("b.txt", *chat("Cy", "Alex", day="15/03/2024"))).err
    for rival in ("Alex R", "Alexandra"):
        assert "--me" in run("learn", whatsapp("c.txt", *chat(rival, "Alex", day="16/03/2024")), expect=1).err
    assert listed("mine") == [True, False, False, True]


@pytest.mark.parametrize("by_learning", [False, True])
def test_a_wrong_owner_and_date_order_are_corrected(run, whatsapp, listed, source, by_learning):
    file = whatsapp("a.txt", *OPEN, ("04/04/24, 09:00", "Al", "same either way"))
    run("learn", file, "--me", "Al", "--date-order", "dmy")
    run(
        *(["learn", file] if by_learning else ["sources", "set", source()["id"]]),
        "--me",
        "Bo",
        "--date-order",
        "mdy",
    )
    file.write_text(file.read_text() + "05/04/24, 09:00 - Bo: later\n")
    assert run("learn", file, "--json").json["new"] == 1
    assert [time[:10] for time in listed("time")] == ["2024-03-04", "2024-03-04", "2024-04-04", "2024-05-04"]
    assert listed("mine") == [False, True, False, True]
    assert [fact["value"] for fact in run("facts", "--all", "--json").json] == ["Cork"]
    assert "Al, Bo" in run("sources", "set", source()["id"], "--me", "Cy", expect=1).err


def test_a_date_order_is_not_used_for_another_chat(run, whatsapp):
    run("learn", whatsapp("a.txt", *OPEN), "--me", "Al", "--date-order", "dmy")
    assert "--date-order" in run("learn", whatsapp("a.txt", *chat("Al", "Cy", day="05/06/24")), expect=1).err


def test_a_later_export_that_shows_the_order_corrects_it(run, whatsapp, listed, source):
    run("learn", whatsapp("a.txt", *OPEN), "--me", "Al", "--date-order", "dmy")
    run("learn", whatsapp("b.txt", *OPEN, ("03/25/24, 10:00", "Al", "later")))
    assert [time[:10] for time in listed("time")] == ["2024-03-04", "2024-03-04", "2024-03-25"]
    run("sources", "set", source()["id"], "--date-order", "dmy", expect=1)


def test_one_chat_from_three_time_zones_is_stored_once(run, whatsapp, listed):
    speakers = ["Al", "Bo"] * 4
    for count, hour, ios in ((5, 10, True), (6, 18, False), (8, 2, False), (8, 2, True)):
        run("learn", whatsapp(f"{hour}{ios}.txt", *chat(*speakers[:count], hour=hour), ios=ios), "--me", "Al")
    assert listed("text") == [text for _, _, text in chat(*speakers)]
    assert len(run("sources", "--json").json) == 1


def test_an_import_is_undone_and_can_be_learned_again(run, whatsapp, listed, source):
    run("learn", file := whatsapp("a.txt", *OPEN), "--me", "Al", "--date-order", "dmy")
    run("sources", "remove", source()["id"])
    assert listed("text") == run("facts", "--all", "--json").json == []
    assert "--me" in run("learn", file, "--date-order", "dmy", expect=1).err
    assert run("learn", file, "--me", "Bo", "--date-order", "dmy", "--json").json["new"] == 2


def test_an_agent_is_told_that_the_chats_are_private(run, whatsapp):
    run("learn", whatsapp("a.txt", *chat("Al", "Bo")), "--me", "Al")
    assert "private" in run("recall", "says", "--for-agent").out
