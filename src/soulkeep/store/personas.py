"""The clone and the Relics, the chats behind a Relic, and what forgetting needs of their records."""

import json
from collections.abc import Callable, Collection
from typing import Any, NamedTuple

from soulkeep.store import messages
from soulkeep.store.claims import OWNER
from soulkeep.store.database import AMONG, Store, as_json, conditions, id_list
from soulkeep.store.erasing import Change
from soulkeep.store.messages import Message
from soulkeep.store.pruning import Holds

_FEWEST_FOR_A_VOICE = 5


class StoredPersona(NamedTuple):
    id: str
    folder: str | None  # relative if it is inside the home
    slug: str  # its slug and its name on two lines, by which a moved folder is recognised
    status: str
    distilled: bool  # from messages in this store, so that the numbers which it cites mean something

    @property
    def names(self) -> list[str]:
        return self.slug.splitlines()


def listed(
    db: Store, *, item: str | None = None, folder: str | None = None, slug: str | None = None
) -> list[StoredPersona]:
    where, parameters = conditions({"id": item, "folder": folder, "slug": slug}, {})
    sql = f"""SELECT id, folder, slug, status, id IN (SELECT persona FROM persona_sources)
              FROM personas WHERE {where}"""
    return list(map(StoredPersona._make, db.execute(sql, parameters)))


def add(db: Store, persona: str) -> None:
    db.execute("INSERT OR IGNORE INTO personas (id) VALUES (?)", (persona,))


def place(db: Store, persona: str, folder: str, slug: str | None = None) -> None:
    """Give the folder to this persona, which is added if it is new, and to no other."""
    db.execute("UPDATE personas SET folder = NULL WHERE folder = ?", (folder,))
    add(db, persona)
    db.execute(
        "UPDATE personas SET folder = ?, slug = coalesce(?, slug) WHERE id = ?", (folder, slug, persona)
    )


def set_status(db: Store, persona: str, status: str) -> None:
    """Retiring also withdraws the opt-in to proactive messages."""
    sql = """UPDATE personas SET status = ?1,
             state = iif(?1 = 'retired', json_remove(state, '$.opted_in'), state) WHERE id = ?2"""
    db.execute(sql, (status, persona))


def state(db: Store, persona: str) -> dict[str, Any]:
    """The small values that are kept for each persona."""
    return dict(json.loads(db.value("SELECT state FROM personas WHERE id = ?", (persona,)) or "{}"))


def change_state(db: Store, persona: str, **values: Any) -> None:
    """None removes a value."""
    with db.transaction():
        kept = {name: value for name, value in (state(db, persona) | values).items() if value is not None}
        db.execute("UPDATE personas SET state = ? WHERE id = ?", (as_json(kept), persona))


def relics(db: Store) -> list[StoredPersona]:
    return [persona for persona in listed(db) if persona.id != OWNER]


def sources(db: Store, persona: str) -> list[tuple[int, str]]:
    """Each chat that a Relic was made from, and its name there."""
    return db.all("SELECT chat_id, speaker FROM persona_sources WHERE persona = ?", (persona,))


def add_sources(db: Store, persona: str, chats: Collection[int], speaker: str) -> None:
    db.executemany(
        "INSERT OR IGNORE INTO persona_sources VALUES (?, ?, ?)", ((persona, c, speaker) for c in chats)
    )


def source_messages(db: Store) -> list[int]:
    """The numbers of the messages that Relics were distilled from. Retention spares them."""
    return db.column(
        """SELECT DISTINCT m.id FROM persona_sources s CROSS JOIN conversations c ON c.chat_id = s.chat_id
           CROSS JOIN messages m ON m.conversation_id = c.id WHERE m.speaker = s.speaker"""
    )


def other_speakers(db: Store, persona: str) -> list[tuple[int, str, bool]]:
    """Who else speaks in those chats: the chat, the name, and whether it is the owner."""
    return db.all(
        """SELECT DISTINCT s.chat_id, m.speaker, m.mine FROM persona_sources s
           CROSS JOIN conversations c ON c.chat_id = s.chat_id
           CROSS JOIN messages m ON m.conversation_id = c.id
           WHERE s.persona = ? AND m.speaker != s.speaker""",
        (persona,),
    )


def stretch_around(db: Store, persona: str, number: int, turns: int) -> list[Message]:
    """A message of a Relic's chats, with that many turns to either side."""
    ordered = db.column(
        """SELECT m.id FROM messages one CROSS JOIN conversations c ON c.id = one.conversation_id
           CROSS JOIN messages m ON m.conversation_id = c.id
           WHERE one.id = ? AND c.chat_id IN (SELECT chat_id FROM persona_sources WHERE persona = ?)
           ORDER BY m.instant, m.id""",
        (number, persona),
    )
    at = ordered.index(number) if ordered else 0
    return messages.by_numbers(db, ordered[max(0, at - turns) : at + turns + 1])


def sensitive_for(db: Store, persona: str, numbers: Collection[int]) -> set[int]:
    """Those of the messages that were confirmed as sensitive for someone else, and not for this Relic."""
    sql = f"""SELECT message_id FROM evidence CROSS JOIN claims ON claims.id = item
              WHERE message_id {AMONG} AND sensitive NOT NULL GROUP BY message_id
              HAVING max(decided) AND NOT max(subject = ? AND status NOT IN ('pending', 'rejected'))"""
    return set(db.column(sql, (id_list(numbers), persona)))


def secrets_in(db: Store, persona: str, conversation: int) -> list[str]:
    """The messages of a conversation that are kept from a Relic as sensitive."""
    rows = db.all("SELECT id, text, withheld FROM messages WHERE conversation_id = ?", (conversation,))
    sensitive = sensitive_for(db, persona, [row[0] for row in rows])
    return [text for number, text, withheld in rows if withheld or number in sensitive]


def undo_correction(db: Store, persona: str, item: str) -> None:
    """The correction stops holding, and what was remembered of it is marked as contradicted."""
    db.execute("UPDATE persona_corrections SET active = 0 WHERE persona = ? AND id = ?", (persona, item))
    db.execute(
        """UPDATE persona_memories SET status = 'contradicted' WHERE persona = ?1
           AND kind IN ('boundary', 'correction')
           AND created IN (SELECT instant FROM persona_corrections WHERE persona = ?1 AND id = ?2)""",
        (persona, item),
    )


def remove(db: Store, persona: str) -> None:
    db.execute("DELETE FROM personas WHERE id = ?", (persona,))


def forget_folder(db: Store, persona: str) -> None:
    """Unlink a persona from its folder. It is recognised by its name when it is next opened."""
    db.execute("UPDATE personas SET folder = NULL WHERE id = ?", (persona,))


def erase_dependents(db: Store, items: Collection[str], holds: Holds, persona: str | None) -> list[Change]:
    """Erase these memories and those that hold the text, with the turns that told or used any of them."""
    scope, gone = "persona = coalesce(?, persona)", set(items)
    changes, told = [], set()
    for item, content, turns in db.all(
        f"SELECT id, content, turns FROM persona_memories WHERE {scope}", (persona,)
    ):
        if item in items or holds(content):
            told |= {turn for _, turn in json.loads(turns)} if item in items else set()
            gone.add(item)
            changes.append(Change("persona_memories", content))
    db.execute(f"DELETE FROM persona_memories WHERE id {AMONG}", (id_list(gone),))

    replies = set()
    for item, said, reply, cited in db.all(
        f"SELECT id, said, reply, evidence FROM persona_turns WHERE {scope}", (persona,)
    ):
        if item in told or holds(said) or holds(reply) or gone.intersection(json.loads(cited)):
            db.execute("DELETE FROM persona_turns WHERE id = ?", (item,))
            replies.add(reply)
            changes.append(Change("persona_turns", said if item in told or holds(said) else reply))
    db.execute(f"UPDATE persona_corrections SET original = '' WHERE original {AMONG}", (id_list(replies),))
    for row, text, cited in db.all(
        f"SELECT rowid, text, evidence FROM persona_sent WHERE {scope}", (persona,)
    ):
        if gone.intersection(json.loads(cited)):
            db.execute("UPDATE persona_sent SET text = '', evidence = '[]' WHERE rowid = ?", (row,))
            changes.append(Change("persona_sent", text))

    def voice(_: str, lines: list[str]) -> list[str]:
        kept = [line for line in lines if line not in replies and not holds(line)]
        return kept if kept == lines or len(kept) >= _FEWEST_FOR_A_VOICE else []

    return changes + edit_snapshots(db, "voice", voice, persona)


def edit_snapshots(
    db: Store, column: str, edit: Callable[[str, Any], Any], persona: str | None = None
) -> list[Change]:
    """`edit` is given the persona and the value of a JSON column."""
    changes = []
    select = f"SELECT rowid, persona, number, {column} FROM persona_snapshots"
    for row, owner, number, text in db.all(f"{select} WHERE persona = coalesce(?, persona)", (persona,)):
        if (new := edit(owner, json.loads(text))) != json.loads(text):
            sql = f"UPDATE persona_snapshots SET {column} = ? WHERE rowid = ?"
            db.execute(sql, (as_json(new), row))
            changes.append(Change("persona_snapshots", f"{owner} {number}"))
    return changes
