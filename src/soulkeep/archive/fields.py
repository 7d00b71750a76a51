"""The fields of a portrait. A key belongs to one dimension, so a key alone names a field."""

from enum import Flag, auto
from typing import NamedTuple

BIG_FIVE = ("openness", "conscientiousness", "extraversion", "agreeableness", "neuroticism")
EMOTIONS = (
    *("joy", "anger", "sadness", "anxiety", "excitement", "nostalgia"),
    *("pride", "gratitude", "frustration", "curiosity", "peace", "guilt"),
)


class Is(Flag):
    PLAIN = 0
    SINGLE = auto()  # a second value disagrees with the first
    HEADLINE = auto()  # waits in the inbox unless the verifier bears it out
    NESTS = auto()  # a shorter value can be the same fact: "teacher" and "chemistry teacher"
    NAMED = auto()  # a bare name is the same fact as "Mocha (cat)"
    COUNTED = auto()  # "dog", "dogs" and "two dogs" are one fact
    LITERAL = auto()  # a quote backs it only if it holds the value itself
    HARMLESS = auto()  # tells nothing of a disclosure that it is said in
    IMPERSONAL = auto()  # may hold a medical or financial word and disclose nothing


class Field(NamedTuple):
    dimension: str
    traits: Is = Is.PLAIN
    value: str = ""  # the encoder's label for its values
    kinds: str = ""  # the encoder's kinds of sentence that it keeps whole
    frames: tuple[str, str] | None = None  # how a value is put to the verifier, in English and Chinese

    @property
    def single(self) -> bool:
        return Is.SINGLE in self.traits


def _plain(dimension: str, keys: str, traits: Is = Is.PLAIN) -> dict[str, Field]:
    return dict.fromkeys(keys.split(), Field(dimension, traits))


FIELDS: dict[str, Field] = {
    "name": Field(
        "identity",
        Is.SINGLE | Is.NESTS | Is.HARMLESS | Is.IMPERSONAL | Is.LITERAL | Is.HEADLINE,
        value="name",
        frames=("My name is {}.", "我的名字是{}。"),
    ),
    "age": Field(
        "identity",
        Is.SINGLE | Is.HARMLESS | Is.HEADLINE,
        value="age",
        frames=("I am {} years old.", "我今年{}岁。"),
    ),
    "birth_year": Field(
        "identity",
        Is.SINGLE | Is.HARMLESS | Is.HEADLINE,
        value="birth_year",
        frames=("I was born in {}.", "我是{}年出生的。"),
    ),
    "birthday": Field("identity", Is.SINGLE, value="birthday"),
    "gender": Field("identity", Is.SINGLE | Is.HARMLESS, value="gender"),
    "location": Field(
        "identity",
        Is.SINGLE | Is.NESTS | Is.HARMLESS | Is.IMPERSONAL | Is.LITERAL | Is.HEADLINE,
        value="location",
        frames=("I live in {}.", "我住在{}。"),
    ),
    "hometown": Field(
        "identity",
        Is.SINGLE | Is.NESTS | Is.HARMLESS | Is.LITERAL | Is.HEADLINE,
        value="hometown",
        frames=("I am from {}.", "我的老家是{}。"),
    ),
    "occupation": Field(
        "identity",
        Is.SINGLE | Is.NESTS | Is.HARMLESS | Is.IMPERSONAL | Is.HEADLINE,
        value="occupation",
        frames=("My occupation is {}.", "我的职业是{}。"),
    ),
    "company": Field(
        "identity",
        Is.SINGLE | Is.NESTS | Is.IMPERSONAL | Is.LITERAL | Is.HEADLINE,
        value="company",
        frames=("I work at {}.", "我在{}工作。"),
    ),
    "marital_status": Field("identity", Is.SINGLE, value="marital_status"),
    "nickname": Field("identity", Is.LITERAL, value="nickname"),
    "education": Field("identity", Is.IMPERSONAL, value="education", frames=("I studied {}.", "我学过{}。")),
    "languages": Field("identity", value="languages"),
    "hobbies": Field("identity", value="hobbies", frames=("One of my hobbies is {}.", "我的爱好是{}。")),
    "self_description": Field("identity", kinds="fact"),
    "life_motto": Field("identity", Is.LITERAL),
    "family": Field("identity", Is.COUNTED | Is.HARMLESS, value="family"),
    "pets": Field(
        "identity", Is.NAMED | Is.COUNTED | Is.HARMLESS, value="pet", frames=("I own a pet {}.", "我养了{}。")
    ),
    "about_pets": Field("identity", kinds="pet"),
    **_plain("identity", "appearance"),
    "daily_routine": Field("identity", kinds="habit"),
    **_plain("identity", "sleep_schedule"),
    "diet": Field("identity", value="diet"),
    "food_preferences": Field(
        "identity", Is.COUNTED, value="food_likes", frames=("I like to eat {}.", "我爱吃{}。")
    ),
    "food_dislikes": Field(
        "identity", value="food_dislikes", frames=("I dislike the taste of {}.", "我不爱吃{}。")
    ),
    "music_taste": Field(
        "identity", Is.COUNTED, value="music", frames=("I enjoy listening to {}.", "我喜欢听{}。")
    ),
    "movie_taste": Field(
        "identity", Is.COUNTED, value="screen", frames=("I enjoy watching {}.", "我喜欢看{}。")
    ),
    "book_taste": Field(
        "identity", Is.COUNTED, value="books", frames=("I enjoy reading {}.", "我喜欢读{}。")
    ),
    **_plain("identity", """travel_preferences pet_preference aesthetic_style spending_style"""),
    "likes": Field("identity", Is.COUNTED, value="likes", frames=("I am fond of {}.", "我喜欢{}。")),
    "dislikes": Field("identity", value="dislikes", frames=("I dislike {}.", "我讨厌{}。")),
    **_plain("identity", "favourites"),
    "owns": Field("identity", Is.COUNTED, value="owns", frames=("I own {}.", "我有{}。")),
    **_plain("identity", "home"),
    "goals": Field("identity", kinds="plan"),
    "projects": Field(
        "identity", value="projects", kinds="project", frames=("I am building {}.", "我在开发{}。")
    ),
    **_plain("identity", "online_personas"),
    "favorite_apps": Field("identity", value="tools", frames=("I regularly use {}.", "我平时用{}。")),
    **_plain("identity", "social_platforms digital_habits tech_proficiency health"),
    "mbti": Field("personality", Is.SINGLE | Is.LITERAL, value="mbti"),
    **_plain(
        "personality",
        """decision_style big_five.openness big_five.conscientiousness big_five.extraversion
        big_five.agreeableness big_five.neuroticism""",
        Is.SINGLE,
    ),
    "traits": Field("personality", value="traits"),
    **_plain("personality", "values"),
    "communication_preference": Field("personality", kinds="prefers"),
    **_plain(
        "personality",
        """strengths weaknesses risk_tolerance procrastination_level perfectionism_level planning_style
        learning_style work_style social_energy group_role trust_building conflict_approach
        stress_response motivation_drivers growth_areas""",
    ),
    **_plain(
        "language_style",
        """formality_level verbosity emoji_usage.frequency directness logic_vs_emotion detail_level""",
        Is.SINGLE,
    ),
    "catchphrases": Field("language_style", Is.LITERAL),
    "filler_words": Field("language_style", Is.LITERAL),
    **_plain("language_style", "sentence_patterns"),
    "preferred_words": Field("language_style", Is.LITERAL),
    **_plain(
        "language_style",
        """avoided_words emoji_usage.favorites punctuation_habits typing_habits greeting_style
        farewell_style agreement_expressions disagreement_expressions thinking_expression question_style
        humor_style response_length_preference dialect_features persuasion_style storytelling_style
        listening_style conflict_style encouragement_style criticism_style examples""",
    ),
    "topics": Field("knowledge", Is.IMPERSONAL),
    "stances": Field("knowledge", kinds="opinion"),
    "skills": Field("knowledge", Is.IMPERSONAL, value="skills", frames=("I can use {}.", "我会用{}。")),
    "domains": Field("knowledge", Is.IMPERSONAL),
    "expertise_level": Field("knowledge", kinds="level"),
    "episodes": Field("episodic_memory", kinds="event milestone"),
    **_plain("episodic_memory", "private_matters"),
    "triggers.joy": Field("emotional_patterns", kinds="joy"),
    "triggers.anger": Field("emotional_patterns", kinds="anger"),
    **_plain("emotional_patterns", "triggers.sadness"),
    "triggers.anxiety": Field("emotional_patterns", kinds="worry"),
    **_plain(
        "emotional_patterns",
        """triggers.excitement triggers.nostalgia triggers.pride triggers.gratitude triggers.frustration
        triggers.curiosity triggers.peace triggers.guilt expression_style emotional_range
        emotional_awareness empathy_level coping_mechanisms""",
    ),
    "comfort_activities": Field("emotional_patterns", kinds="comfort"),
    **_plain("emotional_patterns", "celebration_style"),
    "people": Field("relationships", Is.NAMED),
    "about_people": Field("relationships", kinds="person"),
    **_plain("voice", "pitch speed pauses accent voice_description", Is.SINGLE),
}
KEY_OF_VALUE = {field.value: key for key, field in FIELDS.items() if field.value}
KEY_OF_KIND = {kind: key for key, field in FIELDS.items() for kind in field.kinds.split()}


def has_trait(key: str, trait: Is) -> bool:
    """False for a key that is no field."""
    return key in FIELDS and trait in FIELDS[key].traits
