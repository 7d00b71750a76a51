from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from soulkeep.nlp.dates import date_range, find_dates

WEDNESDAY = date(2024, 7, 17)

CASES = """
last spring|2024-03-01|2024-05-31
last summer|2023-06-01|2023-08-31
this summer|2024-06-01|2024-08-31
last winter|2023-12-01|2024-02-29
two summers ago|2022-06-01|2022-08-31
the summer of 2019|2019-06-01|2019-08-31
in May 2023|2023-05-01|2023-05-31
back in October|2023-10-01|2023-10-31
March last year|2023-03-01|2023-03-31
on 8 May, 2023|2023-05-08|2023-05-08
May 8th, 2023|2023-05-08|2023-05-08
on the 3rd of June|2024-06-03|2024-06-03
2022-11-05|2022-11-05|2022-11-05
the last week of August 2023|2023-08-25|2023-08-31
last Tuesday|2024-07-16|2024-07-16
Tuesday last week|2024-07-09|2024-07-09
next Monday|2024-07-22|2024-07-22
last night|2024-07-16|2024-07-16
the day before yesterday|2024-07-15|2024-07-15
last week|2024-07-08|2024-07-14
last weekend|2024-07-13|2024-07-14
the week before last|2024-07-01|2024-07-07
last month|2024-06-01|2024-06-30
three years ago|2021-01-01|2021-12-31
a few days ago|2024-07-12|2024-07-15
in two weeks|2024-07-29|2024-08-04
the past 3 months|2024-04-17|2024-07-17
I moved in 2019.|2019-01-01|2019-12-31
last Christmas|2023-12-25|2023-12-25
Thanksgiving 2023|2023-11-23|2023-11-23
between August 11 and August 15 2021|2021-08-11|2021-08-15
去年夏天|2023-06-01|2023-08-31
上周二|2024-07-09|2024-07-09
上週二|2024-07-09|2024-07-09
这周五|2024-07-19|2024-07-19
上上个星期|2024-07-01|2024-07-07
上个月15号|2024-06-15|2024-06-15
上个月底|2024-06-21|2024-06-30
前天|2024-07-15|2024-07-15
三年前|2021-01-01|2021-12-31
半年前|2024-01-01|2024-01-31
二十三天前|2024-06-24|2024-06-24
2023年5月8日|2023-05-08|2023-05-08
二〇二一年十二月|2021-12-01|2021-12-31
去年十一月|2023-11-01|2023-11-30
去年下半年|2023-07-01|2023-12-31
去年中秋|2023-09-29|2023-09-29
今年除夕|2024-02-09|2024-02-09
最近两周|2024-07-03|2024-07-17
2023年3月到5月|2023-03-01|2023-05-31
"""


@pytest.mark.parametrize(("text", "start", "end"), [line.split("|") for line in CASES.strip().splitlines()])
def test_an_expression_gives_its_days(text, start, end):
    found = date_range(text, WEDNESDAY)
    assert (found.start.isoformat(), found.end.isoformat()) == (start, end)


@pytest.mark.parametrize(
    "text",
    [
        "this may help",
        "step 2 may fail",
        "we march on",
        "in the Spring Boot app",
        "in 2000 lines of code",
        "listen on port 2020",
        "31 February 2023",
        "the last day of the trial",
        "每周一次",
        "给我买月饼",
        "过去年轻的时候",
    ],
)
def test_lookalikes_are_not_dates(text):
    assert find_dates(text, WEDNESDAY) == []


def test_a_bare_day_can_be_read_forwards():
    assert date_range("on Monday", WEDNESDAY).start == date(2024, 7, 15)
    assert date_range("on Monday", WEDNESDAY, ahead=True).start == date(2024, 7, 22)


def test_the_phrase_and_its_side_are_given():
    first, second = find_dates("Since last Spring, and 去年以前", WEDNESDAY)
    assert (first.phrase, first.side, second.phrase, second.side) == (
        "last Spring",
        "after",
        "去年",
        "before",
    )


PIECES = (
    "last|this|in|999|0|31|29|Feb|May|summers|years|ago|Monday|to|end of|2024|"
    "去年|十|几|个|月|日|前|后|到|春节|İ"
)


@given(
    st.lists(st.sampled_from([*PIECES.split("|"), " "]), max_size=9), st.sampled_from(["", " "]), st.dates()
)
def test_any_text_gives_ordered_ranges(pieces, glue, reference):
    text = glue.join(pieces)
    for found in find_dates(text, reference):
        assert found.start <= found.end
        assert text[slice(*found.span)] == found.phrase
