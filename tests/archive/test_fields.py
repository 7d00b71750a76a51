import pytest

from soulkeep import words
from soulkeep.archive.fields import FIELDS, KEY_OF_KIND, KEY_OF_VALUE
from soulkeep.nlp.labels import KINDS, VALUES


def test_all_that_the_encoder_finds_has_a_field():
    assert set(VALUES) - set(KEY_OF_VALUE) == {"", "relation", "person", "pet_name"}  # parts of a name
    assert set(KINDS) - set(KEY_OF_KIND) == {""}


@pytest.mark.parametrize("language", words.LANGUAGES)
def test_every_field_has_a_label(language):
    assert set(FIELDS) <= set(words.entry(language, "fields.labels"))
