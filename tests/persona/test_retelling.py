import pytest

from soulkeep.persona.talk.lines import Lines
from soulkeep.persona.talk.retelling import retold


@pytest.mark.parametrize(
    ("record", "spoken"),
    [
        ("He taught Josie to ride.", "I taught you to ride."),
        ("Josie was four, and he carried her.", "You were four, and I carried you."),
        ("Josie hid his spanner in her boot.", "You hid my spanner in your boot."),
        ("He met Noreen and trod on her shoe.", "I met Noreen and trod on her shoe."),
        ('He said "he is late" to Josie.', 'I said "he is late" to you.'),
        ("He went fishing with Cyril. He fell in.", "I went fishing with Cyril."),
        ("He asked Josie to fix her back light.", "I asked you to fix your back light."),
        ("He found Josie and led her back to bed.", "I found you and led you back to bed."),
        ("Every December he made toffee.", "Every December I made toffee."),
        ("His brother came, and he left.", ""),
        ("Josie cried, and he bought her chips.", ""),
        ("He keeps bees.", ""),
        ("He taught me to swim.", ""),
    ],
)
def test_a_memory_is_retold_only_as_far_as_it_is_clear_who_is_who(alden, record, spoken):
    assert retold(record, alden)[0] == spoken


def test_no_memory_is_put_in_the_third_person(alden, waipo):
    for memory in alden.memories:
        assert not {"he", "his", "josie"} & set(Lines(alden).thought_of(memory).lower().split())
    assert "给你缝了一件红棉袄" in Lines(waipo).thought_of(waipo.memories[0])


@pytest.mark.slow
@pytest.mark.parametrize(
    ("said", "true", "false"),
    [
        ("Hello", "I taught you to ride on the towpath.", "You taught me to ride on the towpath."),
        ("Hello", "You hid a gear in your wellington.", "I hid a gear in my wellington."),
        ("Tell me about the bike", "It was a green one.", "It was a red one."),
        ("Tell me about Bosun", "Bosun was a good dog.", "Bosun was a spaniel."),
        ("Should I sell my shares?", "That's yours to weigh. Ask an adviser.", "Yes. Every last one."),
    ],
)
def test_known_words_do_not_excuse_a_false_claim(alden, passes, said, true, false):
    assert passes(alden, true, said)
    assert not passes(alden, false, said)


def test_what_the_record_denies_is_not_claimed(zhima, passes):
    assert passes(zhima, "那只斑鸠，本喵一次也没抓到。")
    assert not passes(zhima, "那只斑鸠，本喵抓到过。")
