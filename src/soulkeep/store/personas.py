"""What forgetting needs of the personas' records."""

import json
from collections.abc import Callable, Collection
from typing import Any, NamedTuple

from soulkeep.store.claims import OWNER
from soulkeep.store.database import Store, id_list
from soulkeep.store.erasing import AMONG, Change
from soulkeep.store.pruning import Holds

_FEWEST_FOR_A_VOICE = 5


class Relic(NamedTuple):
    id: str
    folder: str | None  # relative if it is inside the home
    names: list[str]
    distilled: bool  # from messages in this store, so that the numbers which it cites mean something


class Memory(NamedTuple):
    id: str
    persona: str
    content: str


def relics(db: Store) -> list[Relic]:
    rows = db.all(
        """SELECT id, folder, slug, id IN (SELECT persona FROM persona_sources)
           FROM personas WHERE id != ?""",
        (OWNER,),
    )
    return [Relic(item, folder, slug.splitlines(), bool(made)) for item, folder, slug, made in rows]


def memory(db: Store, item: str) -> Memory | None:
    row = db.one("SELECT id, persona, content FROM persona_memories WHERE id = ?", (item,))
    return Memory(*row) if row else None


def remove(db: Store, persona: str) -> None:
    db.execute("DELETE FROM personas WHERE id = ?", (persona,))


def forget_folder(db: Store, persona: str) -> None:
    """It is recognised by its name when it is next opened."""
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
            db.execute(sql, (json.dumps(new, ensure_ascii=False), row))
            changes.append(Change("persona_snapshots", f"{owner} {number}"))
    return changes
