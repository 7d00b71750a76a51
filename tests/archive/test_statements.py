"""Model-labelled statements and traps. These are tuned on; the benchmark's cases are not."""

import pytest

from soulkeep.archive import statements
from soulkeep.archive.fields import FIELDS
from soulkeep.archive.sentences import annotate, sentences_in

STATED = """
ive lived in Leeds for twelve years and never been to york | location=Leeds
我在宁德时代工作 | company=宁德时代
我经营一家民宿 | occupation=经营一家民宿
我最爱的电影是《霸王别姬》 | movie_taste=霸王别姬
im a vet nurse so my shifts are all over the place | occupation=vet nurse
We moved to Tampere in the spring and I still can't find decent bread | location=Tampere
Call me Ines, nobody uses my full name | nickname=Ines
As a high school chemistry teacher I need this without calculus | occupation=high school chemistry teacher
Been writing Go for about six years, skip the basics | skills=Go
can't stand coriander, leave it out | food_dislikes=coriander
turned 41 last week and my knees know it | age=41
Bouldering is pretty much my only hobby these days | hobbies=Bouldering
I use Neovim and I'm not switching | favorite_apps=Neovim
Originally from Cork, based in Utrecht now | hometown=Cork; location=Utrecht
I'm 34 and live in leeds | age=34; location=leeds
Hi, I'm Priya, a data analyst at Zalando | name=Priya; occupation=data analyst; company=Zalando
my name's tomasz btw | name=tomasz
Backend dev here, what's a good CSS course? | occupation=Backend dev
I work nights at a care home so mornings are out | company=care home
I’m a freelance illustrator based in Porto | occupation=freelance illustrator; location=Porto
I speak Polish, English and a bit of German | languages=Polish; languages=English; languages=German
I've got two kids and a greyhound | family=two kids; pets=greyhound
I'm vegetarian, so no fish sauce | diet=vegetarian
I love hiking, pottery and chess | hobbies=hiking; hobbies=pottery; hobbies=chess
my favourite band is Radiohead | music_taste=Radiohead
I grew up in a village outside Graz | hometown=Graz
I usually get up at 5:30 | sleep_schedule=get up at 5:30
Sorry if this is dumb, I'm a carpenter, not a coder | occupation=carpenter
Remember that I live in Nairobi | location=Nairobi
I have a PhD in linguistics | education=PhD in linguistics
born in 1987, if that matters | birth_year=1987
I can juggle five balls | self_description=I can juggle five balls
I play the cello | hobbies=cello
I don't eat pork | food_dislikes=pork
I'm an INTJ | mbti=INTJ
What should I cook, given that I'm vegan? | diet=vegan
I work in insurance | occupation=insurance
Public speaking makes me nervous | triggers.anxiety=Public speaking
Baking always calms me down | comfort_activities=Baking
My sister Ana is visiting | people=Ana (sister)
I've been a paramedic for nine years | occupation=paramedic
I run a small bakery in Ghent | occupation=run a small bakery; location=Ghent
Finally picked up the banjo again after work | hobbies=banjo
Huge fan of Studio Ghibli | movie_taste=Studio Ghibli
我在成都做产品经理，帮我看看这份周报 | location=成都; occupation=产品经理
叫我阿哲就行 | nickname=阿哲
平时周末喜欢去钓鱼 | hobbies=钓鱼
我老家是潮州的 | hometown=潮州
本人是一名儿科护士，今年三十二岁 | occupation=儿科护士; age=三十二
我在腾讯当程序员，养了只橘猫 | company=腾讯; occupation=程序员; pets=橘猫
我不吃香菜，最爱火锅 | food_dislikes=香菜; food_preferences=火锅
去年搬到杭州了，还不太习惯 | location=杭州
我是四川人，无辣不欢 | hometown=四川; food_preferences=辣
我住在臺北，是個護理師 | location=臺北; occupation=護理師
写了五年 Python，基础的不用讲 | skills=Python
我叫林晓雯 | name=林晓雯
我是做跨境电商的 | occupation=跨境电商
作为一个高中物理老师，我想要个简单的解释 | occupation=高中物理老师
"""

TRAPS = """
If I lived in Tokyo, what would rent cost me?
I'm not a doctor, so keep it simple
My landlord is a retired pilot
I'm getting a 502 from the proxy
I'm in the src folder now
I live in fear of that migration
Suppose I'm a nurse. I live in Leeds. What would I earn?
I like the second option
I love it, thanks
I'm a bit lost
I'm a total idiot, the file was there all along
I'm 100% sure
I'm 20 minutes away
I moved to Postgres last year
Call me crazy but this works
call me when it's done
Do I live in Paris?
He thinks I'm a lawyer
I wish I was a pilot
I'm in Berlin for a conference
My brother is a chef, based in Lyon
Write a story that starts: I am a farmer and I live in Kansas
how do you say I am a teacher in French
I'd like to book a table
I work for hours without a break
I have a question
I feel like I'm a detective today
I'm Done
I'm from the future, obviously, just kidding
The server is based in Frankfurt
I hate this function
As a developer, I want to filter by date so that I can find orders
As a doctor, what would you advise?
I'm basically a full-time chauffeur for my kids
I'm the architect of my own misery
Make my LinkedIn say I'm a senior engineer
You're the interviewer. I'm a product manager.
I love Mondays, said nobody ever
I like the blue one
I'm married to the idea
I'm allergic to meetings
I use Python 3.12 in this project
As a user, I want to reset my password
假如我是医生，这种情况该怎么处理？
我是说第二个函数
我朋友是律师，住在上海
我喜欢这个方案
我不是程序员
你觉得我是老师吗
我叫了个外卖
我在北京出差
我妈喜欢跳广场舞
我在做测试
我儿子今年十二岁
"""


def rows(text):
    return [line for line in text.splitlines() if line]


def statements_in(text):
    [found] = sentences_in([text])
    annotate(filter(statements.may_state, found))
    return statements.statements_in(found)


def test_stated_facts_are_found():
    wanted = [
        (text, fact)
        for text, _, facts in (r.partition(" | ") for r in rows(STATED))
        for fact in facts.split("; ")
    ]
    missed = [
        (text, fact)
        for text, fact in wanted
        if not any(
            fact.partition("=")[2] in found.value if found.is_whole else fact == f"{found.key}={found.value}"
            for found in statements_in(text)
        )
    ]
    assert len(missed) <= 0.1 * len(wanted), missed


@pytest.mark.parametrize("text", rows(TRAPS))
def test_traps_give_no_name_age_home_or_job(text):
    assert [found for found in statements_in(text) if FIELDS[found.key].single] == []


def test_few_traps_are_kept_as_sentences():
    kept = [
        text for text in rows(TRAPS) for s in statements_in(text) if s.is_whole and s.key != "about_people"
    ]
    assert len(kept) <= 0.12 * len(rows(TRAPS)), kept


@pytest.mark.parametrize(
    ("text", "tense"),
    [
        ("I used to live in Oslo", "past"),
        ("I moved to Oslo", "changed"),
        ("I live in Oslo", "now"),
        ("我以前住在南京", "past"),
    ],
)
def test_tense(text, tense):
    assert [found.tense for found in statements_in(text) if found.key == "location"] == [tense]


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("我在宁德时代工作，通勤太远想申请宿舍", [("company", "宁德时代")]),
        ("I love sci-fi novels", [("book_taste", "sci-fi novels")]),
        ("刚过完二十四岁生日，有点迷茫", []),
    ],
)
def test_a_value_is_never_part_of_a_word(text, values):
    assert [(found.key, found.value) for found in statements_in(text) if not found.is_whole] == values


def test_a_sentence_is_kept_without_its_lead_in_or_question():
    [found] = statements_in("Haha yeah, I want to open my own bakery one day, what about you?")
    assert found.value == "I want to open my own bakery one day"


def test_a_sentence_that_needs_the_chat_round_it_is_not_kept():
    assert statements_in("Definitely! He loves all types of food.") == []
