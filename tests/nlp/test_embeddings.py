import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from soulkeep.nlp.embeddings import DIMENSIONS, embed


@pytest.mark.parametrize(
    ("text", "near", "far"),
    [
        ("we adopted a puppy", "my new dog", "the invoice is overdue"),
        ("keep it shorter", "too long, be concise", "don't use emoji"),
        ("太啰嗦了，简短一点", "回答简洁些", "别用表情"),
        ("房租又涨了", "the rent went up", "I baked a cake"),
        ("🍕", "pizza", "laptop"),
        ("zxqvbn is down", "restart zxqvbn", "restart plomtk"),
    ],
)
def test_like_meanings_lie_closer(text, near, far):
    vectors = embed([text, near, far])
    assert vectors[0] @ vectors[1] > vectors[0] @ vectors[2] + 0.1


def test_traditional_and_simplified_agree():
    assert np.allclose(*embed(["我喜歡攝影", "我喜欢摄影"]))


@given(st.lists(st.text(), max_size=4))
def test_any_text_gives_a_unit_or_zero_vector(texts):
    vectors = embed(texts)
    assert (vectors.shape, vectors.dtype) == ((len(texts), DIMENSIONS), np.float32)
    assert all(length == 0 or abs(length - 1) < 1e-4 for length in np.linalg.norm(vectors, axis=1))
