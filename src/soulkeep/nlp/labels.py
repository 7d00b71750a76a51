"""The encoder's outputs, in its order. `training/nlp/labels.md` defines each; a change needs retraining."""

VALUES = (
    *(
        "",
        "name",
        "nickname",
        "age",
        "birth_year",
        "birthday",
        "gender",
        "location",
        "hometown",
        "occupation",
    ),
    *(
        "company",
        "education",
        "marital_status",
        "languages",
        "hobbies",
        "diet",
        "food_likes",
        "food_dislikes",
    ),
    *(
        "music",
        "screen",
        "books",
        "likes",
        "dislikes",
        "owns",
        "tools",
        "skills",
        "projects",
        "traits",
        "mbti",
    ),
    *("family", "relation", "person", "pet", "pet_name"),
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

# How a value is put to the verifier.
CLAIM_FRAMES = {
    "en": {
        "name": "My name is {}.",
        "age": "I am {} years old.",
        "birth_year": "I was born in {}.",
        "location": "I live in {}.",
        "moved": "I moved to {}.",
        "hometown": "I am from {}.",
        "occupation": "My occupation is {}.",
        "company": "I work at {}.",
    },
    "zh": {
        "name": "我的名字是{}。",
        "age": "我今年{}岁。",
        "birth_year": "我是{}年出生的。",
        "location": "我住在{}。",
        "moved": "我搬到了{}。",
        "hometown": "我的老家是{}。",
        "occupation": "我的职业是{}。",
        "company": "我在{}工作。",
    },
}

# The same for tastes and belongings, by label.
TASTE_FRAMES = {
    "en": {
        "pet": "I own a pet {}.",
        "hobbies": "One of my hobbies is {}.",
        "food_likes": "I like to eat {}.",
        "food_dislikes": "I dislike the taste of {}.",
        "music": "I enjoy listening to {}.",
        "screen": "I enjoy watching {}.",
        "books": "I enjoy reading {}.",
        "likes": "I am fond of {}.",
        "dislikes": "I dislike {}.",
        "owns": "I own {}.",
        "skills": "I can use {}.",
        "projects": "I am building {}.",
        "education": "I studied {}.",
    },
    "zh": {
        "pet": "我养了{}。",
        "hobbies": "我的爱好是{}。",
        "food_likes": "我爱吃{}。",
        "food_dislikes": "我不爱吃{}。",
        "music": "我喜欢听{}。",
        "screen": "我喜欢看{}。",
        "books": "我喜欢读{}。",
        "likes": "我喜欢{}。",
        "dislikes": "我讨厌{}。",
        "owns": "我有{}。",
        "skills": "我会用{}。",
        "projects": "我在开发{}。",
        "education": "我学过{}。",
    },
}
