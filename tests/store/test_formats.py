"""Data in every released format has to open whole. A release adds its export to fixtures/formats."""

import hashlib
import json
import os
import shutil
import zipfile
from contextlib import closing
from pathlib import Path

import pytest
from homes import files_holding

from soulkeep.store.database import connect
from soulkeep.store.dump import fill
from soulkeep.store.keys import wrap_key
from soulkeep.store.migrate import migrations

EXPORTS = sorted((Path(__file__).parents[1] / "fixtures" / "formats").glob("*.json"))

# Of the migrations up to each released format. A change to the schema is a new migration.
RELEASED = {8: "02735e0a9c628932"}


@pytest.mark.parametrize("version", RELEASED)
def test_released_migrations_never_change(version):
    texts = [path.read_text(encoding="utf-8") for number, path in migrations() if number <= version]
    assert hashlib.sha256("".join(texts).encode()).hexdigest()[:16] == RELEASED[version]


@pytest.mark.slow
@pytest.mark.parametrize("export", EXPORTS, ids=lambda path: path.stem)
def test_a_released_format_opens_whole(export, soul, plain_file):
    soul("restore", export)
    saved = json.loads(export.read_text(encoding="utf-8"))["tables"]
    assert [m["text"] for m in soul("messages", "--json").json] == [row["text"] for row in saved["messages"]]
    known = {fact["value"]: fact["status"] for fact in soul("facts", "--all", "--json").json}
    assert known == {"Lyon": "active", "钓鱼": "active", "I have asthma": "pending", "慢慢来": "active"}
    assert soul("syncrate", "--json").json["syncRate"] > 0
    assert soul("learn", plain_file("I work at Quillfeather these days"), "--json").json["new"] == 0


@pytest.mark.slow
@pytest.mark.parametrize("passphrase", [None, "pw"])
def test_a_format_8_home_and_its_backup_are_upgraded(run, scratch_home, tmp_path, passphrase):
    home, key = scratch_home / "soul", os.urandom(32) if passphrase else None
    tables = json.loads(EXPORTS[0].read_text(encoding="utf-8"))["tables"]
    tables["messages"][0]["text"] += " DB_PASSWORD=correcthorse"
    for claim in tables["claims"]:
        claim.update({"Lyon": {"status": "rejected", "decided": 1}}.get(claim["value"], {}))
    (home / "backups").mkdir(parents=True)
    with closing(connect(home / "soul.db", key)) as connection, connection:
        fill(connection, 8, tables)
    if key:
        (home / "soul.key").write_text(wrap_key(key, passphrase))
    with zipfile.ZipFile(old := tmp_path / "old.soulbackup", "w") as backup:
        for file in home.glob("soul.*"):
            backup.write(file, file.name)
    shutil.copy(old, home / "backups")

    new_home = {"SOUL_PASSWORD": passphrase, "SOUL_HOME": tmp_path / "new"}
    run("restore", old, env=new_home)
    for env in ({"SOUL_PASSWORD": passphrase}, new_home):
        assert run("messages", "--json", env=env).json[0]["text"].endswith("DB_PASSWORD=[secret]")
        run("learn", env=env)
        run("doctor", "--rebuild", env=env)
        known = {fact["value"]: fact["status"] for fact in run("facts", "--all", "--json", env=env).json}
        assert (known["Lyon"], known["慢慢来"]) == ("rejected", "active")
    assert files_holding(home, "correcthorse") == files_holding(tmp_path / "new", "correcthorse") == []
    assert bool(files_holding(home, "lyon")) == (key is None)
