"""The prompt for one turn, within a budget of tokens."""

from collections.abc import Sequence

from soulkeep import words
from soulkeep.language.printable import one_line
from soulkeep.language.secrets import mask_secrets
from soulkeep.model import ChatMessage
from soulkeep.persona.memory.chat import CHAT
from soulkeep.persona.profile import Recollection
from soulkeep.persona.talk.lines import Lines
from soulkeep.persona.talk.setting import EXAMPLES, Setting
from soulkeep.persona.talk.voices import names_of
from soulkeep.recall.texts import rank_texts

_CORRECTIONS_SHOWN = 8
_CHAT_SHARE = 0.65
_BEFORE_CONTEXT, _WITH_CONTEXT = 10, 3


def tokens_in(text: str) -> int:
    """A cautious estimate, as every model counts differently: a Chinese character, or 3.5 letters."""
    wide = sum(not char.isascii() for char in text)
    return wide + int((len(text) - wide) / 3.5) + 1


def cut(text: str, tokens: int) -> str:
    while tokens_in(text) > max(tokens, 1):
        text = text[: len(text) * 9 // 10]
    return text


class _Budget:
    def __init__(self, tokens: int) -> None:
        self.left = tokens

    def take(self, lines: Sequence[str], share: float) -> list[str]:
        """As many lines as fit in that share of what is left. A first line that is too long is cut."""
        room, taken = int(self.left * share), list[str]()
        for line in filter(str.strip, lines):
            if tokens_in(line) + 1 > room:
                if taken or room < 20:
                    break
                line = cut(line, room - 1)
            taken.append(line)
            room -= tokens_in(line) + 1
            self.left -= tokens_in(line) + 1
        return taken


def build_prompt(setting: Setting, tokens: int, task: str = "") -> list[ChatMessage]:
    """The rules and the user's words are always whole; the rest is given room in order of need.

    Only a fifth of the budget goes on the user's words, so a longer message makes a longer prompt.
    """
    persona, language = setting.persona, setting.language
    text = words.entry(language, "persona_lines.prompt")
    head = text["clone"] if persona.is_clone else text["relic"].format(name=persona.name)
    said = setting.said or "…"
    titles = (
        "identity",
        "personality",
        "rules",
        "examples",
        "replies",
        "memories",
        "chat",
        "heard",
        "corrections",
        "turn",
        "limits",
    )
    fixed = [
        head,
        cut(said, tokens // 5),
        text["limits_text"],
        text["no_memory"],
        *(f"## {text[title]}" for title in titles),
    ]
    budget = _Budget(tokens - sum(tokens_in(part) + 1 for part in fixed))

    def listed(own: bool) -> list[str]:
        return [
            _memory(item, text["uncertain"])
            for item in setting.recalled
            if (item.standing == "record") == own and item.source != CHAT
        ]

    parts = {"turn": budget.take([task, *_guidance(setting)], 0.6)}
    corrections = setting.corrections[::-1][:_CORRECTIONS_SHOWN]
    parts["corrections"] = budget.take([f"- {one_line(c.feedback, 160)}" for c in corrections], 0.25)
    parts["memories"] = budget.take(listed(True), 0.4)
    parts["heard"] = budget.take(listed(False), 0.3)
    messages_found = [item for item in setting.recalled if item.source == CHAT]
    parts["chat"] = _excerpts(messages_found, budget, text)
    if not parts["chat"]:
        parts["memories"] = parts["memories"] or [text["no_memory"]]
    parts["replies"] = budget.take(_replies(setting, text["exchange"]), 0.25)
    parts["identity"] = budget.take(_body(persona.identity), 0.35)
    # Earlier replies would pull a drifting voice further off.
    earlier = [] if setting.anchored else [turn for turn in setting.recent if turn.said and turn.reply]
    fitting = budget.take(
        [f"{one_line(t.said, 300)}\n{one_line(t.reply, 300)}" for t in reversed(earlier)], 0.35
    )
    parts["examples"] = budget.take([f"- {one_line(line, 240)}" for line in _examples(setting)], 0.3)
    parts["rules"] = budget.take(_body(persona.rules), 0.4)
    parts["personality"] = budget.take(_body(persona.personality), 1)
    parts["limits"] = [text["limits_text"]]

    sections = [f"## {text[title]}\n" + "\n".join(parts[title]) for title in titles if parts[title]]
    messages = [{"role": "system", "content": "\n\n".join([head, *sections])}]
    for asked, _, answered in (pair.partition("\n") for pair in reversed(fitting)):
        if answered:
            messages += [{"role": "user", "content": asked}, {"role": "assistant", "content": answered}]
    messages.append({"role": "user", "content": said})
    return [{**message, "content": mask_secrets(message["content"])} for message in messages]


def _excerpts(found: list[Recollection], budget: _Budget, text: dict[str, str]) -> list[str]:
    """The messages that fit, then the turns around the best of them, in the order of the chat."""

    def line(item: Recollection) -> str:
        who = item.speaker or text["them" if item.standing == "said" else "you"]
        return "- " + " ".join(filter(None, (item.when, f"{who}:", item.quote or item.text)))

    best = found[:_WITH_CONTEXT]
    around = [turn for item in best for turn in (*item.before[-1:], *item.after[:1])]
    wanted = list(dict.fromkeys([*found[:_BEFORE_CONTEXT], *around, *found]))
    taken = zip(wanted, budget.take(list(map(line, wanted)), _CHAT_SHARE), strict=False)
    return [shown for _, shown in sorted(taken, key=lambda pair: (pair[0].when, int(pair[0].id[1:])))]


def _replies(setting: Setting, frame: str) -> list[str]:
    return [
        frame.format(said=one_line(said, 100), reply=one_line(reply, 160))
        for said, reply in setting.exchanges
    ]


def _examples(setting: Setting) -> list[str]:
    """Real lines: those nearest the subject, then any."""
    lines = setting.persona.examples
    near = [lines[match.index] for match in rank_texts(setting.said, lines, EXAMPLES // 2)]
    return setting.examples + list(dict.fromkeys(near + lines))[:EXAMPLES]


def _body(text: str) -> list[str]:
    return [line for line in text.splitlines() if not line.startswith(("#", ">"))]


def _memory(item: Recollection, doubt: str) -> str:
    head = ", ".join(filter(None, (item.title, item.when)))
    body = " ".join(filter(None, (item.text, item.quote and f"“{item.quote}”")))
    return "- " + one_line(f"{head}: {body}" if head else body, 700) + doubt * item.uncertain


def _guidance(setting: Setting) -> list[str]:
    persona = setting.persona
    text = words.entry(setting.language, "persona_lines.prompt")
    voices = names_of(persona, setting.language)
    greetings = [Lines(persona, setting.language).greeting(name) for name in setting.festivals]
    return [
        text["unproven"] * setting.checker.unproven,
        text["never_says"].format(phrases="; ".join(persona.never_says)) * bool(persona.never_says),
        text["taboos"].format(topics="; ".join(persona.taboos)) * bool(persona.taboos),
        text["grave"] * bool(setting.grave),
        *(_body(persona.scene(setting.mode).text) or [text["modes"][setting.mode]]),
        text["relations"][setting.relationship],
        text["address"].format(name=persona.address) * bool(persona.address),
        persona.habits,
        text["voices"].format(names=", ".join(voices)) * bool(voices),
        text["time"].format(time=setting.now.strftime("%Y-%m-%d %H:%M")),
        *(text["occasion"].format(greeting=greeting) for greeting in greetings),
        text["company"] * setting.needs_company,
        text["anchor"] * setting.anchored,
        text["longest"].format(count=persona.longest_reply) * bool(persona.longest_reply),
    ]
