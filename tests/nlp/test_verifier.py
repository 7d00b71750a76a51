import pytest

from soulkeep.nlp.verifier import verify


@pytest.mark.parametrize(
    ("evidence", "claim", "is_borne_out"),
    [
        ("im a vet nurse so my shifts are all over the place", "I work with animals.", True),
        ("My brother is a chef, based in Lyon", "I live in Oslo.", False),
        ("We went to the lake.", "We went to the lake and got lost on the way.", False),
        ("我喜欢钓鱼", "I like fishing.", True),
        ("我住在臺北", "我住在上海。", False),
    ],
)
def test_a_claim_is_checked_by_its_meaning(evidence, claim, is_borne_out):
    [verdict] = verify([(evidence, claim)])
    assert (verdict.entailed > 0.5) == is_borne_out


def test_any_text_gets_chances_that_add_up():
    pairs = [("", ""), ("\ud83d 🙂", "x"), ("word " * 5000, "I said a word.")]
    assert [round(sum(verdict), 3) for verdict in verify(pairs)] == [1, 1, 1]
