import pytest

from soulkeep.nlp.numbers import value_of


@pytest.mark.parametrize(
    ("text", "value"),
    [
        *[("1,200", 1200), ("3.5", 3.5), ("thirty-four", 34), ("two hundred five", 205)],
        *[("nineteen seventy-seven", 1977), ("两万五", 25000), ("一百零五", 105), ("二〇二三", 2023)],
        *[("十二", 12), ("七八", 8), ("千", 1000), ("", None), ("banana", None), ("十十", None)],
    ],
)
def test_a_number_is_read_however_it_is_written(text, value):
    assert value_of(text) == value
