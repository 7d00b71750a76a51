"""The chats that a Relic was made from, with both sides, as that Relic alone may read them."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cached_property

from soulkeep.archive.sensitive import cue_words
from soulkeep.home import Home
from soulkeep.persona.memory.answer_check import closeness
from soulkeep.persona.profile import Persona, Recollection
from soulkeep.persona.relics.memories import read_memories
from soulkeep.printable import one_line
from soulkeep.recall.messages import Filters, Hit, search_messages
from soulkeep.store import messages, persona_snapshots, personas
from soulkeep.store.messages import Message

CHAT = "chat"  # the source of a recollection that is a message
_AROUND = 2  # turns to either side
_LONGEST = 600
_RERANKED = 5  # messages; more cost time and gain little
_MEANING = 4  # the weight of the encoder's cosine beside recall's score
_MESSAGE_ID = re.compile(r"\bm(\d{1,18})\b")


def written_from(memories: Iterable[Recollection]) -> dict[str, int]:
    """The message that each distilled memory quotes, by the memory's id."""
    found = ((memory.id, _MESSAGE_ID.search(memory.source)) for memory in memories)
    return {item: int(match[1]) for item, match in found if match}


class Chat:
    """Making the Relic shared these chats with it, so they are read whoever writes its replies.

    What is sensitive and not confirmed for it stays out. So does a message whose memory was edited or deleted
    in `memory.md`.
    """

    def __init__(self, home: Home, persona: Persona, sources: Sequence[tuple[int, str]]) -> None:
        self._home, self._persona = home, persona
        self._chats = sorted({chat for chat, _ in sources})
        self._names = {speaker for _, speaker in sources}
        self._secrets: dict[int, set[str]] = {}  # the telling words of each conversation's

    @classmethod
    def of(cls, home: Home, persona: Persona) -> "Chat | None":
        sources = personas.sources(home.db, persona.id)
        return cls(home, persona, sources) if sources else None

    @cached_property
    def users(self) -> list[str]:
        """The user's names: the owner's, else that of the one other person in a chat."""
        with self._home.as_owner():
            speakers = personas.other_speakers(self._home.db, self._persona.id)
        names = []
        for chat in self._chats:
            here = [(name, mine) for row, name, mine in speakers if row == chat]
            names += [name for name, mine in here if mine or len({name for name, _ in here}) == 1]
        return list(dict.fromkeys(names))

    def holds(self, memory: Recollection) -> bool:
        """Whether a memory is a bare copy of a message, which a search finds with its context."""
        return memory.id in self._written and not memory.text

    def search(
        self, query: str, count: int = 4, *, about: str = "", question: str = ""
    ) -> list[Recollection]:
        """The best messages first. `about` is "persona" or "user", if the query says whom it asks about.

        With the whole `question`, the encoder reorders the first few by what they mean.
        """
        name = {"persona": min(self._names), "user": next(iter(self.users), "")}.get(about, "")
        with self._home.as_owner():
            filters = Filters(chats=self._chats, hide_withheld=True)
            hits = search_messages(self._home, f"{name} {query}", count, filters, context=_AROUND)
            shown = self._shown([m for hit in hits for m in (hit.message, *hit.before, *hit.after)])
        hits = [hit for hit in hits if hit.message.number in shown]
        return [
            replace(_in_context(hit.message, hit.before, hit.after, shown), relevance=hit.relevance)
            for hit in (_reranked(question, hits) if question and hits[1:] else hits)
        ]

    def replies_to(self, said: str, count: int) -> list[tuple[str, str]]:
        """Messages like this one that others sent them, each with what they wrote back."""
        return [
            (item.text, item.after[0].quote)
            for item in self.search(said, 4 * count, about="user")
            if item.text and item.after and item.after[0].quote
        ][:count]

    def again(self, ids: Iterable[str]) -> list[Recollection]:
        """Those of the ids that are its messages."""
        db, found = self._home.db, []
        with self._home.as_owner():
            for number in filter(None, map(messages.message_number, ids)):
                stretch = personas.stretch_around(db, self._persona.id, number, _AROUND)
                if number in (shown := self._shown(stretch)):
                    at = [message.number for message in stretch].index(number)
                    found.append(_in_context(stretch[at], stretch[:at], stretch[at + 1 :], shown))
        return found

    def own_lines(self, count: int) -> list[Recollection]:
        """What they said last, the newest first."""
        with self._home.as_owner():
            return list(self._shown(messages.latest_words(self._home.db, self._persona.id, count)).values())

    @cached_property
    def _written(self) -> dict[str, int]:
        db, persona = self._home.db, self._persona.id
        created = persona_snapshots.listed(db, persona, reason="created")
        first = written_from(read_memories(persona, created[0].files.get("memory.md", "") if created else ""))
        return first | dict(personas.state(db, persona).get("learned", {}))

    @cached_property
    def _struck(self) -> set[int]:
        kept = {memory.id for memory in self._persona.memories}
        return {number for item, number in self._written.items() if item not in kept}

    def _shown(self, found: Sequence[Message]) -> dict[int, Recollection]:
        db = self._home.db
        hidden = self._struck | personas.sensitive_for(db, self._persona.id, [m.number for m in found])
        return {
            message.number: self._recollection(message)
            for message in found
            if message.own_text
            and not (message.withheld or message.number in hidden or self._echoes_a_secret(message))
        }

    def _echoes_a_secret(self, message: Message) -> bool:
        """ "Diabetes? Since when?" discloses nothing by itself, and gives away the message before it."""
        cues, conversation = cue_words(message.own_text), message.conversation_id
        if cues and conversation not in self._secrets:
            secrets = personas.secrets_in(self._home.db, self._persona.id, conversation)
            self._secrets[conversation] = set[str]().union(*map(cue_words, secrets))
        return bool(cues and cues & self._secrets[conversation])

    def _recollection(self, message: Message) -> Recollection:
        text = one_line(message.own_text, _LONGEST)
        item = Recollection.quoting(message, "", level="verbatim", source=CHAT)
        if message.speaker in self._names:
            return replace(item, quote=text)
        if message.speaker in self.users:
            return replace(item, text=text, standing="said")
        return replace(item, text=text, speaker=one_line(message.speaker, 40))


def _reranked(question: str, hits: list[Hit]) -> list[Hit]:
    head = hits[:_RERANKED]
    cosines = closeness(question, [hit.message.own_text for hit in head])
    scores = [hit.score + _MEANING * cosine for hit, cosine in zip(head, cosines, strict=True)]
    return [head[place] for place in sorted(range(len(head)), key=lambda n: -scores[n])] + hits[_RERANKED:]


def _in_context(
    message: Message, before: Sequence[Message], after: Sequence[Message], shown: dict[int, Recollection]
) -> Recollection:
    earlier, later = (tuple(shown[m.number] for m in side if m.number in shown) for side in (before, after))
    return replace(shown[message.number], before=earlier, after=later)
