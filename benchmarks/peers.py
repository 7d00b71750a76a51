"""mem0 beside soulkeep, on the held-out LoCoMo chats and questions of recall.py.

    python benchmarks/peers.py DATA --python PEER/bin/python [--chats N]

PEER is a separate environment with `mem0ai` and `sentence-transformers`. mem0 stores each message as it is
(`infer=False`), so no language model is called, and its telemetry is off. Times are CPU time on one thread,
after each side has loaded its models.
"""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

EMBEDDER = "sentence-transformers/all-MiniLM-L6-v2"
TOP = 10
WARM_UP = {"id": "0", "conversation": "c", "speaker": "Ann", "time": "2020-01-01T10:00", "text": "I like tea"}


@contextmanager
def soulkeep(folder):
    """The whole of `soul learn`: reading the file, every analyser and the index."""
    from soulkeep.api.learn import learn
    from soulkeep.home import Home
    from soulkeep.intake import Options
    from soulkeep.recall.messages import search_messages

    def ingest(turns):
        path = folder / "chat.jsonl"
        path.write_text("".join(json.dumps(turn) + "\n" for turn in turns), encoding="utf-8")
        assert not learn(home, [path], Options(me=(turns[0]["speaker"],))).problems

    with Home(folder / "home") as home:
        yield ingest, lambda query: [hit.message.source_id for hit in search_messages(home, query, TOP)]


@contextmanager
def mem0(folder):
    """Its default local stores. Each text carries its speaker and day, which soulkeep's ranking also sees."""
    from mem0 import Memory

    memory = Memory.from_config(
        {
            "embedder": {"provider": "huggingface", "config": {"model": EMBEDDER}},
            "vector_store": {"config": {"path": str(folder / "vectors"), "embedding_model_dims": 384}},
            "llm": {"config": {"api_key": "unused"}},
            "history_db_path": str(folder / "history.db"),
        }
    )

    def ingest(turns):
        for turn in turns:
            text = f"{turn['speaker']} ({turn['time'][:10]}): {turn['text']}"
            memory.add(text, user_id="one", metadata={"turn": turn["id"]}, infer=False)

    def search(query):
        found = memory.search(query, top_k=TOP, filters={"user_id": "one"}, threshold=0)
        return [hit["metadata"]["turn"] for hit in found["results"]]

    yield ingest, search


def measure(system, chats):
    ingesting, queries, shares = 0, [], []
    with tempfile.TemporaryDirectory() as folder, system(Path(folder)) as (ingest, search):
        ingest([WARM_UP])
        search("what does Ann like?")
    for chat in chats:
        with tempfile.TemporaryDirectory() as folder, system(Path(folder)) as (ingest, search):
            start = time.process_time()
            ingest(chat["turns"])
            ingesting += time.process_time() - start
            for question, evidence in chat["questions"]:
                start = time.process_time()
                found = search(question)
                queries.append(time.process_time() - start)
                shares.append(len(set(evidence).intersection(found)) / len(evidence))
    return ingesting, statistics.median(queries), statistics.mean(shares)


def held_out(data, count):
    import recall_sets

    return [
        {
            "turns": [turn._asdict() | {"time": turn.time.isoformat()} for turn in chat.turns],
            "questions": [(question.text, sorted(question.evidence)) for question in chat.questions],
        }
        for chat in recall_sets.locomo(data)[recall_sets.HELD_OUT][:count]
    ]


def in_a_process(python, name, chats):
    with tempfile.TemporaryDirectory() as folder:
        quiet = {"MEM0_TELEMETRY": "False", "MEM0_DIR": folder, "SOUL_WORKSPACE": folder}
        one_thread = {"OMP_NUM_THREADS": "1", "TOKENIZERS_PARALLELISM": "false"}
        done = subprocess.run(
            [python, __file__, "--measure", name],
            input=json.dumps(chats).encode(),
            stdout=subprocess.PIPE,
            env=os.environ | quiet | one_thread,
            check=True,
        )
    return json.loads(done.stdout.splitlines()[-1])


def main():
    if sys.argv[1:2] == ["--measure"]:
        print(json.dumps(measure({"soulkeep": soulkeep, "mem0": mem0}[sys.argv[2]], json.load(sys.stdin))))
        return
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("data", type=Path)
    parser.add_argument("--python", required=True)
    parser.add_argument("--chats", type=int, default=5)
    options = parser.parse_args()
    chats = held_out(options.data, options.chats)
    turns, questions = (sum(len(chat[part]) for chat in chats) for part in ("turns", "questions"))
    print(f"{len(chats)} chats, {turns:,} messages, {questions} questions\n")
    print("| | Ingest | Query, median | Evidence in the top 10 |\n|---|---|---|---|")
    for name, python in (("soulkeep", sys.executable), ("mem0", options.python)):
        ingesting, query, share = in_a_process(python, name, chats)
        print(f"| {name} | {ingesting:.1f} s | {query * 1000:.1f} ms | {share:.3f} |", flush=True)


if __name__ == "__main__":
    main()
