import base64
import hashlib
import json
import shutil
from pathlib import Path

import pytest
from cryptography.hazmat.primitives.ciphers.aead import AESGCM
from homes import files_holding

ORIGINALS = Path(__file__).parents[1] / "fixtures" / "originals"
PLAIN, PROTECTED = ORIGINALS / "soul-archive-plain", ORIGINALS / "soul-archive-protected"
KEY = {"SOUL_PASSWORD": "correct horse"}


def claims_in(soul, home):
    return soul("facts", "--all", "--json", env={**KEY, "SOUL_HOME": home}).json


def parsed(folder, unseal=lambda content: content):
    found = {}
    for path in folder.rglob("*.json*"):
        content, name = path.read_bytes(), path.relative_to(folder).as_posix()
        if path.suffix == ".jsonl":
            lines = [line if line[:1] == b"{" else base64.b64decode(line) for line in content.splitlines()]
            found[name] = [json.loads(unseal(line)) for line in lines]
        elif name not in ("config.json", "profile.json"):
            found[name] = json.loads(unseal(content))
    return found


@pytest.mark.slow
def test_both_samples_give_the_same_claims_and_go_out_as_they_came(soul, tmp_path):
    for sample in (PLAIN, PROTECTED, PROTECTED):
        soul("learn", sample, env={**KEY, "SOUL_HOME": tmp_path / sample.name})
    found = claims_in(soul, tmp_path / PLAIN.name)
    assert found == claims_in(soul, tmp_path / PROTECTED.name)
    assert {claim["origin"] for claim in found} == {"imported"}
    assert {"Marisol Quenby", "Teodoro (younger brother)", "学中文", "⛴️"} <= {
        claim["value"] for claim in found
    }

    home = {**KEY, "SOUL_HOME": tmp_path / PLAIN.name}
    assert soul("status", "--json", env=home).json["completeness"] == 0.031
    soul("export", tmp_path / "out", env=home)
    assert parsed(tmp_path / "out") == parsed(PLAIN)

    soul("export", tmp_path / "sealed", "--encrypt", env=home)
    config = json.loads((tmp_path / "sealed" / "config.json").read_text())
    salt, proof = (base64.b64decode(config[f"encryption_{name}"]) for name in ("salt", "verify"))
    cipher = AESGCM(hashlib.pbkdf2_hmac("sha256", b"correct horse", salt, 600_000))
    assert cipher.decrypt(proof[:12], proof[12:], None) == b"soul-archive-verify"
    assert files_holding(tmp_path / "sealed", "Marisol") == []

    def unseal(content):
        return cipher.decrypt(content[4:16], content[16:], None) if content[:4] == b"SOUL" else content

    assert parsed(tmp_path / "sealed", unseal) == parsed(PLAIN)
    soul("learn", tmp_path / "sealed", env={**KEY, "SOUL_HOME": tmp_path / "again"})
    assert claims_in(soul, tmp_path / "again") == found


@pytest.mark.slow
@pytest.mark.parametrize("sample", [PLAIN, PROTECTED])
def test_an_archive_in_the_home_is_adopted_and_left_as_it_is(home, soul, sample):
    shutil.copytree(sample, home.folder, dirs_exist_ok=True)
    assert "Marisol Quenby" in soul("facts", env=KEY).out
    assert "Adopted" not in soul("facts", env=KEY).err
    for path in sample.rglob("*.json*"):
        assert (
            path.name == "config.json"
            or (home.folder / path.relative_to(sample)).read_bytes() == path.read_bytes()
        )
    assert ("soul.db" in files_holding(home.folder, "Marisol")) == (sample is PLAIN)


def test_protect_names_the_plain_originals(home, soul):
    shutil.copytree(PLAIN, home.folder, dirs_exist_ok=True)
    assert "basic_info.json" in soul("protect", env=KEY).out


@pytest.mark.slow
def test_a_wrong_passphrase_or_a_damaged_file_adopts_nothing(soul, tmp_path):
    assert "SOUL_PASSWORD" in soul("learn", PROTECTED, expect=1).err
    assert "wrong" in soul("learn", PROTECTED, env={"SOUL_PASSWORD": "nope"}, expect=1).err
    damaged = shutil.copytree(PROTECTED, tmp_path / "damaged")
    (damaged / "style" / "language.json").write_bytes((damaged / "style" / "language.json").read_bytes()[:-1])
    assert "language.json is damaged" in soul("learn", damaged, env=KEY, expect=1).err
    assert soul("facts", "--all", "--json").json == []


def test_resaved_files_unknown_fields_and_sensitive_ones(soul, tmp_path):
    folder = shutil.copytree(PLAIN, tmp_path / "edited")
    path = folder / "identity" / "basic_info.json"
    identity = json.loads(path.read_text()) | {"shoe_size": 39, "daily_routine": "I take insulin at seven"}
    identity["_meta"]["age"]["confidence"] = 0.5
    path.write_text(json.dumps(identity, indent=1).replace("\n", "\r\n"), encoding="utf-16")
    soul("learn", folder)
    statuses = {claim["key"]: claim["status"] for claim in soul("facts", "--all", "--json").json}
    assert statuses["daily_routine"] == "pending" and "age" not in statuses
    soul("export", tmp_path / "out")
    assert parsed(tmp_path / "out")["identity/basic_info.json"] == identity | {"daily_routine": None}
