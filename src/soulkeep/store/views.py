"""The agent's view of the store.

Temporary views take the names of the tables, so every query on the connection reads through them and no
caller filters for itself. A write to one of those names fails: it belongs under `Home.as_owner`.
"""

from collections.abc import Collection

import apsw

SHARED = "coalesce(chats.shared, NOT chats.personal)"

_IN_A_SHARED_CHAT = f"""(
    SELECT {SHARED} FROM main.conversations c CROSS JOIN main.chats ON chats.id = c.chat_id
    WHERE c.id = messages.conversation_id
)"""
# An app writes a chat's title from what was said in it, so that of one with a withheld message is hidden.
_WITH_A_SECRET = """(
    SELECT chat_id FROM main.messages CROSS JOIN main.conversations c ON c.id = conversation_id WHERE withheld
)"""
# A value this long that a message holds word for word is a quotation, whatever its field.
_QUOTE_BYTES = 32
_IS_A_QUOTE = f"""(
    key IN ('examples', 'stances', 'about_people') OR dimension = 'episodic_memory'
    OR (octet_length(value) >= {_QUOTE_BYTES} AND EXISTS (
        SELECT 1 FROM evidence CROSS JOIN main.messages m ON m.id = message_id
        WHERE item = claims.id AND instr(lower(m.text), lower(rtrim(claims.value, '…')))))
)"""
_DETAIL_WITHOUT_WORDS = """(
    SELECT json_group_object(part.key, json(claims.detail -> part.fullkey)) FROM json_each(claims.detail) part
    WHERE part.type NOT IN ('text', 'array', 'object')
       OR part.key IN ('code', 'cues', 'months', 'sentiment', 'sort', 'last_said', 'relationship')
)"""


def cites_only_open_messages(item: str) -> str:
    """An SQL condition: no message behind the item is withheld, or outside the view."""
    return f"""NOT EXISTS (SELECT 1 FROM evidence WHERE item = {item} AND NOT EXISTS (
        SELECT 1 FROM messages WHERE id = message_id AND NOT withheld))"""


def _definitions(dimensions: Collection[str]) -> dict[str, tuple[str, dict[str, str]]]:
    """For each table, which rows the agent sees, and what stands in for some of their columns."""
    is_open = cites_only_open_messages("claims.id")
    cites_one = "EXISTS (SELECT 1 FROM evidence JOIN messages m ON m.id = message_id WHERE item = claims.id)"
    turned_on = ", ".join(f"'{name}'" for name in dimensions if name.isidentifier())
    return {
        "messages": (f"NOT withheld AND {_IN_A_SHARED_CHAT}", {}),
        "chats": (SHARED, {"title": f"iif(id IN {_WITH_A_SECRET}, '#' || id, title)"}),
        "conversations": (
            f"(SELECT {SHARED} FROM main.chats WHERE chats.id = chat_id)",
            {"name": f"iif(chat_id IN {_WITH_A_SECRET}, '#' || id, name)"},
        ),
        "claims": (
            f"""subject = 'owner' AND dimension IN ({turned_on})
                AND status != 'pending' AND NOT (status = 'rejected' AND sensitive NOT NULL)
                AND ({is_open} OR {cites_one} OR NOT {_IS_A_QUOTE})""",
            {"detail": f"iif({is_open}, detail, {_DETAIL_WITHOUT_WORDS})"},
        ),
        "proposals": (
            f"status != 'open' OR {cites_only_open_messages('proposals.id')}",
            {"reason": f"iif({cites_only_open_messages('proposals.id')}, reason, '')", "rowid": "rowid"},
        ),
        "rules": (f"status = 'active' OR {cites_only_open_messages('rules.id')}", {}),
        # An adopted summary is free text that nobody has screened.
        "changelog": ("1", {"summary": "NULL", "notes": "NULL"}),
    }


def restrict(connection: apsw.Connection, dimensions: Collection[str] | None) -> None:
    """Show the agent's view, with claims of these dimensions. None shows the whole store."""
    for table, (rows, replaced) in _definitions(dimensions or ()).items():
        connection.execute(f"DROP VIEW IF EXISTS temp.{table}")
        if dimensions is not None:
            names = [
                name for (name,) in connection.execute("SELECT name FROM pragma_table_info(?)", (table,))
            ]
            columns = {name: name for name in names} | replaced
            listed = ", ".join(f"{value} AS {name}" for name, value in columns.items())
            connection.execute(f"CREATE TEMP VIEW {table} AS SELECT {listed} FROM main.{table} WHERE {rows}")


def hidden_messages(connection: apsw.Connection, *, private_too: bool) -> str | None:
    """The numbers of withheld messages, and if wanted of those in private chats, with commas between."""
    listed: str | None = connection.execute(
        f"""SELECT group_concat(id) FROM (
                SELECT id FROM main.messages WHERE withheld UNION ALL
                SELECT m.id FROM main.chats CROSS JOIN main.conversations c ON c.chat_id = chats.id
                CROSS JOIN main.messages m ON m.conversation_id = c.id WHERE ? AND NOT {SHARED})""",
        (private_too,),
    ).get
    return listed
