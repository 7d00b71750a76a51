import json
import shutil
import zipfile
from pathlib import Path

import apsw
import pytest
from homes import chatter, files_holding

from soulkeep.store import migrate

FIXTURES = Path(__file__).parents[1] / "fixtures"
KEY = {"SOUL_PASSWORD": "correct horse"}
SECRET = "I work at Quillfeather"


@pytest.fixture
def filled_home(home, learned):
    learned(SECRET, *chatter(60))
    home.close()
    return home.folder


def contents(filled_home):
    return {path: path.read_bytes() for path in filled_home.rglob("*") if path.is_file()}


@pytest.mark.slow
def test_on_change_and_off(filled_home, soul):
    before = soul("messages", "--json").json
    backup = soul("backup", "--json").json["path"]
    assert "SOUL_PASSWORD" in soul("protect", expect=1).err
    assert "no recovery" in soul("protect", env=KEY).err
    assert files_holding(filled_home, "quillfeath") == files_holding(filled_home, "from batch") == []

    untouched = contents(filled_home)
    assert "SOUL_PASSWORD" in soul("messages", expect=1).err
    assert "wrong" in soul("protect", "--off", env={"SOUL_PASSWORD": "nope"}, expect=1).err
    assert contents(filled_home) == untouched

    (filled_home / "config.json").unlink()
    soul("protect", "--change", env={**KEY, "SOUL_NEW_PASSWORD": "新的口令"})
    soul("messages", env=KEY, expect=1)
    opened = soul("messages", "--json", "--access-key", "新的口令")
    assert opened.json == before and "shell history" in opened.err

    soul("protect", "--off", env={"SOUL_PASSWORD": "新的口令"})
    soul("restore", backup, "--yes")
    assert soul("messages", "--json").json == before and not (filled_home / "soul.key").exists()


@pytest.mark.slow
def test_a_flipped_byte_is_a_clear_error_and_a_backup_mends_it(filled_home, soul):
    soul("protect", env=KEY)
    backup = soul("backup", "--json", env=KEY).json["path"]
    content = bytearray((filled_home / "soul.db").read_bytes())
    for page in range(1, len(content) // 4096):
        content[page * 4096 + 100] ^= 1
    (filled_home / "soul.db").write_bytes(content)
    assert "damaged" in soul("messages", env=KEY, expect=1).err
    assert "soul restore" in soul("doctor", env=KEY, expect=1).out
    assert (filled_home / "soul.db").read_bytes() == content
    soul("restore", backup, "--yes", env=KEY)
    assert soul("doctor", "--json", env=KEY).json["ok"]
    assert files_holding(filled_home, "quillfeath") == []


@pytest.mark.slow
def test_the_keyring_lets_unattended_runs_in(filled_home, soul, tmp_path):
    (tmp_path / "file_keyring.py").write_text(
        "import pathlib, keyring.backend\n"
        "FILE = pathlib.Path(__file__).with_name('secret')\n"
        "class Keyring(keyring.backend.KeyringBackend):\n"
        "    priority = 1\n"
        "    def get_password(self, service, name): return FILE.read_text() if FILE.exists() else None\n"
        "    def set_password(self, service, name, password): FILE.write_text(password)\n"
        "    def delete_password(self, service, name): FILE.unlink()\n"
    )
    ring = {"PYTHON_KEYRING_BACKEND": "file_keyring.Keyring", "PYTHONPATH": tmp_path}
    soul("protect", "--keyring", env={**KEY, **ring})
    assert SECRET in soul("messages", env=ring).out
    soul("protect", "--no-keyring", env=ring)
    soul("messages", env=ring, expect=1)


@pytest.mark.slow
def test_a_config_that_asks_for_encryption_gets_it_before_anything_is_learned(home, soul, plain_file):
    home.config.set("protection_enabled", True)
    assert "SOUL_PASSWORD" in soul("learn", plain_file(SECRET), expect=1).err
    soul("learn", plain_file(SECRET), env=KEY)
    assert files_holding(home.folder, "quillfeath") == []


@pytest.mark.slow
def test_a_protected_backup_restores_into_a_new_home_with_its_relics(filled_home, soul, tmp_path):
    shutil.copytree(FIXTURES / "relics" / "cat-zhima", filled_home / "relics" / "cat-zhima")
    soul("protect", env=KEY)
    soul("backup", tmp_path / "b.soulbackup", env=KEY)
    assert files_holding(tmp_path, "quillfeath") == ["chat-0.jsonl"]
    elsewhere = {"SOUL_HOME": tmp_path / "new"}
    assert "protected" in soul("restore", tmp_path / "b.soulbackup", env=elsewhere, expect=1).err
    soul("restore", tmp_path / "b.soulbackup", "--yes", env=KEY | elsewhere)
    assert soul("facts", "--json", env=KEY | elsewhere).json == soul("facts", "--json", env=KEY).json
    restored = soul("relic", "show", "cat-zhima", "--file", "memory.md", env=KEY | elsewhere).out
    assert restored.strip() == (FIXTURES / "relics" / "cat-zhima" / "memory.md").read_text().strip()


@pytest.mark.slow
def test_a_bad_backup_changes_nothing(filled_home, soul, tmp_path):
    good = Path(soul("backup", tmp_path / "good", "--json").json["path"]).read_bytes()
    middle = len(good) // 2
    (tmp_path / "flipped").write_bytes(good[:middle] + bytes([good[middle] ^ 1]) + good[middle + 1 :])
    (tmp_path / "cut").write_bytes(good[:middle])
    (tmp_path / "other.json").write_text('{"format": "soulkeep-export", "version": 1, "tables": {"x": []}}')
    before = soul("messages", "--json").json
    for name in ("flipped", "cut", "other.json"):
        assert "not a soulkeep backup" in soul("restore", tmp_path / name, "--yes", expect=1).err
    assert "never overwritten" in soul("backup", tmp_path / "good", expect=1).err
    assert soul("messages", "--json").json == before


@pytest.mark.slow
def test_the_json_export_loads_back_equal(filled_home, soul, tmp_path):
    soul("facts", "add", "life_motto", "慢慢来")
    soul("forget", "m3", "--yes")
    soul("export", tmp_path / "one.json")
    elsewhere = {"SOUL_HOME": tmp_path / "new"}
    soul("restore", tmp_path / "one.json", env=elsewhere)
    soul("export", tmp_path / "two.json", env=elsewhere)
    one, two = (json.loads((tmp_path / name).read_text())["tables"] for name in ("one.json", "two.json"))
    for tables in (one, two):  # each home notes where its own exports went
        tables["settings"] = [row for row in tables["settings"] if row["name"] != "safety.written_out"]
    assert one == two and one["markers"] and one["claims"]
    assert soul("recall", "Quillfeather", "--json", env=elsewhere).json[0]["text"] == SECRET
    assert "inside the data folder" in soul("export", filled_home / "x.json", expect=1).err


def test_a_newer_store_is_refused_untouched(filled_home, soul):
    connection = apsw.Connection(str(filled_home / "soul.db"))
    connection.pragma("user_version", 999)
    connection.close()
    before = (filled_home / "soul.db").read_bytes()
    assert "newer soulkeep" in soul("facts", expect=1).err
    assert (filled_home / "soul.db").read_bytes() == before


def test_a_migration_is_preceded_by_a_backup(filled_home, home, tmp_path, monkeypatch):
    later = tmp_path / "migrations"
    shutil.copytree(migrate.FOLDER, later)
    (later / "900_later.sql").write_text("CREATE TABLE later (id INTEGER)")
    monkeypatch.setattr(migrate, "FOLDER", later)
    assert home.db.value("SELECT count(*) FROM messages, (SELECT count(*) FROM later)") == 61
    (backup,) = (filled_home / "backups").iterdir()
    assert SECRET.encode() in zipfile.ZipFile(backup).read("soul.db")


def test_the_old_key_file_and_passphrase_open_nothing_after_a_change(run, plain_file, scratch_home):
    old, key_file = {"SOUL_PASSWORD": "old"}, scratch_home / "soul" / "soul.key"
    run("learn", plain_file("hello"))
    run("protect", env=old)
    saved = key_file.read_bytes()
    run("protect", "--change", env=old | {"SOUL_NEW_PASSWORD": "new"})
    assert len(run("messages", "--json", env={"SOUL_PASSWORD": "new"}).json) == 1
    key_file.write_bytes(saved)
    run("messages", env=old, expect=1)


def test_off_refuses_to_keep_a_passphrase_in_the_keyring(run):
    run("protect", env=KEY)
    assert "--off and --keyring" in run("protect", "--off", "--keyring", env=KEY, expect=2).err
    assert run("protect", "--off", "--no-keyring", "--json", env=KEY).json["changed"]
