import json
from datetime import date
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from requirements import missing

from soulkeep.recall import index
from soulkeep.recall.corpus import MOST_SKETCHED
from soulkeep.recall.messages import Filters, search_messages
from soulkeep.recall.texts import rank_texts, search_claims
from soulkeep.store import evidence, progress, search_index


@pytest.fixture
def chat(add, monkeypatch):
    monkeypatch.setenv("SOUL_NOW", "2024-07-17T12:00:00+00:00")
    add(
        ("Nadia", "Where did you end up on holiday?", "2023-08-20T10:00"),
        ("user", "Crete, with the whole family", "2023-08-20T10:01"),
        ("Nadia", "Lucky. We adopted a puppy 🐶", "2023-08-20T10:02"),
        ("user", "I went running by the canal", "2023-08-20T10:03"),
        conversation="summer",
    )
    add(
        ("Nadia", "I went running in the forest", "2024-04-02T09:00"),
        ("user", "The boiler is leaking again", "2024-04-02T09:01"),
        ("Nadia", "Call the landlord", "2024-04-02T09:02"),
        conversation="spring",
    )
    add(
        ("user", "奶奶包饺子特别快", "2024-02-09T18:00"),
        ("妈妈", "我養了一隻小貓", "2024-02-09T18:01"),
        conversation="年",
    )


def found(home, query, *arguments, **options):
    return [hit.message.text for hit in search_messages(home, query, *arguments, **options)]


@pytest.mark.parametrize(
    ("query", "first"),
    [
        ("leaks", "The boiler is leaking again"),
        ("dog", "Lucky. We adopted a puppy 🐶"),
        ("🐶", "Lucky. We adopted a puppy 🐶"),
        ("饺子", "奶奶包饺子特别快"),
        ("餃子", "奶奶包饺子特别快"),
        ("猫", "我養了一隻小貓"),
        ("妈妈的宠物", "我養了一隻小貓"),
        ("where did Nadia run?", "I went running in the forest"),
        ("where did I run?", "I went running by the canal"),
        ("running last spring", "I went running in the forest"),
        ("running in August", "I went running by the canal"),
    ],
)
def test_the_right_message_comes_first(home, chat, query, first):
    assert found(home, query)[0] == first


def test_an_answer_is_found_by_its_question(home, chat):
    assert "Crete, with the whole family" in found(home, "my holiday", 2)


def test_a_date_alone_lists_that_time(home, chat):
    hits = search_messages(home, "what did we say in April 2024?")
    assert {hit.message.conversation for hit in hits if hit.relevant} == {"spring"}


def test_a_speaker_is_known_by_how_they_are_greeted(home, add):
    add(("assistant", "Hi Ola!"), "I play the oboe", ("assistant", "Thanks, Ola. I play the tuba"), "Nice")
    assert found(home, "What does Ola play?")[0] == "I play the oboe"


@pytest.mark.parametrize(
    ("query", "relevant"), [("boiler", True), ("quantum tax returns", False), ("股票", False)]
)
def test_it_says_when_nothing_is_relevant(home, chat, query, relevant):
    assert any(hit.relevant for hit in search_messages(home, query)) == relevant


@pytest.mark.parametrize(
    ("filters", "count"),
    [
        (Filters(speaker="nadia"), 4),
        (Filters(mine=True), 4),
        (Filters(mine=False, since=date(2024, 4, 2)), 2),
        (Filters(until=date(2023, 8, 20)), 4),
        (Filters(chats=[2]), 3),
        (Filters(chats=[]), 0),
        (Filters(source="plain"), 9),
        (Filters(source="whatsapp"), 0),
    ],
)
def test_filters(home, chat, filters, count):
    assert len(found(home, "running", 20, filters)) == count


def test_context_stays_inside_the_conversation(home, chat):
    (hit,) = search_messages(home, "boiler", 1, context=3)
    assert [m.text for m in hit.before + hit.after] == ["I went running in the forest", "Call the landlord"]


def test_a_withheld_message_leaves_no_sign_for_an_agent(home, chat):
    assert search_messages(home, "boiler")[0].relevant
    home.db.execute("UPDATE messages SET withheld = 1 WHERE text LIKE '%boiler%'")
    home.restrict()
    hits = search_messages(home, "boiler", 20, context=2)
    assert not any("boiler" in m.text for hit in hits for m in (*hit.before, hit.message, *hit.after))
    assert not any(hit.relevant for hit in hits)


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    st.text()
    | st.sampled_from(['"', "a*", "AND", "NEAR(a b)", "text:x", "^", "", "\0", "\ud800", "a " * 9999])
)
def test_any_text_is_a_query(home, chat, query):
    assert all(0 <= hit.relevance <= 1 for hit in search_messages(home, query))
    assert all(0 <= match.relevance <= 1 for match in rank_texts(query, [query, ""]))


def test_new_changed_and_deleted_messages_are_followed(home, add):
    first, second = add("the marmot sleeps", "the heron waits")
    assert found(home, "marmot")[0] == "the marmot sleeps"
    add("a walrus arrives", conversation="later")
    home.db.execute("UPDATE messages SET text = '獾 the badger digs' WHERE id = ?", (first,))
    home.db.execute("DELETE FROM messages WHERE id = ?", (second,))
    assert found(home, "badger") == ["獾 the badger digs", "a walrus arrives"]
    assert not any(hit.relevant for hit in search_messages(home, "marmot"))
    progress.restart(home.db)
    assert found(home, "walrus")[0] == "a walrus arrives"
    home.db.execute("INSERT INTO recall_words (recall_words, rank) VALUES ('integrity-check', 1)")


def file_bytes(home):
    home.db.connection.pragma("wal_checkpoint", "truncate")
    home.close()
    return b"".join(path.read_bytes() for path in home.folder.glob("soul.db*"))


def test_deleting_a_chat_leaves_none_of_its_words(home, add):
    add("an ordinary day")
    add("the zyxqwv plan", "饕餮 zyxqwv", conversation="secret")
    index.update(home)
    assert b"zyxqwv" in file_bytes(home)
    home.db.execute("DELETE FROM chats WHERE key = 'secret'")
    assert home.db.value("SELECT count(*) FROM recall_entries") == 1
    left = file_bytes(home)
    assert b"yxqwv" not in left
    assert "饕".encode() not in left


def test_scrubbing_reaches_the_directory_of_a_large_index(home, add):
    add(*(f"qzxsecret{n:05}" for n in range(3000)))
    index.update(home)
    home.db.execute("UPDATE messages SET withheld = 1")
    heads = [
        bytes(term)[1:] for term in home.db.column("SELECT term FROM recall_words_idx") if len(term) == 15
    ]
    assert heads
    home.db.execute("DELETE FROM messages WHERE text = ?", (heads[0].decode(),))
    search_index.scrub(home.db)
    assert heads[0] not in file_bytes(home)


MEMORIES = ["She made plum jam every September", "Her cat slept on the piano", "外婆在河边教我钓鱼"]


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("I miss your jam", 0),
        ("do you remember the kitten?", 1),
        ("还记得钓鱼吗", 2),
        ("our trip to Peru", None),
        ("how are you", None),
    ],
)
def test_any_list_can_be_ranked(query, expected):
    top = rank_texts(query, MEMORIES)[0]
    assert (top.index if top.relevant else None) == expected


def test_an_empty_list_or_query_gives_nothing(home):
    assert rank_texts("jam", []) == rank_texts("", MEMORIES) == search_messages(home, "jam") == []


def test_pending_claims_are_kept_from_agents(home, soul):
    home.db.executemany(
        "INSERT INTO claims (id, subject, dimension, key, value, confidence, status, origin, updated)"
        " VALUES (?, 'owner', 'identity', ?, ?, 0.9, ?, 'entered', '')",
        [
            ("a", "hobbies", "pottery", "active"),
            ("b", "health", "asthma", "pending"),
            ("c", "hobbies", "golf", "rejected"),
        ],
    )
    assert [hit.claim.id for hit in search_claims(home, "asthma")] == ["b", "a"]
    assert [row["id"] for row in soul("recall", "asthma", "--claims", "--for-agent", "--json").json] == ["a"]


def test_a_claim_is_found_by_its_quote_among_very_many(home, add):
    (quote,) = add(("user", "He chewed my slipper, as puppies do"))
    home.db.executemany(
        "INSERT INTO claims (id, subject, dimension, key, value, confidence, status, origin, updated)"
        " VALUES (?, 'owner', 'identity', 'topics', ?, 0.9, 'active', 'entered', '')",
        [("rex", "Rex"), *((f"c{n}", f"invoice {n}") for n in range(MOST_SKETCHED))],
    )
    evidence.add(home.db, "rex", [quote])
    assert search_claims(home, "my puppy")[0].claim.id == "rex"
    home.db.execute("UPDATE messages SET withheld = 1")
    assert not any(hit.relevant for hit in search_claims(home, "my puppy", hide_withheld=True))


@pytest.mark.parametrize(
    ("query", "texts"),
    [
        ("她有什么爱好", ["今天下雨了", "周末总去钓鱼", "快递到了"]),
        ("他怎么锻炼身体", ["今天下雨了", "每天练太极", "快递到了"]),
        ("which instrument?", ["It rained all day", "I practise the ukulele", "The parcel came"]),
    ],
)
def test_a_kind_of_thing_finds_the_thing(query, texts):
    top = rank_texts(query, texts)[0]
    assert (top.index, top.relevant) == (1, True)


def test_the_command_answers_each_line(soul, chat):
    lines = soul("recall", "-", "-k", "1", "--json", stdin='boiler\n\n"*\n饺子\n').out.splitlines()
    texts = [[hit["text"] for hit in json.loads(line)] for line in lines]
    assert texts == [["The boiler is leaking again"], [], [], ["奶奶包饺子特别快"]]


def test_the_command_takes_dates_in_words(soul, chat):
    assert "canal" not in (out := soul("recall", "running", "--since", "last spring").out)
    assert "forest" in out


@pytest.mark.parametrize(
    ("flags", "named"),
    [
        (["--since", "whenever"], "--since"),
        (["--until", "2023-02-31"], "--until"),
        (["--since", "2024", "--until", "2023-05"], "2023-05-31"),
        (["--speaker", "Nadya"], "Nadia"),
        (["--source", "fax"], "plain"),
        (["--claims", "--mine"], "--mine"),
    ],
)
def test_a_bad_filter_is_explained(soul, chat, flags, named):
    assert named in soul("recall", "running", *flags, expect=2).err


def test_reranking_without_a_model_says_how_to_get_one(soul, chat):
    assert "rerank_model" in soul("recall", "running", "--rerank", expect=1).err


@pytest.mark.slow
def test_a_real_cross_encoder_favours_the_answer(home, add):
    folder = Path(__file__).parents[2] / ".tools" / "reranker"
    if not (folder / "model.onnx").exists():
        missing("the cross-encoder of .ci/reranker.sh")
    add("How many people? Berlin is where live music is.", conversation="a")
    add("Berlin has a population of 3.7 million.", conversation="b")
    home.config.set("rerank_model", str(folder))

    def lead_of_the_answer(rerank):
        hits = search_messages(home, "how many people live in Berlin?", 2, rerank=rerank)
        return sum(hit.score if "million" in hit.message.text else -hit.score for hit in hits)

    assert lead_of_the_answer(True) > lead_of_the_answer(False) + 0.5


def test_a_turn_is_not_relevant_for_standing_beside_one_that_is(home, add):
    add(
        "remind me to buy stamps",
        ("assistant", "Noted."),
        "what surface suits the playground?",
        ("assistant", "Rubber mulch, as it drains well."),
        "my sister lands on Friday",
        ("assistant", "Enjoy the visit."),
    )
    assert {hit.message.text for hit in search_messages(home, "playground") if hit.relevant} == {
        "what surface suits the playground?",
        "Rubber mulch, as it drains well.",
    }
