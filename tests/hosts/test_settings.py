from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from soulkeep.errors import SoulError
from soulkeep.hosts import settings

SERVER = {"command": 'C:\\Program Files\\灵魂 "soul"', "args": ["mcp"]}
TEXTS = {
    "a.json": [
        "{}",
        '{"servers":{}}',
        '\ufeff{\r\n  "x": [1, {"servers": 2}],\r\n  "servers": {\r\n    "other": {"a": "}"}\r\n  }\r\n}\r\n',
        "// top\n{\n  // servers: {}\n  'x': 'it\\'s', /* , */\n  servers: { other: {}, }, // kept\n}\n",
    ],
    "a.toml": [
        "",
        "servers = {a = 1}\n",
        "\ufeffa = 1\n",
        'model = "x" # why\n',
        '[servers.other]\r\ncommand = "y"\r\n',
        "a = 1\n\n[tui]\nb = 2",
    ],
    "a.yaml": [
        "",
        "# only a comment\n",
        "model: x  # why\n",
        "servers:\n    # theirs\n    other:\n        command: y\nlast: 1\n",
        "a: 1\r\nservers:\r\n  other: {command: y}\r\n",
    ],
}


@pytest.mark.parametrize(("name", "text"), [(name, text) for name, texts in TEXTS.items() for text in texts])
def test_an_edit_and_its_undoing_leave_the_same_bytes(name, text):
    path, key = Path(name), ("servers", "soulkeep")
    made = settings.at(settings.parse(path, text), key[:1]) is settings.ABSENT
    edited = settings.edited(path, text, key, SERVER)
    assert settings.at(settings.parse(path, edited), key) == SERVER
    assert settings.edited(path, edited, key, settings.ABSENT, prune=int(made)) == text


@pytest.mark.parametrize(
    ("name", "rewritten"),
    [
        ("a.json", '{"a": 1, "servers": {"other": 1, "soulkeep": {"args": []}}}'),
        ("a.toml", 'a = 1\n[servers.soulkeep]\nargs = [\n  "mcp",\n]\n\n[servers]\nother = 1\n'),
        ("a.yaml", "servers:\n  soulkeep:\n    args:\n    - mcp\n  other: 1\na: 1\n"),
        ("a.yaml", "servers: {other: 1, soulkeep: {args: []}}\na: 1\n"),
    ],
)
def test_it_is_taken_out_of_a_file_that_the_host_has_rewritten(name, rewritten):
    text = settings.edited(Path(name), rewritten, ("servers", "soulkeep"), settings.ABSENT, prune=1)
    assert settings.parse(Path(name), text) == {"a": 1, "servers": {"other": 1}}


@pytest.mark.parametrize(
    ("name", "text"),
    [("a.json", "{oops"), ("a.json", '{"servers": [1]}'), ("a.toml", "servers = 1"), ("a.yaml", "- 1")],
)
def test_what_cannot_be_edited_safely_is_refused(name, text):
    with pytest.raises(SoulError, match="left untouched"):
        settings.edited(Path(name), text, ("servers", "soulkeep"), SERVER)


@given(
    st.text(st.characters(min_codepoint=32, exclude_categories=["Cs", "Cc", "Cn", "Zl", "Zp"])),
    st.sampled_from(list(TEXTS)),
)
def test_any_path_stays_text(command, name):
    text = settings.edited(Path(name), TEXTS[name][-1], ("servers", "soulkeep"), {"command": command})
    assert settings.parse(Path(name), text)["servers"]["soulkeep"] == {"command": command}
