"""Real processes: racing, killed, and out of disk."""

import os
import random
import shutil
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from homes import chatter, files_holding

pytestmark = [pytest.mark.slow, pytest.mark.skipif(os.name == "nt", reason="needs POSIX signals and limits")]

KEY = {"SOUL_PASSWORD": "correct horse"}
NOW = {"SOUL_NOW": "2026-12-01T09:00:00+00:00"}
SECRET = ("user", "I work at Quillfeather", "2026-01-09T10:00:00+00:00")


def start(*arguments, env, **options):
    merged = {**os.environ, **{name: str(value) for name, value in env.items()}}
    command = [sys.executable, "-m", "soulkeep", *map(str, arguments)]
    return subprocess.Popen(
        command, env=merged, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True, **options
    )


def state(soul, env):
    return [
        soul(*command, "--json", env=env).json
        for command in (["messages"], ["facts", "--all"], ["syncrate", "history"])
    ]


def test_eight_writers_and_a_backup_lose_nothing(soul, plain_file, tmp_path):
    def write(number):
        soul("learn", plain_file_of[number])
        soul("facts", "add", "goals", f"goal {number}")

    plain_file_of = [plain_file(*chatter(200, seed=number), conversation=f"c{number}") for number in range(8)]
    with ThreadPoolExecutor(8) as pool:
        writers = [pool.submit(write, number) for number in range(8)]
        time.sleep(2)
        soul("backup", tmp_path / "meanwhile")
    assert [writer.result() for writer in writers] == [None] * 8
    assert len(soul("messages", "--json").json) == 1600
    assert sum(fact["key"] == "goals" for fact in soul("facts", "--json").json) == 8
    restored = soul("restore", tmp_path / "meanwhile", "--json", env={"SOUL_HOME": tmp_path / "new"}).json
    assert restored["messages"] % 200 == 0


@pytest.mark.parametrize("action", ["learn", "protect", "unprotect", "change", "forget"])
def test_a_kill_and_a_rerun_equal_an_undisturbed_run(soul, plain_file, tmp_path, action):
    first = {**KEY, **NOW, "SOUL_HOME": tmp_path / "start"}
    source = plain_file(*chatter(2000), SECRET, "I live in Lyon")
    soul("learn", plain_file("hello") if action == "learn" else source, env=first)
    soul("backup", env=first)
    if action in ("unprotect", "change"):
        soul("protect", env=first)
    command = {
        "learn": ["learn", source],
        "protect": ["protect"],
        "unprotect": ["protect", "--off"],
        "change": ["protect", "--change"],
        "forget": ["forget", "--matching", "Quillfeather", "--yes"],
    }[action]

    def copy(name):
        return first | {
            "SOUL_HOME": shutil.copytree(first["SOUL_HOME"], tmp_path / name),
            "SOUL_NEW_PASSWORD": "new",
        }

    def after(env):
        return state(soul, env | ({"SOUL_PASSWORD": "new"} if action == "change" else {}))

    calm, began = copy("calm"), time.monotonic()
    soul(*command, env=calm)
    duration, expected = time.monotonic() - began, after(calm)
    choose = random.Random(action)
    for attempt in range(4):
        env = copy(f"killed-{attempt}")
        with start(*command, env=env) as process:
            time.sleep(duration * (attempt + 1 + choose.random()) / 5.5)
            process.kill()
        soul(*command, env=env)
        assert after(env) == expected
        if action in ("protect", "change", "forget"):
            assert files_holding(env["SOUL_HOME"], "quillfeath") == []


@pytest.mark.parametrize(
    "command", [["learn"], ["protect"], ["backup"], ["forget", "--matching", "lamp", "--yes"]]
)
def test_a_full_disk_is_a_clear_error_and_no_loss(soul, plain_file, scratch_home, command):
    import resource

    soul("learn", plain_file(*chatter(1500), SECRET), env=NOW)
    before = state(soul, NOW)
    arguments = [*command, plain_file(*chatter(3000, seed=2))] if command == ["learn"] else command

    def cap_files():
        resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, 100_000))

    process = start(*arguments, env=KEY | NOW, preexec_fn=cap_files)
    error = process.communicate()[1]
    assert process.returncode == 1 and "full" in error and "Traceback" not in error
    assert state(soul, KEY | NOW) == before
    assert not list((scratch_home / "soul").rglob("*.soul-tmp*"))
