"""Any order of learning, deciding, settings, forgetting, backup, restore and rebuild keeps every decision."""

import json
import tempfile
from pathlib import Path

from homes import run_here
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, precondition, rule

SAID = {
    "Lisbon": "I live in Lisbon.",
    "Porto": "I live in Porto.",
    "cello": "I play the cello.",
    "Quillfeather": "I work at Quillfeather.",
    "asthma": "I have asthma.",
}
WORDS = st.sampled_from(sorted(SAID))


class Homestead(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.scratch = tempfile.TemporaryDirectory()
        self.folder = Path(self.scratch.name)
        self.decided, self.forgotten, self.backups = {}, set(), []

    def run(self, *arguments):
        return run_here(*arguments, "--json", env={"SOUL_HOME": self.folder / "home"}).json

    def facts(self):
        found = self.run("facts", "--all")
        return {f["id"]: (f["value"], f["status"], f["evidence"]) for f in found if f["origin"] != "inferred"}

    @initialize(words=st.sets(WORDS, min_size=2))
    def begin(self, words):
        for word in sorted(words):
            self.learn(word)

    @rule(word=WORDS)
    def learn(self, word):
        row = {
            "speaker": "user",
            "text": SAID[word],
            "time": "2026-01-05T10:00:00+00:00",
            "conversation": word,
        }
        (file := self.folder / f"{sorted(SAID).index(word)}.jsonl").write_text(json.dumps(row))
        self.run("learn", file)

    @rule(place=st.integers(0, 9), verdict=st.sampled_from(["--confirm", "--both", "--reject"]))
    def decide(self, place, verdict):
        if facts := sorted(self.facts().items()):
            item, (value, _, _) = facts[place % len(facts)]
            self.run("review", verdict, item)
            after = self.facts()
            # A ruling on one town is a ruling on the other.
            is_town = value in ("Lisbon", "Porto") and verdict != "--reject"
            self.decided |= {
                other: (held, status)
                for other, (held, status, _) in after.items()
                if other == item or (is_town and other in self.decided)
            }
            if is_town:
                self.decided = {
                    k: v for k, v in self.decided.items() if k in after or v[0] not in ("Lisbon", "Porto")
                }

    @rule(
        name=st.sampled_from(["sensitive_topics_filter", "extract_dimensions.relationships"]),
        on=st.booleans(),
    )
    def change_a_setting(self, name, on):
        self.run("config", name, json.dumps(on))
        self.run("learn")

    @rule(word=WORDS)
    def forget(self, word):
        if self.run("forget", "--matching", word, "--yes")["messages"]:
            self.forgotten.add(word)
        self.decided = {item: ruling for item, ruling in self.decided.items() if word not in ruling[0]}

    @rule()
    def back_up(self):
        self.backups.append(self.folder / f"{len(self.backups)}.soulbackup")
        self.run("backup", self.backups[-1])

    @precondition(lambda self: self.backups)
    @rule(place=st.integers(0, 9))
    def restore(self, place):
        self.run("restore", self.backups[place % len(self.backups)], "--yes")

    @rule()
    def a_rebuild_changes_nothing(self):
        before = self.facts(), self.run("messages", "--for-agent")
        self.run("doctor", "--rebuild")
        assert (self.facts(), self.run("messages", "--for-agent")) == before

    @invariant()
    def decisions_hold_and_the_forgotten_stays_away(self):
        facts = self.facts()
        assert {item: facts.get(item, (None, None))[:2] for item in self.decided} == self.decided
        everything = json.dumps([facts, self.run("messages")])
        assert not [word for word in self.forgotten if word in everything]

    def teardown(self):
        self.a_rebuild_changes_nothing()
        self.scratch.cleanup()


TestAnyOrder = Homestead.TestCase
TestAnyOrder.settings = settings(max_examples=12, stateful_step_count=14)
