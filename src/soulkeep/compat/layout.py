"""Where soul-archive keeps each field. In a list of names, `[]` marks a list and `{}` a mapping."""

from pathlib import Path
from typing import Literal, NamedTuple

from soulkeep import config
from soulkeep.archive.fields import BIG_FIVE, EMOTIONS

PROFILE = "profile.json"
CONFIG = "config.json"
VERIFY = ".encryption_verify"
CHANGELOG = "soul_changelog.jsonl"
IDENTITY = "identity/basic_info.json"
TOPICS = "memory/semantic/topics.json"
PEOPLE = "relationships/people.json"
EPISODES = "memory/episodic"
VOICE = "voice/voice_profile.json"
RECORDINGS = "voice/samples"
AGENT_PATTERNS = "agent/patterns.json"
AGENT_REFLECTIONS = "agent/reflections.jsonl"
AGENT_CORRECTIONS = "agent/corrections.jsonl"
AGENT_EPISODES = "agent/episodes"
LIBRARY_FIELDS = "forge.pattern_library_fields"  # the setting that keeps the rest of patterns.json

_SETTING_PREFIXES = (
    *("privacy_level", "auto_extract", "auto_reflect", "sensitive_topics_filter", "require_confirmation_for"),
    *("data_retention_days", "extract_dimensions.", "agent_self_improvement."),
)


class Slot(NamedTuple):
    path: tuple[str, ...]  # within the file
    key: str  # ours
    shape: Literal["one", "list", "mapping"]


def _slots(names: str, **renamed: str) -> list[Slot]:
    found = []
    for name in names.split():
        bare = name.rstrip("[]{}")
        shape: Literal["one", "list", "mapping"] = (
            "list" if "[" in name else "mapping" if "{" in name else "one"
        )
        found.append(Slot(tuple(bare.split(".")), renamed.get(bare, bare), shape))
    return found


SLOTS: dict[str, list[Slot]] = {
    IDENTITY: _slots(
        """name nickname age birth_year gender location hometown occupation company education languages[]
        hobbies[] self_description life_motto daily_routine sleep_schedule food_preferences[] food_dislikes[]
        music_taste[] movie_taste[] book_taste[] travel_preferences pet_preference aesthetic_style
        spending_style online_personas[] favorite_apps[] social_platforms[] digital_habits tech_proficiency"""
    ),
    "identity/personality.json": _slots(
        f"""mbti {" ".join(f"big_five.{trait}" for trait in BIG_FIVE)} traits[] values[] decision_style
        communication_preference strengths[] weaknesses[] risk_tolerance procrastination_level
        perfectionism_level planning_style learning_style work_style social_energy group_role trust_building
        conflict_approach stress_response motivation_drivers[] growth_areas[]"""
    ),
    "style/language.json": _slots(
        """catchphrases[] sentence_patterns[] preferred_words[] avoided_words[] emoji_usage.frequency
        emoji_usage.favorites[] punctuation_habits{} formality_level verbosity humor_style
        response_length_preference thinking_expression examples[] dialect_features[] filler_words[]
        persuasion_style storytelling_style question_style agreement_expressions[] disagreement_expressions[]
        greeting_style farewell_style typing_habits"""
    ),
    "style/communication.json": _slots(
        """directness logic_vs_emotion detail_level listening_style conflict_style encouragement_style
        criticism_style"""
    ),
    TOPICS: _slots("topics[]"),
    "memory/semantic/knowledge.json": _slots("domains[] skills[] expertise_level{}"),
    "memory/emotional/patterns.json": _slots(
        f"""{" ".join(f"triggers.{emotion}[]" for emotion in EMOTIONS)} expression_style emotional_range
        emotional_awareness empathy_level coping_mechanisms[] comfort_activities[] celebration_style"""
    ),
    PEOPLE: _slots("people[]"),
    VOICE: _slots("description pitch speed accent", description="voice_description"),
}

# Every data file of an archive.
PATTERNS = (
    *SLOTS,
    *(PROFILE, CHANGELOG, AGENT_PATTERNS, AGENT_REFLECTIONS, AGENT_CORRECTIONS),
    *(f"{EPISODES}/*.jsonl", f"{AGENT_EPISODES}/*.jsonl", f"{RECORDINGS}/*", "reports/*.html"),
)

# Only these are adopted, so that a folder from elsewhere cannot name a program or an address.
SETTINGS = [name for name in config.SETTINGS if name.startswith(_SETTING_PREFIXES)]


def is_archive(folder: Path) -> bool:
    return (folder / IDENTITY).is_file() or ((folder / PROFILE).is_file() and (folder / VERIFY).is_file())


def is_never_sealed(name: str) -> bool:
    return name in (PROFILE, CONFIG) or name.startswith("voice/")
