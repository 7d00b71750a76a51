"""What forgetting and export do with each table. A test fails for a table that is missing here."""

from typing import Literal, NamedTuple

from soulkeep.store import Store

Forgetting = Literal[
    "cascade",  # its rows go with their message
    "erasure",  # safety/erasure.py
    "persona",  # persona/forgetting.py
    "forge",  # forge/forgetting.py
    "no text",
]


class Table(NamedTuple):
    forgetting: Forgetting
    exported: bool = True  # if not, it is rebuilt after loading


TABLES: dict[str, Table] = {
    "settings": Table("erasure"),
    "chats": Table("erasure"),
    "conversations": Table("erasure"),
    "messages": Table("erasure"),
    "claims": Table("erasure"),
    "findings": Table("erasure"),
    "finding_messages": Table("no text"),
    "decisions": Table("erasure"),
    "rate_erased": Table("no text"),
    "evidence": Table("cascade"),
    "progress": Table("no text"),
    "spend": Table("no text"),
    "markers": Table("no text"),
    "read_files": Table("erasure", exported=False),
    "read_parts": Table("erasure", exported=False),
    "feelings": Table("cascade"),
    "rate_days": Table("erasure"),
    "recall_entries": Table("cascade", exported=False),
    "recall_spaced": Table("cascade", exported=False),
    "recall_stale": Table("cascade", exported=False),
    "recall_words": Table("erasure", exported=False),
    "recall_edition": Table("no text", exported=False),
    "proposals": Table("forge"),
    "file_versions": Table("forge"),
    "observations": Table("cascade"),
    "insights": Table("forge"),
    "agent_records": Table("forge"),
    "agent_patterns": Table("forge"),
    "personas": Table("erasure"),
    "persona_sources": Table("erasure"),
    "persona_turns": Table("persona"),
    "persona_memories": Table("persona"),
    "persona_corrections": Table("persona"),
    "persona_snapshots": Table("persona"),
    "persona_sent": Table("persona"),
    "changelog": Table("erasure"),
    "voice_samples": Table("erasure"),
    "adopted_extras": Table("erasure"),
}


def tables_in(db: Store) -> list[str]:
    """In the order of their making. An index's own inner tables are left out."""
    return db.column(
        """SELECT s.name FROM sqlite_schema s JOIN pragma_table_list t USING (name)
           WHERE t.type IN ('table', 'virtual') AND s.name NOT GLOB 'sqlite_*' ORDER BY s.rowid"""
    )
