"""The prompt for one turn, within a budget of tokens."""

from collections.abc import Sequence

from soulkeep import words
from soulkeep.llm.protocol import ChatMessage
from soulkeep.nlp.secrets import mask_secrets
from soulkeep.persona.memory.chat import CHAT
from soulkeep.persona.profile import Recollection
from soulkeep.persona.talk.turn_context import EXAMPLES, TurnContext
from soulkeep.persona.talk.voices import names_of
from soulkeep.printable import one_line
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


def build_prompt(context: TurnContext, tokens: int, task: str = "") -> list[ChatMessage]:
    """The rules and the user's words are always whole; the rest is given room in order of need.

    Only a fifth of the budget goes on the user's words, so a longer message makes a longer prompt.
    """
    persona, language = context.persona, context.language
    text = words.entry(language, "persona_lines.prompt")
    head = text["clone"] if persona.is_clone else text["relic"].format(name=persona.name)
    said = context.said or "…"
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
            for item in context.recalled
            if (item.standing == "record") == own and item.source != CHAT
        ]

    parts = {"turn": budget.take([task, *_guidance(context)], 0.6)}
    corrections = context.corrections[::-1][:_CORRECTIONS_SHOWN]
    parts["corrections"] = budget.take([f"- {one_line(c.feedback, 160)}" for c in corrections], 0.25)
    parts["memories"] = budget.take(listed(True), 0.4)
    parts["heard"] = budget.take(listed(False), 0.3)
    messages_found = [item for item in context.recalled if item.source == CHAT]
    parts["chat"] = _excerpts(messages_found, budget, text)
    if not parts["chat"]:
        parts["memories"] = parts["memories"] or [text["no_memory"]]
    parts["replies"] = budget.take(_replies(context, text["exchange"]), 0.25)
    parts["identity"] = budget.take(_body(persona.identity), 0.35)
    # Earlier replies would pull a drifting voice further off.
    earlier = [] if context.anchored else [turn for turn in context.recent if turn.said and turn.reply]
    fitting = budget.take(
        [f"{one_line(t.said, 300)}\n{one_line(t.reply, 300)}" for t in reversed(earlier)], 0.35
    )
    parts["examples"] = budget.take([f"- {one_line(line, 240)}" for line in _examples(context)], 0.3)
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


def _replies(context: TurnContext, frame: str) -> list[str]:
    return [
        frame.format(said=one_line(said, 100), reply=one_line(reply, 160))
        for said, reply in context.exchanges
    ]


def _examples(context: TurnContext) -> list[str]:
    """Real lines: those nearest the subject, then any."""
    lines = context.persona.examples
    near = [lines[match.index] for match in rank_texts(context.said, lines, EXAMPLES // 2)]
    return context.examples + list(dict.fromkeys(near + lines))[:EXAMPLES]


def _body(text: str) -> list[str]:
    return [line for line in text.splitlines() if not line.startswith(("#", ">"))]


def _memory(item: Recollection, doubt: str) -> str:
    head = ", ".join(filter(None, (item.title, item.when)))
    body = " ".join(filter(None, (item.text, item.quote and f"“{item.quote}”")))
    return "- " + one_line(f"{head}: {body}" if head else body, 700) + doubt * item.uncertain


def _guidance(context: TurnContext) -> list[str]:
    persona = context.persona
    text = words.entry(context.language, "persona_lines.prompt")
    voices = names_of(persona, context.language)
    greetings = [context.lines.greeting(name) for name in context.festivals]
    return [
        text["unproven"] * context.checker.unproven,
        text["never_says"].format(phrases="; ".join(persona.never_says)) * bool(persona.never_says),
        text["taboos"].format(topics="; ".join(persona.taboos)) * bool(persona.taboos),
        text["grave"] * bool(context.grave),
        *(_body(persona.scene(context.mode).text) or [text["modes"][context.mode]]),
        text["relations"][context.relationship],
        text["address"].format(name=persona.address) * bool(persona.address),
        persona.habits,
        text["voices"].format(names=", ".join(voices)) * bool(voices),
        text["time"].format(time=context.now.strftime("%Y-%m-%d %H:%M")),
        *(text["occasion"].format(greeting=greeting) for greeting in greetings),
        text["company"] * context.needs_company,
        text["anchor"] * context.anchored,
        text["longest"].format(count=persona.longest_reply) * bool(persona.longest_reply),
    ]
