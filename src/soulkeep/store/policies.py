"""What forgetting does with each text column and each setting. A test fails for one that is missing here."""

import os
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

from soulkeep.nlp.names import BLANK, pseudonym
from soulkeep.store.chats import hashed_key
from soulkeep.store.database import Store

Replacement = str | Callable[[str], str] | None  # a value, or what makes one from the old text


@dataclass(frozen=True)
class Table:
    """Columns by what happens when they hold the text, with spaces between their names."""

    no_words: str = ""  # ids, times, hashes and our own labels
    row: str = ""  # the row is deleted
    replaced: Mapping[str, Replacement] = field(default_factory=dict)
    pruned: str = ""  # JSON, which loses the entries that hold it
    with_message: str = ""  # a message's own words, or a copy that goes when it does
    special: str = ""  # erased by the part that owns it, which `privacy.erasure` calls
    cited: bool = False  # a row goes with any message that it cites
    exported: bool = True  # if not, it is rebuilt after loading

    @property
    def searched(self) -> list[str]:
        return [*self.row.split(), *self.replaced, *self.pruned.split()]

    @property
    def with_words(self) -> list[str]:
        return [*self.searched, *self.with_message.split(), *self.special.split()]


def _distinct(text: str) -> str:
    return BLANK + os.urandom(4).hex()


TABLES: dict[str, Table] = {
    "settings": Table("name", special="value"),
    "chats": Table(
        "source kind date_order",
        replaced={"key": hashed_key, "title": BLANK, "project": None, "origin": None, "peer": None},
        pruned="me",
    ),
    "chat_files": Table(row="path"),
    "conversations": Table(replaced={"name": _distinct, "part": _distinct}),
    "messages": Table(
        "fingerprint time day follows",
        replaced={"speaker": pseudonym, "sender_id": pseudonym, "source_id": None},
        with_message="text own_text",
    ),
    "claims": Table(
        "id subject dimension key status origin sensitive since until updated", special="value detail"
    ),
    "findings": Table(
        "subject dimension key claim origin tense day sensitive messages", row="value", pruned="detail"
    ),
    "finding_messages": Table(),
    "decisions": Table(
        "id subject dimension key claim status origin sensitive since until day evidence apart",
        replaced={"value": ""},
        pruned="detail",
    ),
    "rate_erased": Table("day"),
    "spend": Table("day"),
    "studied": Table(),
    "evidence": Table("item"),
    "progress": Table("step"),
    "markers": Table("marker"),
    "read_files": Table("path rules stamp", exported=False),
    "read_parts": Table("path stamp", row="key", exported=False),
    "annotations": Table("found", exported=False),
    "feelings": Table("kind sentiment intent emotion"),
    "rate_days": Table("day id reason rules", replaced={"note": None}),
    "recall_entries": Table("entry", exported=False),
    "recall_spaced": Table(with_message="text", exported=False),
    "recall_stale": Table(exported=False),
    "recall_words": Table(with_message="text", exported=False),
    "recall_edition": Table(exported=False),
    "proposals": Table(
        "id kind seen status made decided",
        row="subject file current proposed written",
        replaced={"reason": "", "section": None},
    ),
    "file_versions": Table("made cause proposal", row="file", special="content"),
    "observations": Table("stances"),
    "insights": Table("id signal", row="text line", cited=True),
    "agent_records": Table("id kind", row="record", cited=True),
    "rules": Table(
        "status origin stance made decided",
        row="id text project",
        replaced={"file": None},
        pruned="checks pattern",
    ),
    "rule_events": Table("rule time event", replaced={"text": None}),
    "personas": Table("id status", pruned="state", special="folder slug"),
    "persona_sources": Table("persona", replaced={"speaker": pseudonym}),
    "persona_turns": Table("persona mode generator evidence", row="said reply"),
    "persona_memories": Table("id persona layer kind turns status", row="entity content"),
    "persona_corrections": Table(
        "id persona trait", row="feedback", replaced={"original": ""}, pruned="rule"
    ),
    "persona_snapshots": Table("persona reason corrections", replaced={"note": ""}, special="files voice"),
    "persona_sent": Table("persona type evidence", replaced={"occasion": pseudonym, "text": ""}),
    "relic_files": Table(special="folder name content"),
    "changelog": Table("time changes", replaced={"summary": None}, pruned="notes"),
    "voice_samples": Table("id added measures audio", replaced={"name": BLANK}),
    "adopted_extras": Table("file", row="name", pruned="value"),
}

# Each column that holds JSON, with the type of its value.
JSON_COLUMNS = {
    column: shape
    for shape, columns in {
        "*": "settings.value adopted_extras.value persona_corrections.rule",
        "object": """claims.detail findings.detail decisions.detail
            changelog.changes agent_records.record rules.checks rules.pattern personas.state
            persona_snapshots.files voice_samples.measures""",
        "array": """persona_turns.evidence persona_memories.turns persona_sent.evidence chats.me
            persona_snapshots.voice findings.messages decisions.evidence decisions.apart changelog.notes""",
    }.items()
    for column in columns.split()
}

# Settings that hold nobody's words, as globs. Every other setting is pruned.
SETTINGS_WITHOUT_WORDS = [
    "marker_salt",
    "main_language",
    "learn_scripted",
    "conversations_in_character",
    "inferred:*",
    "persona.adult",
    "archive.allowed_up_to",
    "archive.adopted_extractions",
    "forge.reading_version",
    "forge.passive",
    "rapport.state",
    "rapport.style",
    "rapport.welcomed",
    "rapport.summarised",
    "rapport.stale_days",
    "safety.unscrubbed",
    "safety.unmasked",
    "safety.adopted_home",
    "safety.retention_previewed",
    "safety.expired_before",
]
PRUNED_SETTINGS = [
    "owner_names",
    "owner_in_hosts",
    "safety.written_out",
    "model.noticed_hosts",
    "rapport.signals",
    "rapport.sent",
    "forge.soulforge_observations",
    "forge.pattern_library_fields",
]


def tables_in(db: Store) -> list[str]:
    """In the order of their making. An index's own inner tables are left out."""
    return db.column(
        """SELECT s.name FROM sqlite_schema s JOIN pragma_table_list t USING (name)
           WHERE t.type IN ('table', 'virtual') AND s.name NOT GLOB 'sqlite_*' ORDER BY s.rowid"""
    )
