"""Recall's quality and speed, beside plain BM25 from the same run.

    python benchmarks/recall.py DATA [--only quality|relevance|speed] [--messages N] [--rerank-model FOLDER]

DATA holds `locomo/locomo10.json` (GitHub: snap-research/LoCoMo) and `nus_sms/zh.jsonl`
(kite1988/nus-sms-corpus). Times are CPU time.
"""

import argparse
import os
import random
import subprocess
import sys
import time
from datetime import datetime, timedelta
from pathlib import Path

import apsw
import numpy as np
import recall_sets
from recall_sets import CHINESE_TUNING, HELD_OUT, TUNING, Turn

from soulkeep.nlp.segment import tokens
from soulkeep.recall import index
from soulkeep.recall.messages import search_messages
from soulkeep.recall.texts import rank_texts

DEEP = 200  # hits read in order to find ten different conversations


class Bm25:
    """FTS5 with stemming and Chinese segmentation, and any word of the query."""

    def __init__(self, texts):
        self.db = apsw.Connection(":memory:")
        self.db.execute("CREATE VIRTUAL TABLE words USING fts5 (text, tokenize = 'porter unicode61')")
        with self.db:
            rows = ((n, text if text.isascii() else " ".join(tokens(text))) for n, text in enumerate(texts))
            self.db.executemany("INSERT INTO words (rowid, text) VALUES (?, ?)", rows)

    def search(self, query, count):
        match = " OR ".join(f'"{word}"' for word in tokens(query))
        found = self.db.execute(
            "SELECT rowid FROM words WHERE words MATCH ? ORDER BY rank LIMIT ?", (match, count)
        )
        return [row for (row,) in found]


def shares(chat, question, ranked):
    """The share of evidence turns in the top 10, and of evidence conversations among the first 10."""
    wanted = {turn.conversation for turn in chat.turns if turn.id in question.evidence}
    conversations = list(dict.fromkeys(chat.turns[n].conversation for n in ranked))[:10]
    return (
        len(question.evidence.intersection(chat.turns[n].id for n in ranked[:10])) / len(question.evidence),
        len(wanted.intersection(conversations)) / len(wanted),
    )


def measure(name, chats, rerank_model=None):
    rows = []
    for chat in chats:
        plain = Bm25(turn.text for turn in chat.turns)
        with recall_sets.stored(chat.turns) as home:
            if rerank_model:
                home.config.set("rerank_model", str(rerank_model))
            for question in chat.questions:
                ours = [hit.message.number - 1 for hit in search_messages(home, question.text, DEEP)]
                rows.append(
                    shares(chat, question, plain.search(question.text, DEEP)) + shares(chat, question, ours)
                )
    plain_turns, plain_talks, turns, talks = np.mean(rows, axis=0)
    print(
        f"| {name} | {len(rows)} | {plain_turns:.3f} | {turns:.3f} | {plain_talks:.3f} | {talks:.3f} |",
        flush=True,
    )


def quality(options):
    chats = recall_sets.locomo(options.data)
    noise = [row["text"] for row in recall_sets.read_rows(options.data / "nus_sms" / "zh.jsonl")[:2000]]
    print(
        "| Set | Questions | Messages: BM25 | Ours | Conversations: BM25 | Ours |\n|---|---|---|---|---|---|"
    )
    if options.rerank_model:
        measure("LoCoMo, held out, with the reranker", chats[HELD_OUT], options.rerank_model)
        return
    measure("LoCoMo, five held-out chats", chats[HELD_OUT])
    measure("LoCoMo, five tuning chats", chats[TUNING])
    measure("Held out, speakers as `user` and `assistant`", map(recall_sets.by_role, chats[HELD_OUT]))
    measure("Held out, a sentence a message", map(recall_sets.in_bursts, chats[HELD_OUT]))
    measure("Chinese, held out, among 2,000 other messages", [recall_sets.chinese_chat("chat-zh", noise)])
    measure("Chinese, two tuning chats", [recall_sets.chinese_chat(name, noise) for name in CHINESE_TUNING])


def relevance(options):
    print("| Set | Answerable | Called relevant | Unanswerable | Called relevant |\n|---|---|---|---|---|")

    def report(name, yes, no):
        print(f"| {name} | {len(yes)} | {np.mean(yes):.2f} | {len(no)} | {np.mean(no):.2f} |", flush=True)

    for row in recall_sets.memory_lists("report"):
        texts = [memory["text"] for memory in row["memories"]]
        yes = [
            (top := rank_texts(query, texts)[0]).relevant and top.index == place
            for place, memory in enumerate(row["memories"])
            for query in memory["queries"]
        ]
        no = [any(match.relevant for match in rank_texts(query, texts)) for query in row["unrelated"]]
        report(f"Memories, {row['language']}", yes, no)
    chats, yes, no = recall_sets.locomo(options.data)[HELD_OUT], [], []
    for chat, other in zip(chats, chats[1:] + chats[:1], strict=True):
        with recall_sets.stored(chat.turns) as home:
            for called, questions in ((yes, chat.questions), (no, recall_sets.asked_of(chat, other))):
                called += [any(hit.relevant for hit in search_messages(home, q.text)) for q in questions]
    report("LoCoMo, held out", yes, no)


def history(chats, size):
    """Messages of two sentences drawn from LoCoMo, so that the questions' words are common: the slow case."""
    pieces = [turn.text for chat in chats for turn in recall_sets.in_bursts(chat).turns]
    choose, start = random.Random(size), datetime(2015, 1, 1)
    for n in range(size):
        when = start + timedelta(days=3650 * n / size)
        yield Turn(
            str(n), str(n // 30), ("user", "assistant")[n % 2], when, " ".join(choose.sample(pieces, 2))
        )


def seconds(work):
    start = time.process_time()
    work()
    return time.process_time() - start


def command_seconds(*arguments, **variables):
    before = os.times()
    subprocess.run(
        [sys.executable, *arguments], env={**os.environ, **variables}, capture_output=True, check=True
    )
    return sum(os.times()[2:4]) - sum(before[2:4])


def speed(options):
    chats = recall_sets.locomo(options.data)
    queries = [question.text for chat in chats for question in chat.questions][::8]
    print(f"| At {options.messages:,} messages | Ours | Baseline | Ratio |\n|---|---|---|---|")

    def report(name, ours, baseline, what):
        print(
            f"| {name} | {ours * 1000:,.0f} ms | {baseline * 1000:,.0f} ms, {what} | {ours / baseline:.2g} |"
        )

    with recall_sets.stored(history(chats, options.messages)) as home:
        start = time.process_time()
        plain = Bm25(text for (text,) in home.db.execute("SELECT text FROM messages"))
        bare = time.process_time() - start
        whole = seconds(lambda: index.update(home))
        report("Indexing", whole, bare, "bare FTS5 in memory")
        recall_sets.insert(home, history(chats, 100))
        report("Indexing 100 more", seconds(lambda: index.update(home)), whole, "indexing all")
        search_messages(home, "warm up")
        ours = [seconds(lambda q=query: search_messages(home, q)) for query in queries]
        theirs = [seconds(lambda q=query: plain.search(q, 10)) for query in queries]
        for rank in (50, 95):
            report(
                f"Warm query, {rank}th percentile",
                np.percentile(ours, rank),
                np.percentile(theirs, rank),
                "BM25",
            )
        empty = command_seconds("-c", "import numpy")
        for language, query in (("English", queries[0]), ("Chinese", "去年夏天我们在哪里吃的饺子")):
            cold = command_seconds("-m", "soulkeep", "recall", query, "--json", SOUL_HOME=str(home.folder))
            report(f"Whole command, {language}", cold, empty, "Python importing numpy")


def main():
    parts = {"quality": quality, "relevance": relevance, "speed": speed}
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("data", type=Path)
    parser.add_argument("--only", choices=parts)
    parser.add_argument("--messages", type=int, default=100_000)
    parser.add_argument("--rerank-model", type=Path)
    options = parser.parse_args()
    for name, part in parts.items():
        if options.only in (None, name):
            part(options)
            print()


if __name__ == "__main__":
    main()
