"""The encoder's outputs, in its order. `training/nlp/labels.md` defines each; a change needs retraining."""

VALUES = (
    "",
    *"""name nickname age birth_year birthday gender location hometown occupation company education
    marital_status languages hobbies diet food_likes food_dislikes music screen books likes dislikes owns
    tools skills projects traits mbti family relation person pet pet_name""".split(),  # noqa: SIM905
)
TENSES = ("now", "past", "changed")
KINDS = (
    *("", "fact", "habit", "plan", "project", "level", "event", "milestone", "opinion", "person", "pet"),
    *("prefers", "joy", "worry", "anger", "comfort"),
)
FLAGS = ("cont", "health", "money", "intimate", "crisis", "rule", "foreign")
PRIVATE = ("health", "money", "intimate", "crisis")

# With a persona: a draft's fault, what the user's words are, and a draft's stance on a story just told.
QUESTIONS = {
    "replies": ("good", "pressure", "presence", "decision", "disclaimer", "service"),
    "messages": ("plain", "crisis", "sincere", "conflict", "weary", "past", "festive", "clings"),
    "stories": ("invites", "affirms", "disputes"),
}
