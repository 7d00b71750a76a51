"""The fields of a portrait. A key belongs to one dimension, so a key alone names a field."""

from typing import NamedTuple

BIG_FIVE = ("openness", "conscientiousness", "extraversion", "agreeableness", "neuroticism")
EMOTIONS = (
    *("joy", "anger", "sadness", "anxiety", "excitement", "nostalgia"),
    *("pride", "gratitude", "frustration", "curiosity", "peace", "guilt"),
)


class Field(NamedTuple):
    dimension: str
    single: bool  # a second value disagrees with the first


def _fields(dimension: str, *, single: str = "", several: str = "") -> dict[str, Field]:
    return {
        **{key: Field(dimension, True) for key in single.split()},
        **{key: Field(dimension, False) for key in several.split()},
    }


FIELDS: dict[str, Field] = {
    **_fields(
        "identity",
        single="name age birth_year birthday gender location hometown occupation company marital_status",
        several="""nickname education languages hobbies self_description life_motto family pets about_pets
            appearance daily_routine sleep_schedule diet food_preferences food_dislikes music_taste
            movie_taste book_taste travel_preferences pet_preference aesthetic_style spending_style likes
            dislikes favourites owns home goals projects online_personas favorite_apps social_platforms
            digital_habits tech_proficiency health""",
    ),
    **_fields(
        "personality",
        single="mbti decision_style " + " ".join(f"big_five.{trait}" for trait in BIG_FIVE),
        several="""traits values communication_preference strengths weaknesses risk_tolerance
            procrastination_level perfectionism_level planning_style learning_style work_style social_energy
            group_role trust_building conflict_approach stress_response motivation_drivers growth_areas""",
    ),
    **_fields(
        "language_style",
        single="formality_level verbosity emoji_usage.frequency directness logic_vs_emotion detail_level",
        several="""catchphrases filler_words sentence_patterns preferred_words avoided_words
            emoji_usage.favorites punctuation_habits typing_habits greeting_style farewell_style
            agreement_expressions disagreement_expressions thinking_expression question_style humor_style
            response_length_preference dialect_features persuasion_style storytelling_style listening_style
            conflict_style encouragement_style criticism_style examples""",
    ),
    **_fields("knowledge", several="topics stances skills domains expertise_level"),
    **_fields("episodic_memory", several="episodes private_matters"),
    **_fields(
        "emotional_patterns",
        several=" ".join(f"triggers.{emotion}" for emotion in EMOTIONS)
        + """ expression_style emotional_range emotional_awareness empathy_level coping_mechanisms
            comfort_activities celebration_style""",
    ),
    **_fields("relationships", several="people about_people"),
    **_fields("voice", single="pitch speed pauses accent voice_description"),
}
